import type { Client } from "tickwork/client";
import { Jump, Throw, Walk } from "../code-gen/core.ts";
import { FULL_TILT } from "../rules/balance.ts";
import { find } from "./counter.ts";

const FULL_DRAG_PX = 40;
const WAYS: Record<string, [x: number, z: number]> = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};

/** Walking is a held input, read once a tick. A jump or a throw is sent as it happens, and arrives exactly once. */
export function sendControls(client: Pick<Client, "drainInputs" | "addRPC">): void {
  const pulls = new Map<string | number, [x: number, z: number]>();
  const press = (code: string): void => {
    if (code === "Space") client.addRPC(Jump);
    if (code === "KeyF") client.addRPC(Throw);
    if (code === "KeyC") find("input").click();
    if (code in WAYS) pulls.set(code, WAYS[code]);
  };
  window.onkeydown = (event) => {
    if (event.code === "Space") event.preventDefault();
    if (!event.repeat) press(event.code);
  };
  window.onkeyup = ({ code }) => void pulls.delete(code);
  window.onblur = () => pulls.clear();
  for (const button of document.querySelectorAll("button")) button.onpointerdown = () => press(button.value);

  const canvas = find("canvas");
  const grips = new Map<number, PointerEvent>();
  canvas.onpointerdown = (event) => grips.set(event.pointerId, event);
  window.onpointermove = ({ pointerId, x, y }) => {
    const grip = grips.get(pointerId);
    if (grip) pulls.set(pointerId, [(x - grip.x) / FULL_DRAG_PX, (y - grip.y) / FULL_DRAG_PX]);
  };
  window.onpointerup = window.onpointercancel = ({ pointerId }) => {
    grips.delete(pointerId);
    pulls.delete(pointerId);
  };

  client.drainInputs((_tick, addRPC) => {
    const [x, z] = [0, 1].map((axis) => [...pulls.values()].reduce((sum, pull) => sum + pull[axis], 0));
    const scale = FULL_TILT / Math.max(1, Math.hypot(x, z));
    addRPC(Walk, { x: Math.round(x * scale), z: Math.round(z * scale) });
  });
}
