import Phaser from "phaser";
import { Meadow, type Page } from "./scene.ts";

/** Resolves once the first frame has been drawn. */
export async function startDrawing(page: Page): Promise<void> {
  const tiles = Object.assign(new Image(), { src: new URL("../map/tiles.png", import.meta.url).href });
  await tiles.decode();
  const game = new Phaser.Game({
    // WebGL, or a plain canvas where there is none.
    type: Phaser.AUTO,
    // The game does not slow down with a slow device, so its effects must not either.
    fps: { smoothStep: false },
    parent: page.stage,
    backgroundColor: "#4f9a52",
    scene: new Meadow(page, tiles),
    // The page has its own controls and sounds.
    input: { keyboard: false, mouse: false, touch: false },
    audio: { noAudio: true },
    banner: false,
  });
  // Phaser's own scale modes count CSS pixels, which are blurry on a phone.
  game.events.on(Phaser.Core.Events.PRE_STEP, () => {
    const { density } = page.camera;
    const [width, height] = [page.camera.width, page.camera.height].map((side) => Math.ceil(side * density));
    if (width !== game.scale.width || height !== game.scale.height) game.scale.resize(width, height);
  });
  await new Promise((resolve) => game.events.once(Phaser.Core.Events.POST_RENDER, resolve));
}
