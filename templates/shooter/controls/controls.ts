import type { Camera } from "../draw/camera.ts";
import { angleTo, type Command, type Point } from "../rules/state.ts";
import { type GameClient, ownFighter } from "../ui/connection.ts";
import { element } from "../ui/dom.ts";
import { Keys } from "./keys.ts";
import { Sticks } from "./sticks.ts";

const [PRIMARY, SECONDARY] = [1, 2];
const ORIGIN = { x: 0, y: 0 };

const round = (value: number, steps: number): number => Math.round(value * steps) / steps;

/**
 * Sends the controls whenever they change, since a hidden tab draws no frames. It returns the function to call after
 * each frame too: what lies under a resting mouse moves with the camera.
 */
export function startControls(client: GameClient, stage: HTMLElement, camera: Camera): () => void {
  const keys = new Keys(send, dash);
  const sticks = new Sticks();
  let mouse: Point | undefined;
  let buttons = 0;
  let sent: Command = { moveX: 0, moveY: 0, aim: 0, isFiring: false };

  function readAim(): number {
    const me = ownFighter(client);
    if (mouse && me) return angleTo(me, camera.toWorld(mouse));
    const tilt = sticks.tilt("aim") ?? sticks.tilt("move");
    return tilt ? angleTo(ORIGIN, tilt) : sent.aim;
  }

  function send(): void {
    const move = sticks.tilt("move") ?? keys.direction;
    const isFiring = (buttons & PRIMARY) !== 0 || sticks.tilt("aim") !== undefined;
    const command = {
      moveX: round(move.x, 16),
      moveY: round(move.y, 16),
      aim: round(readAim(), 256),
      isFiring,
    };
    // A click can be over within one tick, and a held input that short is passed over. An event never is.
    if (isFiring && !sent.isFiring) client.sendEvent({ type: "fire", aim: command.aim });
    if (JSON.stringify(command) !== JSON.stringify(sent)) client.send(command);
    sent = command;
  }

  function dash(): void {
    client.sendEvent({ type: "dash" });
  }

  function onPointer(event: PointerEvent): void {
    const isOver = event.type === "pointerup" || event.type === "pointercancel";
    if (event.type === "pointerdown") stage.setPointerCapture(event.pointerId);
    if (event.pointerType === "mouse") {
      if (event.buttons & ~buttons & SECONDARY) dash();
      mouse = { x: event.clientX, y: event.clientY };
      buttons = isOver ? 0 : event.buttons;
    } else if (isOver || event.buttons === 0) sticks.lift(event);
    else {
      mouse = undefined;
      sticks.touch(event);
    }
    send();
  }

  function release(): void {
    keys.release();
    sticks.release();
    buttons = 0;
    send();
  }

  for (const type of ["pointerdown", "pointermove"] as const) stage.addEventListener(type, onPointer);
  for (const type of ["pointerup", "pointercancel"] as const) addEventListener(type, onPointer);
  element("#dash").addEventListener("pointerdown", dash);
  // The page hears of nothing that is let go while it lacks the focus, or under the browser's menu.
  for (const type of ["blur", "pagehide"]) addEventListener(type, release);
  document.addEventListener("visibilitychange", release);
  addEventListener("contextmenu", (event) => {
    if (event.target instanceof HTMLInputElement || event.shiftKey) release();
    else event.preventDefault();
  });
  // A laptop may have both, so the page shows the controls that were last used.
  const showSticks = (isTouch: boolean): boolean => document.body.classList.toggle("touch", isTouch);
  showSticks(matchMedia("(pointer: coarse)").matches);
  addEventListener("pointerdown", ({ pointerType }) => showSticks(pointerType !== "mouse"));
  return send;
}
