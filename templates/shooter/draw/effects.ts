import type Phaser from "phaser";
import { RADIUS } from "../rules/balance.ts";
import { angleTo, distance, type Point } from "../rules/state.ts";
import { ART_SCALE, addSprite, DEPTH } from "./art.ts";
import { INK, PALETTE } from "./palette.ts";

type Fleeting = Phaser.GameObjects.Image | Phaser.GameObjects.Text;

export function addLabel(
  scene: Phaser.Scene,
  text: string,
  size: number,
  color: string,
): Phaser.GameObjects.Text {
  const font = {
    fontFamily: "system-ui, sans-serif",
    fontStyle: "bold",
    fontSize: size,
    resolution: 1 / ART_SCALE,
  };
  return scene.add
    .text(0, 0, text, { ...font, color, stroke: INK, strokeThickness: 4 })
    .setOrigin(0.5)
    .setDepth(DEPTH.labels);
}

/** What shows for a moment, and is no part of the state. */
export class Effects {
  readonly #scene: Phaser.Scene;
  readonly #showing = new Set<Fleeting>();
  /** By colour. */
  readonly #drops: Phaser.GameObjects.Particles.ParticleEmitter[];

  constructor(scene: Phaser.Scene) {
    this.#scene = scene;
    scene.tweens.setLagSmooth(Infinity);
    const spray = {
      speed: { min: 60, max: 330 },
      lifespan: 380,
      scale: { start: 0.5, end: 0 },
      emitting: false,
    };
    this.#drops = PALETTE.map((_, color) =>
      scene.add.particles(0, 0, `drop${color}`, spray).setDepth(DEPTH.sparks),
    );
  }

  tracer(from: Point, to: Point, color: number, isHeavy: boolean): void {
    const streak = addSprite(this.#scene, `tracer${color}`, from.x, from.y).setOrigin(0, 0.5);
    streak.setRotation(angleTo(from, to)).setDisplaySize(distance(from, to), isHeavy ? 24 : 10);
    this.#fade(streak.setDepth(DEPTH.shots), isHeavy ? 420 : 190, { scaleY: 0.1 });
    this.spray(to, color, 2);
  }

  flash({ x, y }: Point, angle: number): void {
    this.#fade(addSprite(this.#scene, "flash", x, y).setRotation(angle).setDepth(DEPTH.sparks), 90);
  }

  spray({ x, y }: Point, color: number, drops: number): void {
    this.#drops[color].explode(drops, x, y);
  }

  ring({ x, y }: Point): void {
    this.#fade(addSprite(this.#scene, "ring", x, y).setDepth(DEPTH.sparks), 320, { scale: 1.2 });
  }

  trail({ x, y }: Point, color: number): void {
    const ghost = addSprite(this.#scene, `drop${color}`, x, y).setDisplaySize(2 * RADIUS, 2 * RADIUS);
    this.#fade(ghost.setAlpha(0.45).setDepth(DEPTH.shots), 220, { scale: 0.4 });
  }

  splat(at: Point, color: number): void {
    const stain = addSprite(this.#scene, `stain${color}`, at.x, at.y).setRotation(at.x + at.y);
    this.#fade(stain.setAlpha(0.8).setDepth(DEPTH.stains), 14_000);
    this.spray(at, color, 22);
    this.ring(at);
  }

  say({ x, y }: Point, text: string, color: string): void {
    const label = addLabel(this.#scene, text, 26, color).setPosition(x + 50 * (Math.random() - 0.5), y - 30);
    this.#fade(label, 650, { y: y - 95 });
  }

  /** At a cut to or from the kill cam, these belong to another time. */
  clear(): void {
    this.#scene.tweens.killAll();
    for (const thing of this.#showing) thing.destroy();
    this.#showing.clear();
  }

  #fade(thing: Fleeting, duration: number, changes: object = {}): void {
    this.#showing.add(thing);
    const onComplete = (): void => {
      this.#showing.delete(thing);
      thing.destroy();
    };
    this.#scene.tweens.add({
      targets: thing,
      alpha: { value: 0, ease: "Cubic.In" },
      duration,
      onComplete,
      ...changes,
    });
  }
}
