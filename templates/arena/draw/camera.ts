import type { Container } from "pixi.js";
import type { Point } from "../rules/map.ts";

/** Every screen shows the same area, whatever its shape: a square of this side. */
const VIEW_SIDE = 1000;
const FOLLOW_MS = 110;
const SHAKE_MS = 120;

/** Follows a point softly, and shakes. */
export class Camera {
  readonly #centre: Point = { x: 0, y: 0 };
  readonly #isCalm = matchMedia("(prefers-reduced-motion)").matches;
  #shake = 0;

  shake(strength: number): void {
    if (!this.#isCalm) this.#shake = Math.max(this.#shake, strength);
  }

  frame(
    world: Container,
    { width, height }: { width: number; height: number },
    target: Point,
    elapsedMs: number,
  ): void {
    const centre = this.#centre;
    const pull = 1 - Math.exp(-elapsedMs / FOLLOW_MS);
    centre.x += (target.x - centre.x) * pull;
    centre.y += (target.y - centre.y) * pull;
    this.#shake *= Math.exp(-elapsedMs / SHAKE_MS);
    world.scale = Math.sqrt(width * height) / VIEW_SIDE;
    world.pivot.set(
      centre.x + (Math.random() - 0.5) * this.#shake,
      centre.y + (Math.random() - 0.5) * this.#shake,
    );
    world.position.set(width / 2, height / 2);
  }
}
