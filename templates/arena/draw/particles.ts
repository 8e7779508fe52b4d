import type { Texture } from "pixi.js";
import { type Point, pointAt } from "../rules/map.ts";
import type { Art } from "./art.ts";
import type { Layer } from "./layer.ts";

const MAX_PARTICLES = 900;

interface Particle {
  readonly texture: Texture;
  readonly from: Point;
  readonly angle: number;
  readonly distance: number;
  readonly scales: readonly [first: number, last: number];
  readonly stretch: number;
  readonly tint: string;
  readonly lifeMs: number;
  /** The signal that made it, so that it can be taken back. */
  readonly cause: string | undefined;
  ageMs: number;
}

/** Sparks, rings and exhaust. They live only on this screen, so they may use `Math.random`. */
export class Particles {
  readonly #art: Art;
  #live: Particle[] = [];

  constructor(art: Art) {
    this.#art = art;
  }

  sparks(from: Point, tint: string, count: number, reach: number, cause?: string): void {
    for (let spark = 0; spark < count; spark++) {
      const [angle, distance] = [Math.random() * 2 * Math.PI, reach * (0.3 + Math.random())];
      this.#add({
        from,
        tint,
        cause,
        angle,
        distance,
        scales: [0.2, 0.06],
        stretch: 4,
        lifeMs: 250 + distance * 3,
      });
    }
  }

  ring(from: Point, tint: string, radius: number, cause?: string): void {
    this.#add({
      from,
      tint,
      cause,
      texture: this.#art.ring,
      scales: [0.2, radius / 50],
      lifeMs: 300 + radius,
    });
  }

  flash(from: Point, tint: string, radius: number, lifeMs: number, cause?: string): void {
    this.#add({ from, tint, cause, scales: [radius / 32, radius / 96], lifeMs });
  }

  cancel(cause: string): void {
    this.#live = this.#live.filter((particle) => particle.cause !== cause);
  }

  draw(layer: Layer, elapsedMs: number): void {
    for (const particle of this.#live) {
      const { texture, from, angle, distance, scales, stretch, tint } = particle;
      const left = 1 - particle.ageMs / particle.lifeMs;
      const eased = 1 - left ** 3;
      const { x, y } = pointAt(angle, distance * eased);
      const scale = scales[0] + (scales[1] - scales[0]) * eased;
      layer.put(
        texture,
        { x: from.x + x, y: from.y + y },
        { rotation: angle, scale, stretch, tint, alpha: left },
      );
      particle.ageMs += elapsedMs;
    }
    this.#live = this.#live.filter(({ ageMs, lifeMs }) => ageMs < lifeMs);
  }

  #add(given: Pick<Particle, "from" | "tint" | "cause" | "scales" | "lifeMs"> & Partial<Particle>): void {
    // A hidden tab hears signals but draws no frames.
    if (this.#live.length >= MAX_PARTICLES) return;
    const from = { x: given.from.x, y: given.from.y };
    this.#live.push({ texture: this.#art.glow, angle: 0, distance: 0, stretch: 1, ageMs: 0, ...given, from });
  }
}
