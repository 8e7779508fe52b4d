import { type BLEND_MODES, type ColorSource, Container, Sprite, type Texture } from "pixi.js";
import type { Point } from "../rules/map.ts";

export interface Look {
  readonly rotation?: number;
  readonly scale?: number;
  /** Multiplies the scale along the texture's own x. */
  readonly stretch?: number;
  readonly tint?: ColorSource;
  readonly alpha?: number;
}

/** Sprites that are laid out afresh each frame, so that nothing has to be undone after a rollback. */
export class Layer {
  readonly container: Container<Sprite>;
  #used = 0;

  constructor(blendMode: BLEND_MODES) {
    this.container = new Container({ blendMode });
  }

  put(
    texture: Texture,
    at: Point,
    { rotation = 0, scale = 1, stretch = 1, tint = 0xffffff, alpha = 1 }: Look = {},
  ): void {
    const sprite =
      this.container.children[this.#used++] ?? this.container.addChild(new Sprite({ anchor: 0.5 }));
    sprite.visible = true;
    sprite.texture = texture;
    sprite.position.set(at.x, at.y);
    sprite.scale.set(scale * stretch, scale);
    sprite.rotation = rotation;
    sprite.tint = tint;
    sprite.alpha = alpha;
  }

  /** Hides whatever was not put this frame. */
  finish(): void {
    const { children } = this.container;
    for (let index = this.#used; index < children.length; index++) children[index].visible = false;
    this.#used = 0;
  }
}
