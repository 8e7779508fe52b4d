import type Phaser from "phaser";
import type { Drawn } from "tickwork/client";
import { HEALTH } from "../rules/balance.ts";
import { type Fighter, isAlive } from "../rules/state.ts";
import { ART_SCALE, addSprite, DEPTH } from "./art.ts";
import { addLabel } from "./effects.ts";

export type DrawnFighter = Drawn<Fighter, "x" | "y" | "aim">;

const GUN_AT = 30;
const BAR_WIDTH = 46;

export interface Look {
  tick: number;
  isLeader: boolean;
  /** The killer, in a kill cam. */
  isMarked: boolean;
}

/** One fighter's sprites. */
export class Figure {
  /** As last drawn, to tell what has happened since. */
  last: Fighter;
  /** The most shots that it has been seen to fire. A correction may take one back, and then fire it again. */
  shots: number;
  /** Each is set to 1, and dies away. */
  recoil = 0;
  flinch = 0;
  readonly #whole: Phaser.GameObjects.Container;
  readonly #turning: Phaser.GameObjects.Container;
  readonly #tag: Phaser.GameObjects.Container;
  readonly #name: Phaser.GameObjects.Text;
  readonly #bar: Phaser.GameObjects.Rectangle;
  readonly #parts: Record<"body" | "gun" | "glow" | "shield" | "mark" | "crown", Phaser.GameObjects.Image>;

  constructor(scene: Phaser.Scene, fighter: Fighter, isOwn: boolean) {
    const sprite = (key: string, x = 0, y = 0) => addSprite(scene, key, x, y);
    const [body, gun, glow, shield, mark] = ["body0", "blaster", "glow", "shield", "mark"].map((key) =>
      sprite(key),
    );
    const crown = sprite("crown", 0, -76);
    this.last = fighter;
    this.shots = fighter.shot.count;
    this.#parts = { body, gun, glow, shield, mark, crown };
    const aids = isOwn ? [sprite("ring").setAlpha(0.85), sprite("sight", 130)] : [];
    this.#turning = scene.add.container(0, 0, [...aids, gun, body, glow]);
    this.#whole = scene.add.container(0, 0, [sprite("shadow", 4, 7), mark, this.#turning, shield]);
    this.#whole.setDepth(DEPTH.fighters);
    this.#name = addLabel(
      scene,
      fighter.name,
      fighter.isBot ? 15 : 18,
      fighter.isBot ? "#e6e1f4" : "#ffe66b",
    ).setY(-54);
    this.#bar = scene.add
      .rectangle(-BAR_WIDTH / 2, -38, BAR_WIDTH, 5, isOwn ? 0x7dff8a : 0xff5d73)
      .setOrigin(0, 0.5);
    const frame = scene.add.rectangle(0, -38, BAR_WIDTH + 4, 9, 0x2f2a45);
    this.#tag = scene.add.container(0, 0, [frame, this.#bar, this.#name, crown]).setDepth(DEPTH.labels);
  }

  draw({ x, y, aim, entity }: DrawnFighter, { tick, isLeader, isMarked }: Look, elapsedMs: number): void {
    const { body, gun, glow, shield, mark, crown } = this.#parts;
    for (const group of [this.#whole, this.#tag]) group.setPosition(x, y).setVisible(isAlive(entity));
    const waddle = Math.sin(tick * 0.4) * Math.min(0.05, Math.hypot(entity.vx, entity.vy) / 5000);
    const swell = 1 + this.flinch * 0.18;
    this.#turning.setRotation(aim).setScale(swell, swell + waddle);
    body.setTexture(`body${entity.color}`);
    gun.setTexture(entity.weapon).setX(GUN_AT - 10 * this.recoil);
    glow.setAlpha(0.8 * this.flinch);
    shield.setVisible(tick < entity.shieldEndTick).setScale(ART_SCALE * (1 + 0.04 * Math.sin(tick * 0.25)));
    mark.setVisible(isMarked).setRotation(tick * 0.05);
    crown.setVisible(isLeader);
    this.#name.setText(entity.name);
    this.#bar.setScale(entity.health / HEALTH, 1);
    this.recoil = Math.max(0, this.recoil - elapsedMs / 130);
    this.flinch = Math.max(0, this.flinch - elapsedMs / 160);
    this.last = entity;
  }

  destroy(): void {
    this.#whole.destroy();
    this.#tag.destroy();
  }
}
