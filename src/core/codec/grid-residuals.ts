// The residuals that `encodeColumn` counts in steps. They are worked out a batch at a time, outside its loop.
import { fold } from "./bit-writer.ts";
import { type Column, LITERAL, predict, WORD } from "./column.ts";
import type { Grid, Quantizer } from "./quantizer.ts";

/** The most cells that are measured on grids at one time. */
const GRID_BATCH_CELLS = 256;
/** A batch ends after this many cells that need no measuring. */
const GRID_GAP_CELLS = 8;
/** In place of a residual's width: no grid holds the cell's past. */
export const OFF_GRID = -3;

// These hold nothing between calls of `encodeColumn`.
/** For each miss of a batch, at its cell: the width of its residual on a grid, and the residual's high and low words. */
export const GRID_RESIDUALS = new Int32Array(3 * GRID_BATCH_CELLS);
/** For each miss of a batch: its last value, the one before, its new value and its prediction; and its place above. */
const pending = new Float64Array(4 * GRID_BATCH_CELLS);
const pendingAt = new Int32Array(GRID_BATCH_CELLS);

// An import or an export is looked up and checked at each use, and any other constant is not.
const [literal, word, offGrid, gridResiduals, predictFrom] = [
  LITERAL,
  WORD,
  OFF_GRID,
  GRID_RESIDUALS,
  predict,
];

/** The cells that `GRID_RESIDUALS` covers. */
export interface GridBatch {
  batchStart: number;
  batchEnd: number;
}

/** Fills `GRID_RESIDUALS` for a batch of cells from `start`, trying each grid in the order of `Quantizer.of`. */
export function measureOnGrids(
  column: Column,
  values: Float64Array,
  { grids }: Quantizer,
  start: number,
  batch: GridBatch,
): void {
  batch.batchStart = start;
  let count = listBatch(column, values, grids.length > 1, batch);
  for (let at = 0; at < grids.length && count > 0; at++) count = measureOnGrid(grids[at], count);
}

/** Starts a batch, and copies into `pending` those of its misses that may be on a grid. Returns how many. */
function listBatch(
  { last, before, count }: Column,
  values: Float64Array,
  hasSteps: boolean,
  batch: GridBatch,
): number {
  const start = batch.batchStart;
  const limit = Math.min(count, start + GRID_BATCH_CELLS);
  let listed = 0;
  let cell = start;
  for (let found = start; cell < limit && cell - found < GRID_GAP_CELLS; cell++) {
    const value = values[cell];
    const latest = last[cell];
    const earlier = before[cell];
    const predicted = predictFrom(latest, earlier);
    if (Object.is(value, predicted) || !(hasSteps || Math.floor(latest) === latest)) continue;
    found = cell;
    const at = Math.imul(3, cell - start);
    const first = listed << 2;
    gridResiduals[at] = offGrid;
    pendingAt[listed++] = at;
    pending[first] = latest;
    pending[first | 1] = earlier;
    pending[first | 2] = value;
    pending[first | 3] = predicted;
  }
  batch.batchEnd = cell;
  return listed;
}

/** Measures the pending misses whose past a grid holds. Returns how many may be left. */
function measureOnGrid(grid: Grid, count: number): number {
  let left = 0;
  for (let miss = 0; miss < count; miss++) {
    const at = pendingAt[miss];
    if (gridResiduals[at] !== offGrid) continue;
    const first = miss << 2;
    if (!grid.holds(pending[first]) || !grid.holds(pending[first | 1])) {
      left = miss + 1;
    } else if (grid.holds(pending[first | 2])) {
      const folded = fold(grid.toUnits(pending[first | 2]) - grid.toUnits(pending[first | 3]));
      const high = (folded / word) | 0;
      gridResiduals[at] = widthOf(high, folded | 0);
      gridResiduals[at + 1] = high;
      gridResiduals[at + 2] = folded | 0;
    } else {
      gridResiduals[at] = literal;
    }
  }
  return left;
}

/** The bits of a 64-bit integer, up to its top 1. */
export function widthOf(high: number, low: number): number {
  return high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high);
}
