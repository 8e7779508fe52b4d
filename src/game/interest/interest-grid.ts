import { badGame } from "../../core/simulation/settings.ts";

/** Cells are this many to a radius: a query then looks at about twice the things that it finds. */
const CELLS_PER_RADIUS = 2;
const LEAST_SIDE_BITS = 3;
/** Covers the rounding of a distance that is exactly the radius. */
const REACH_MARGIN = 1 + 1e-9;
/** What is in sight stays so up to this many radii away, so that nothing flickers at the edge. */
const LEAVING_RADII = 1.1;

/** Checks the `radius` of a game's `interest`. */
export function readRadius(radius: unknown): number {
  if (typeof radius === "number" && radius > 0 && Number.isFinite(2 * radius * radius + 1 / radius))
    return radius;
  throw badGame(`\`interest.radius\` is ${String(radius)}; it must be a finite number above 0.`);
}

/**
 * Finds the things in sight of a point. The grid wraps round, so a map of any size or origin
 * fits it, and it is sorted anew for each update, which costs less than following things that all move.
 */
export class InterestGrid {
  readonly #radius: number;
  readonly #cellsPerUnit: number;
  /** The grid is 2 to this power cells across. */
  #sideBits = LEAST_SIDE_BITS;
  /** Where each cell's things start in the two arrays below, and where the last cell's end. */
  #starts = new Int32Array(0);
  #ids = new Int32Array(0);
  /** Pairs of x and y. */
  #points = new Float64Array(0);
  /** By id. */
  #places: Float64Array = new Float64Array(0);
  #cells = new Int32Array(0);

  constructor(radius: number) {
    this.#radius = radius;
    this.#cellsPerUnit = CELLS_PER_RADIUS / radius;
  }

  /** Takes the ids below `count`. `places` has the x and y of each, or NaN for one that is nowhere, and is kept. */
  fill(places: Float64Array, count: number): void {
    this.#fit(count);
    this.#places = places;
    const [starts, ids, points, cells] = [this.#starts, this.#ids, this.#points, this.#cells];
    const scale = this.#cellsPerUnit;
    const sideBits = this.#sideBits;
    const wrap = (1 << sideBits) - 1;
    starts.fill(0);
    for (let id = 0; id < count; id++) {
      const x = places[2 * id];
      const y = places[2 * id + 1];
      if (Number.isNaN(x)) cells[id] = -1;
      else {
        cells[id] = ((Math.floor(y * scale) & wrap) << sideBits) | (Math.floor(x * scale) & wrap);
        starts[cells[id]]++;
      }
    }
    for (let cell = 1; cell < starts.length; cell++) starts[cell] += starts[cell - 1];
    for (let id = 0; id < count; id++) {
      if (cells[id] < 0) continue;
      const at = --starts[cells[id]];
      ids[at] = id;
      points[2 * at] = places[2 * id];
      points[2 * at + 1] = places[2 * id + 1];
    }
  }

  /** Sets the bit in `found` of each thing within the radius of a point, and of each of `seen` that has not yet left. */
  mark(x: number, y: number, seen: readonly number[], found: Int32Array): void {
    const starts = this.#starts;
    const sideBits = this.#sideBits;
    const side = 1 << sideBits;
    const left = this.#firstCell(x) & (side - 1);
    const right = left + this.#cellCount(x);
    for (let row = this.#firstCell(y), rows = this.#cellCount(y); rows > 0; row++, rows--) {
      const first = (row & (side - 1)) << sideBits;
      this.#markRun(starts[first + left], starts[first + Math.min(right, side)], x, y, found);
      if (right > side) this.#markRun(starts[first], starts[first + right - side], x, y, found);
    }
    const places = this.#places;
    const limit = (this.#radius * LEAVING_RADII) ** 2;
    for (let at = 0; at < seen.length; at++) {
      const id = seen[at];
      const dx = places[2 * id] - x;
      const dy = places[2 * id + 1] - y;
      found[id >> 5] |= +(dx * dx + dy * dy <= limit) << id;
    }
  }

  #markRun(start: number, end: number, x: number, y: number, found: Int32Array): void {
    const ids = this.#ids;
    const points = this.#points;
    const limit = this.#radius * this.#radius;
    for (let at = start; at < end; at++) {
      const dx = points[2 * at] - x;
      const dy = points[2 * at + 1] - y;
      // Which it is cannot be foreseen, so arithmetic is faster than a branch.
      found[ids[at] >> 5] |= +(dx * dx + dy * dy <= limit) << ids[at];
    }
  }

  /** The first cell that a circle may touch along one axis. */
  #firstCell(center: number): number {
    return Math.floor((center - this.#radius * REACH_MARGIN) * this.#cellsPerUnit) | 0;
  }

  /** How many it may touch. None, for a centre that is not finite. */
  #cellCount(center: number): number {
    const reach = this.#radius * REACH_MARGIN;
    const scale = this.#cellsPerUnit;
    const count = Math.floor((center + reach) * scale) - Math.floor((center - reach) * scale) + 1;
    return Math.min(count, 1 << this.#sideBits) | 0;
  }

  /** Makes room for ids below `extent`, in about as many cells. */
  #fit(extent: number): void {
    if (extent < this.#ids.length) return;
    const room = extent + (extent >> 2) + 1;
    this.#sideBits = Math.max(LEAST_SIDE_BITS, (32 - Math.clz32(room)) >> 1);
    this.#starts = new Int32Array((1 << (2 * this.#sideBits)) + 1);
    this.#ids = new Int32Array(room);
    this.#points = new Float64Array(2 * room);
    this.#cells = new Int32Array(room);
  }
}
