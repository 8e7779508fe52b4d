import { distance, type Point } from "../rules/state.ts";
import { element } from "../ui/dom.ts";

/** In CSS pixels. */
const TRAVEL = 44;
const DEAD_ZONE = 0.25;

type Side = "move" | "aim";

interface Thumb {
  readonly side: Side;
  readonly base: Point;
  tilt: Point;
}

/** Two sticks, each of which appears under the thumb that touches its half of the screen. */
export class Sticks {
  /** By pointer. Of two on one side the later steers, and the other takes over when that lifts. */
  readonly #thumbs = new Map<number, Thumb>();

  /** Each part is from -1 to 1. It is `undefined` for a stick at rest. */
  tilt(side: Side): Point | undefined {
    const tilt = this.#thumbOn(side)?.tilt;
    return tilt && Math.hypot(tilt.x, tilt.y) > DEAD_ZONE ? tilt : undefined;
  }

  /** A thumb that moves is taken up even if its touch was missed, or has been released. */
  touch({ pointerId, clientX: x, clientY: y }: PointerEvent): void {
    const side = x < innerWidth / 2 ? "move" : "aim";
    const thumb = this.#thumbs.get(pointerId) ?? { side, base: { x, y }, tilt: { x: 0, y: 0 } };
    this.#thumbs.set(pointerId, thumb);
    const { base } = thumb;
    const length = Math.max(TRAVEL, distance(base, { x, y }));
    thumb.tilt = { x: (x - base.x) / length, y: (y - base.y) / length };
    // The base trails a thumb that runs on, so that turning back answers at once.
    Object.assign(base, { x: x - thumb.tilt.x * TRAVEL, y: y - thumb.tilt.y * TRAVEL });
    this.#show();
  }

  lift({ pointerId }: PointerEvent): void {
    this.#thumbs.delete(pointerId);
    this.#show();
  }

  release(): void {
    this.#thumbs.clear();
    this.#show();
  }

  #thumbOn(side: Side): Thumb | undefined {
    return [...this.#thumbs.values()].findLast((thumb) => thumb.side === side);
  }

  #show(): void {
    for (const side of ["move", "aim"] as const) {
      const thumb = this.#thumbOn(side);
      const { x, y } = thumb?.tilt ?? { x: 0, y: 0 };
      element(`#${side}-stick`).style.inset = thumb ? `${thumb.base.y}px auto auto ${thumb.base.x}px` : "";
      element(`#${side}-stick i`).style.translate = `${x * TRAVEL}px ${y * TRAVEL}px`;
    }
  }
}
