import { lowestBit } from "../../memory/id-sets.ts";

/** Cells are this many to a radius: a query then looks at about twice the entities that it finds. */
const CELLS_PER_RADIUS = 2;
const LEAST_SIDE_BITS = 3;
/** Covers the rounding of a distance that is exactly the radius. */
const REACH_MARGIN = 1 + 1e-9;

/**
 * Finds the entities within one radius of a point. The grid wraps round, so a map of any size or origin
 * fits it, and it is sorted anew for each update, which costs less than following entities that all move.
 */
export class InterestGrid {
  readonly #radius: number;
  readonly #cellsPerUnit: number;
  /** The grid is 2 to this power cells across. */
  #sideBits = LEAST_SIDE_BITS;
  /** Where each cell's entities start in the arrays below, and where the last cell's end. */
  #starts = new Int32Array(0);
  #ids = new Int32Array(0);
  /** Pairs of x and y. */
  #points = new Float64Array(0);
  /** By entity. */
  #cells = new Int32Array(0);

  constructor(radius: number) {
    this.#radius = radius;
    this.#cellsPerUnit = CELLS_PER_RADIUS / radius;
  }

  /** Takes the entities whose bits are set in `members`, at their places in `xs` and `ys`. */
  fill(members: Int32Array, xs: ArrayLike<number>, ys: ArrayLike<number>): void {
    this.#fit(members.length << 5);
    const [starts, ids, points, cells] = [this.#starts, this.#ids, this.#points, this.#cells];
    const scale = this.#cellsPerUnit;
    const sideBits = this.#sideBits;
    const wrap = (1 << sideBits) - 1;
    starts.fill(0);
    for (let word = 0; word < members.length; word++) {
      for (let bits = members[word]; bits !== 0; bits &= bits - 1) {
        const entity = (word << 5) + lowestBit(bits);
        const cell =
          ((Math.floor(ys[entity] * scale) & wrap) << sideBits) | (Math.floor(xs[entity] * scale) & wrap);
        cells[entity] = cell;
        starts[cell]++;
      }
    }
    for (let cell = 1; cell < starts.length; cell++) starts[cell] += starts[cell - 1];
    for (let word = 0; word < members.length; word++) {
      for (let bits = members[word]; bits !== 0; bits &= bits - 1) {
        const entity = (word << 5) + lowestBit(bits);
        const at = --starts[cells[entity]];
        ids[at] = entity;
        points[2 * at] = xs[entity];
        points[2 * at + 1] = ys[entity];
      }
    }
  }

  /** Sets the bit in `found` of each entity that is no further from a point than the radius. */
  mark(x: number, y: number, found: Int32Array): void {
    const [starts, ids, points] = [this.#starts, this.#ids, this.#points];
    const sideBits = this.#sideBits;
    const wrap = (1 << sideBits) - 1;
    const limit = this.#radius * this.#radius;
    const [left, columns] = this.#span(x);
    const [top, rows] = this.#span(y);
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        const cell = (((top + row) & wrap) << sideBits) | ((left + column) & wrap);
        for (let at = starts[cell], end = starts[cell + 1]; at < end; at++) {
          const dx = points[2 * at] - x;
          const dy = points[2 * at + 1] - y;
          // Which it is cannot be foreseen, so arithmetic is faster than a branch.
          found[ids[at] >> 5] |= +(dx * dx + dy * dy <= limit) << ids[at];
        }
      }
    }
  }

  /** The cells that a circle may touch along one axis. None, for a centre that is not finite. */
  #span(center: number): [first: number, count: number] {
    const reach = this.#radius * REACH_MARGIN;
    const first = Math.floor((center - reach) * this.#cellsPerUnit);
    const count = Math.floor((center + reach) * this.#cellsPerUnit) - first + 1;
    return [first | 0, Math.min(count, 1 << this.#sideBits) | 0];
  }

  /** Makes room for ids below `extent`, in about as many cells. */
  #fit(extent: number): void {
    if (extent <= this.#ids.length) return;
    const room = extent + (extent >> 2);
    this.#sideBits = Math.max(LEAST_SIDE_BITS, (32 - Math.clz32(room)) >> 1);
    this.#starts = new Int32Array((1 << (2 * this.#sideBits)) + 1);
    this.#ids = new Int32Array(room);
    this.#points = new Float64Array(2 * room);
    this.#cells = new Int32Array(room);
  }
}
