import type { Client } from "tickwork/client";
import { createButton, createStick, WASD_AND_ARROWS } from "tickwork/input";
import { Dash, Steer } from "../code-gen/core.ts";
import { STEER } from "../rules/balance.ts";
import type { Point } from "../rules/map.ts";

const AIMING_TILT = 0.25;

/** Sends the keys, the mouse and the sticks once a tick. Returns the function that stops it. */
export function startControls(
  client: Pick<Client, "addRPC" | "drainInputs">,
  stage: HTMLElement,
  shipOnScreen: () => Point,
): () => void {
  const part = (selector: string): HTMLElement => stage.querySelector(selector) as HTMLElement;
  const thumbOn = (zone: string) => ({ area: part(zone), ring: part(`${zone} .stick`), touchOnly: true });
  const move = createStick({ ...thumbOn(".fly"), keys: WASD_AND_ARROWS });
  const gun = createStick({ ...thumbOn(".fire"), deadZone: AIMING_TILT });
  const trigger = createButton({ mouse: { area: stage } });
  const dash = createButton({
    keys: ["Space", "ShiftLeft"],
    element: part(".dash"),
    onPress: () => client.addRPC(Dash),
  });
  let mouse: Point | undefined;
  let aim = 0;

  stage.onpointerdown = stage.onpointermove = ({ pointerType, x, y }) => {
    mouse = pointerType === "mouse" ? { x, y } : undefined;
  };
  const stopSending = client.drainInputs((_tick, addRPC) => {
    const isTilted = gun.x !== 0 || gun.y !== 0;
    const ship = shipOnScreen();
    if (isTilted) aim = Math.atan2(gun.y, gun.x);
    else if (mouse) aim = Math.atan2(mouse.y - ship.y, mouse.x - ship.x);
    addRPC(Steer, {
      moveX: Math.round(move.x * STEER.fullTilt),
      moveY: Math.round(move.y * STEER.fullTilt),
      aim: Math.round(aim * STEER.stepsPerRadian),
      isFiring: trigger.read() || isTilted,
    });
  });
  return () => {
    stopSending();
    for (const control of [move, gun, trigger, dash]) control.dispose();
  };
}
