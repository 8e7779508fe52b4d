import { blocksFeet, blocksShots, MAP, TILE } from "../rules/map.ts";
import type { Point } from "../rules/state.ts";

/** One pixel for each tile. */
export function drawMinimap(canvas: HTMLCanvasElement): void {
  Object.assign(canvas, { width: MAP.width, height: MAP.height });
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  for (let row = 0; row < MAP.height; row++) {
    for (let column = 0; column < MAP.width; column++) {
      pen.fillStyle = blocksShots(column, row) ? "#b9b1d6" : "#48b4e6";
      if (blocksFeet(column, row)) pen.fillRect(column, row, 1, 1);
    }
  }
}

export function placeOnMinimap(marker: HTMLElement, at: Point | null): void {
  marker.hidden = !at;
  if (!at) return;
  marker.style.left = `${(100 * at.x) / TILE / MAP.width}%`;
  marker.style.top = `${(100 * at.y) / TILE / MAP.height}%`;
}
