import file from "../map/meadow.tmj";
import { clamp, type Point } from "./state.ts";

interface Layer {
  name: string;
  data?: number[];
  objects?: (Point & { id: number; name: string })[];
}

export const MAP = file as { width: number; height: number; tilewidth: number; layers: Layer[] };
export const TILE = MAP.tilewidth;

function layer<Part extends "data" | "objects">(name: string, part: Part): NonNullable<Layer[Part]> {
  const found = MAP.layers.find((each) => each.name === name)?.[part];
  if (!Array.isArray(found))
    throw new Error(`The map needs a layer named "${name}", and the tile layer format CSV.`);
  return found;
}

const WALLS = layer("walls", "data");
const WATER = layer("water", "data");
export const PICKUP_SPOTS = layer("pickups", "objects");

/** Whether a tile is in the way. */
export type Blocks = (column: number, row: number) => boolean;

export const blocksShots: Blocks = (column, row) =>
  column < 0 || column >= MAP.width || WALLS[row * MAP.width + column] !== 0;

export const blocksFeet: Blocks = (column, row) =>
  blocksShots(column, row) || WATER[row * MAP.width + column] !== 0;

/** The middle of each tile that can be stood on. */
export const OPEN_SPOTS: readonly Point[] = WALLS.flatMap((_, index) => {
  const [column, row] = [index % MAP.width, Math.floor(index / MAP.width)];
  return blocksFeet(column, row) ? [] : [{ x: (column + 0.5) * TILE, y: (row + 0.5) * TILE }];
});

/** How far a ray gets, up to `range`. It steps from one tile's edge to the next. */
export function castRay(from: Point, angle: number, range: number, blocks: Blocks): number {
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  let [column, row] = [Math.floor(from.x / TILE), Math.floor(from.y / TILE)];
  const toEdge = (tile: number, start: number, step: number): number =>
    step === 0 ? Infinity : ((tile + (step > 0 ? 1 : 0)) * TILE - start) / step;
  for (let reach = 0; reach < range; ) {
    if (blocks(column, row)) return reach;
    const [alongX, alongY] = [toEdge(column, from.x, dx), toEdge(row, from.y, dy)];
    if (alongX < alongY) column += Math.sign(dx);
    else row += Math.sign(dy);
    reach = Math.min(alongX, alongY);
  }
  return range;
}

/** Moves a disc out of the tiles that it overlaps, so that it slides along walls and round corners. */
export function pushOut(disc: Point, radius: number): void {
  const [column, row] = [Math.floor(disc.x / TILE), Math.floor(disc.y / TILE)];
  const [sideX, sideY] = [disc.x % TILE < TILE / 2 ? -1 : 1, disc.y % TILE < TILE / 2 ? -1 : 1];
  // The corner comes last, or the seams of a straight wall would snag.
  pushOutOf(disc, radius, column + sideX, row);
  pushOutOf(disc, radius, column, row + sideY);
  pushOutOf(disc, radius, column + sideX, row + sideY);
}

function pushOutOf(disc: Point, radius: number, column: number, row: number): void {
  if (!blocksFeet(column, row)) return;
  const dx = disc.x - clamp(disc.x, column * TILE, (column + 1) * TILE);
  const dy = disc.y - clamp(disc.y, row * TILE, (row + 1) * TILE);
  const gap = Math.sqrt(dx * dx + dy * dy);
  if (gap === 0 || gap >= radius) return;
  disc.x += (dx / gap) * (radius - gap);
  disc.y += (dy / gap) * (radius - gap);
}
