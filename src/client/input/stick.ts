import { TickworkError } from "../../core/errors.ts";
import { watchKeys } from "./keys.ts";
import { watchPointers } from "./pointers.ts";

/** The keys for each direction, by `KeyboardEvent.code`. */
export type StickKeys = Readonly<Record<"left" | "right" | "up" | "down", readonly string[]>>;

/**
 * The arrows, and the keys that are where W, A, S and D are on a US keyboard.
 * @example const move = createStick({ keys: WASD_AND_ARROWS });
 */
export const WASD_AND_ARROWS: StickKeys = {
  left: ["KeyA", "ArrowLeft"],
  right: ["KeyD", "ArrowRight"],
  up: ["KeyW", "ArrowUp"],
  down: ["KeyS", "ArrowDown"],
};

export interface StickOptions {
  readonly keys?: StickKeys;
  /** Where a drag tilts it. Its centre is wherever the finger lands. */
  readonly area?: HTMLElement;
  /** Leaves the mouse out of it, for a game that aims with the mouse. */
  readonly touchOnly?: boolean;
  /** How far a drag goes for a full tilt, in CSS pixels. Default 44. */
  readonly reachPx?: number;
  /** A drag of less than this share of the reach counts as none. Default 0. */
  readonly deadZone?: number;
  /** Draws it. During a drag it is moved to the centre, and has the CSS variables `--tilt-x` and `--tilt-y`. */
  readonly ring?: HTMLElement;
  /** Called when `x` or `y` changes. */
  readonly onChange?: (stick: Stick) => void;
}

export interface Stick {
  /** From -1 at the left to 1 at the right. With `y`, its length is at most 1. */
  readonly x: number;
  /** From -1 at the top to 1 at the bottom. */
  readonly y: number;
  /**
   * Returns to the centre, and stops listening.
   * @example useEffect(() => createStick({ keys: WASD_AND_ARROWS, onChange: steer }).dispose, []);
   */
  dispose(): void;
}

interface Point {
  readonly x: number;
  readonly y: number;
}

const REST: Point = { x: 0, y: 0 };

/**
 * A direction, from keys or from a drag. A drag belongs to the finger that began it, and neither ever sticks.
 * @example createStick({ keys: WASD_AND_ARROWS, area: canvas, onChange: ({ x, y }) => client.send({ x, y }) });
 */
export function createStick(options: StickOptions): Stick {
  const { keys, area, touchOnly, reachPx = 44, deadZone = 0, ring, onChange } = options;
  if (!(reachPx > 0 && deadZone >= 0 && deadZone < 1))
    throw new TickworkError(
      "bad-stick",
      "A stick needs a `reachPx` above 0, and a `deadZone` from 0 to below 1.",
    );
  const listening = new AbortController();
  const { signal } = listening;
  const stick = { ...REST, dispose };
  const heldKeys = watchKeys(Object.values(keys ?? {}).flat(), update, signal);
  const fingers = area && watchPointers(area, { accepts, onChange: update }, signal);
  let centre: Point | undefined;

  function accepts({ pointerType }: PointerEvent): boolean {
    return !centre && !(touchOnly && pointerType === "mouse");
  }

  function readKeys(): Point {
    if (!keys || signal.aborted) return REST;
    const level = (codes: readonly string[]): number => Number(codes.some((code) => heldKeys.has(code)));
    return limit(level(keys.right) - level(keys.left), level(keys.down) - level(keys.up));
  }

  function followFinger(): Point {
    const [finger] = fingers?.values() ?? [];
    if (!finger || signal.aborted) {
      centre = undefined;
      return REST;
    }
    const { clientX: x, clientY: y } = finger;
    centre ??= { x, y };
    const [across, down] = [(x - centre.x) / reachPx, (y - centre.y) / reachPx];
    const tilt = limit(across, down);
    // The centre trails a finger that runs on, so that turning back answers at once.
    if (Math.hypot(across, down) > 1) centre = { x: x - tilt.x * reachPx, y: y - tilt.y * reachPx };
    return tilt;
  }

  function update(): void {
    const drag = followFinger();
    if (ring) drawRing(ring, centre, drag);
    const { x, y } = Math.hypot(drag.x, drag.y) > deadZone ? drag : readKeys();
    if (x === stick.x && y === stick.y) return;
    Object.assign(stick, { x, y });
    onChange?.(stick);
  }

  function dispose(): void {
    listening.abort();
    update();
  }

  return stick;
}

function limit(x: number, y: number): Point {
  const length = Math.max(1, Math.hypot(x, y));
  return { x: x / length, y: y / length };
}

function drawRing(ring: HTMLElement, centre: Point | undefined, tilt: Point): void {
  ring.toggleAttribute("data-down", centre !== undefined);
  ring.style.position = centre ? "fixed" : "";
  ring.style.inset = centre ? `${centre.y}px auto auto ${centre.x}px` : "";
  ring.style.setProperty("--tilt-x", String(tilt.x));
  ring.style.setProperty("--tilt-y", String(tilt.y));
}
