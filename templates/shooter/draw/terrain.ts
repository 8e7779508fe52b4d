import Phaser from "phaser";
import { MAP } from "../rules/map.ts";
import { DEPTH } from "./art.ts";

/** Draws the Tiled map's layers, and under its walls their shadows. */
export function drawTerrain(scene: Phaser.Scene, tiles: HTMLImageElement): void {
  scene.textures.addImage("tiles", tiles);
  scene.textures.addCanvas("shadows", silhouetteOf(tiles));
  scene.cache.tilemap.add("map", { format: Phaser.Tilemaps.Formats.TILED_JSON, data: MAP });

  function addLayer(name: string, texture: string, depth: number, x = 0, y = 0): void {
    const map = scene.make.tilemap({ key: "map" });
    const tileset = map.addTilesetImage("tiles", texture) as Phaser.Tilemaps.Tileset;
    map.createLayer(name, tileset, x, y).setDepth(depth);
  }
  addLayer("ground", "tiles", 0);
  addLayer("water", "tiles", 0);
  addLayer("walls", "shadows", DEPTH.walls, 9, 11);
  addLayer("walls", "tiles", DEPTH.walls);
}

function silhouetteOf(image: HTMLImageElement): HTMLCanvasElement {
  const { width, height } = image;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  pen.drawImage(image, 0, 0);
  Object.assign(pen, { globalCompositeOperation: "source-in", fillStyle: "#1a204040" });
  pen.fillRect(0, 0, width, height);
  return canvas;
}
