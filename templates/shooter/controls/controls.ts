import { createButton, createStick, type Stick, WASD_AND_ARROWS } from "tickwork/input";
import type { Camera } from "../draw/camera.ts";
import { angleTo, type Command, type Point } from "../rules/state.ts";
import { type GameClient, ownFighter } from "../ui/connection.ts";
import { element } from "../ui/dom.ts";

const ORIGIN = { x: 0, y: 0 };
const DEAD_ZONE = 0.25;

const round = (value: number, steps: number): number => Math.round(value * steps) / steps;
const isTilted = ({ x, y }: Stick): boolean => x !== 0 || y !== 0;

/**
 * Sends the controls whenever they change, since a hidden tab draws no frames. It returns the function to call after
 * each frame too: what lies under a resting mouse moves with the camera.
 */
export function startControls(client: GameClient, stage: HTMLElement, camera: Camera): () => void {
  let mouse: Point | undefined;
  let sent: Command = { moveX: 0, moveY: 0, aim: 0, isFiring: false };

  // A laptop may have both, so the page aims with, and shows, the controls that were last used.
  function notePointer({ pointerType, x, y }: PointerEvent): void {
    mouse = pointerType === "mouse" ? { x, y } : undefined;
    document.body.classList.toggle("touch", !mouse);
  }
  document.body.classList.toggle("touch", matchMedia("(pointer: coarse)").matches);
  for (const type of ["pointerdown", "pointermove"] as const) addEventListener(type, notePointer, true);

  const thumb = { touchOnly: true, deadZone: DEAD_ZONE, onChange: send };
  const move = createStick({
    ...thumb,
    keys: WASD_AND_ARROWS,
    area: element("#move-zone"),
    ring: element("#move-stick"),
  });
  const gun = createStick({ ...thumb, area: element("#aim-zone"), ring: element("#aim-stick") });
  const trigger = createButton({ mouse: { area: stage }, onChange: send });
  createButton({
    keys: ["Space"],
    element: element("#dash"),
    mouse: { area: stage, button: "right" },
    onPress: () => client.sendEvent({ type: "dash" }),
  });

  function readAim(): number {
    const me = ownFighter(client);
    if (mouse && me) return angleTo(me, camera.toWorld(mouse));
    const stick = [gun, move].find(isTilted);
    return stick ? angleTo(ORIGIN, stick) : sent.aim;
  }

  function send(): void {
    const isFiring = trigger.isDown || isTilted(gun);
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

  return send;
}
