import { Container, Sprite, Texture } from "pixi.js";
import type { Point } from "../rules/geometry.ts";

interface Spark {
  readonly sprite: Sprite;
  readonly angle: number;
  readonly speed: number;
  readonly lifeMs: number;
  ageMs: number;
}

/** Confetti, turf and the ball's trail. None of it is game state, so it may use `Math.random`. */
export class Sparks {
  readonly container = new Container();
  readonly #sparks = new Set<Spark>();

  burst({ x, y }: Point, count: number, speed: number, lifeMs: number, colours: string[]): void {
    for (let made = 0; made < count; made++) {
      const tint = colours[made % colours.length];
      const sprite = new Sprite({
        texture: Texture.WHITE,
        anchor: 0.5,
        x,
        y,
        tint,
        width: 0.26,
        height: 0.14,
      });
      this.container.addChild(sprite);
      this.#sparks.add({ sprite, angle: Math.random() * 7, speed: speed * Math.random(), lifeMs, ageMs: 0 });
    }
  }

  update(elapsedMs: number): void {
    for (const spark of this.#sparks) {
      const { sprite, angle, speed, lifeMs } = spark;
      spark.ageMs += elapsedMs;
      const left = 1 - spark.ageMs / lifeMs;
      if (left <= 0) {
        this.#sparks.delete(spark);
        sprite.destroy();
        continue;
      }
      const distance = (speed * left * left * elapsedMs) / 1000;
      sprite.position.set(sprite.x + distance * Math.cos(angle), sprite.y + distance * Math.sin(angle));
      sprite.rotation = angle + speed * left;
      sprite.alpha = Math.min(1, 2 * left);
    }
  }
}
