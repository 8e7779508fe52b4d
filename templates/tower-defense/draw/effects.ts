import type { Point } from "../rules/map.ts";
import { disc, GOLD, label, outline, oval, type Pen, TURN } from "./shapes.ts";

interface Effect {
  readonly layer: "ground" | "air";
  readonly lifeMs: number;
  /** `age` runs from 0 to 1. */
  readonly draw: (pen: Pen, age: number) => void;
  bornMs?: number;
}

/** Past this many, new effects are dropped: a swarm dying at once must not cost frames. */
const MOST_EFFECTS = 400;

/** Sparks, smoke and numbers. They are decoration on this screen alone, so they may use `Math.random`. */
export class Effects {
  #live: Effect[] = [];

  /** A creep bursts and leaves a stain. */
  splat(place: Point, radius: number, color: string): void {
    this.#stain(place, radius, color);
    this.spray(place, Math.round(radius / 2), radius * 2.6, 2 + radius / 7, color);
  }

  blast(place: Point, radius: number): void {
    const { x, y } = place;
    this.#stain(place, radius * 0.45, "#4a3524");
    for (let puff = 0; puff < 6; puff++) {
      const angle = (puff / 6 + Math.random() / 8) * TURN;
      this.#add("air", 480 + Math.random() * 200, (pen, age) => {
        const reach = radius * 0.55 * easeOut(age);
        const paint = age < 0.15 ? "#ffe27a" : age < 0.35 ? "#ff9a3d" : "#efe6dc";
        pen.globalAlpha = Math.min(1, 1.6 * (1 - age));
        disc(
          pen,
          x + Math.cos(angle) * reach,
          y + Math.sin(angle) * reach * 0.7 - age * 16,
          14 * (1 - age * 0.7),
          paint,
        );
      });
    }
    this.ring(place, radius, "#fff3c4");
  }

  ring({ x, y }: Point, radius: number, color: string): void {
    this.#add("air", 320, (pen, age) => {
      pen.globalAlpha = 1 - age;
      disc(pen, x, y, radius * easeOut(age), "transparent");
      outline(pen, 1 + 5 * (1 - age), color);
    });
  }

  spray({ x, y }: Point, count: number, reach: number, size: number, color: string): void {
    for (let drop = 0; drop < count; drop++) {
      const angle = Math.random() * TURN;
      const far = reach * (0.4 + Math.random() * 0.6);
      this.#add("air", 420, (pen, age) => {
        const lift = far * 3 * age * (1 - age);
        disc(
          pen,
          x + Math.cos(angle) * far * age,
          y + Math.sin(angle) * far * age * 0.6 - lift,
          size * (1 - age * 0.7),
          color,
        );
      });
    }
  }

  float({ x, y }: Point, text: string, size = 14, color = GOLD): void {
    this.#add("air", 900, (pen, age) => {
      pen.globalAlpha = Math.min(1, 3 * (1 - age));
      label(pen, text, x, y - 16 - 26 * easeOut(age), size, color);
    });
  }

  draw(pen: Pen, layer: Effect["layer"], nowMs: number): void {
    this.#live = this.#live.filter(({ bornMs = nowMs, lifeMs }) => nowMs - bornMs < lifeMs);
    for (const effect of this.#live) {
      if (effect.layer !== layer) continue;
      effect.bornMs ??= nowMs;
      effect.draw(pen, (nowMs - effect.bornMs) / effect.lifeMs);
      pen.globalAlpha = 1;
    }
  }

  #stain({ x, y }: Point, radius: number, color: string): void {
    this.#add("ground", 2600, (pen, age) => {
      pen.globalAlpha = 0.35 * (1 - age);
      oval(pen, x, y + 3, radius * 1.15, radius * 0.7, color);
    });
  }

  #add(layer: Effect["layer"], lifeMs: number, draw: Effect["draw"]): void {
    if (this.#live.length < MOST_EFFECTS) this.#live.push({ layer, lifeMs, draw });
  }
}

export function easeOut(share: number): number {
  return 1 - (1 - Math.min(share, 1)) ** 3;
}
