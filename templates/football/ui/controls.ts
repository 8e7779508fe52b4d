import type { Client } from "tickwork/client";
import { Run } from "../code-gen/core.ts";
import { FULL_TILT } from "../rules/balance.ts";
import { element } from "./scoreboard.ts";

const FULL_DRAG_PX = 40;

/** Sends the keys, or a drag and the kick button, once a tick. `turn` is the angle at which the pitch is drawn. */
export function sendControls(client: Pick<Client, "drainInputs">, turn: () => number): void {
  const held = new Set<string>();
  let drag = { x: 0, y: 0 };
  // A tap can be shorter than a tick.
  let hasTapped = false;

  addEventListener("keydown", (event) => {
    if (event.code === "KeyC" && !event.repeat) element("outlines").click();
    if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
    hasTapped ||= event.code === "Space";
    held.add(event.code);
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());

  const [stage, kick] = [element("stage"), element("kick")];
  stage.onpointerdown = (start) => {
    stage.setPointerCapture(start.pointerId);
    stage.onpointermove = ({ x, y }) => {
      drag = { x: (x - start.x) / FULL_DRAG_PX, y: (y - start.y) / FULL_DRAG_PX };
    };
  };
  stage.onlostpointercapture = () => {
    stage.onpointermove = null;
    drag = { x: 0, y: 0 };
  };
  kick.onpointerdown = () => held.add("Space");
  kick.onpointerup = kick.onpointerleave = () => held.delete("Space");

  const axis = (less: string[], more: string[]): number =>
    Number(more.some((code) => held.has(code))) - Number(less.some((code) => held.has(code)));
  client.drainInputs((_tick, addRPC) => {
    const across = drag.x + axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]);
    const down = drag.y + axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]);
    const angle = Math.atan2(down, across) - turn();
    const tilt = FULL_TILT * Math.min(1, Math.hypot(across, down));
    const isKicking = Number(hasTapped || held.has("Space"));
    addRPC(Run, { x: Math.round(tilt * Math.cos(angle)), y: Math.round(tilt * Math.sin(angle)), isKicking });
    hasTapped = false;
  });
}
