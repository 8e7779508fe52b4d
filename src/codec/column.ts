/** In place of a residual's width: the number is what it was. */
export const HELD = -1;
/** In place of a residual's width: the number follows in full. */
export const LITERAL = -2;
/** The Exp-Golomb order of an update's first run. */
export const FIRST_RUN_ORDER = 2;
/** What a 32-bit word counts for as the upper half of 64 bits. */
export const WORD = 0x1_0000_0000;
/** Longer spans are faster to copy in bulk. */
const MAX_LOOPED_CELLS = 64;

/** Predicts that the last step repeats. Written so that a resting -0 or infinity predicts itself. */
export function predict(last: number, before: number): number {
  const predicted = last - (before - last);
  return Number.isNaN(predicted) ? last : predicted;
}

/** Moves the order of the code for runs halfway to what would have suited this run. */
export function nextRunOrder(order: number, run: number): number {
  return (order + 33 - Math.clz32(run)) >> 1;
}

/** The width to expect of a cell's next residual. Widths of noise often dip by chance, so a dip is ignored. */
export function nextGuess(guess: number, width: number): number {
  if (width <= 0) return 0;
  const dip = (guess - width) | 0;
  // All ones for a dip of 0 to 2 bits: which it is cannot be foreseen, so a mask is faster than a branch.
  return (width + (dip & ~(dip >> 31) & ((dip - 3) >> 31))) | 0;
}

/** A new order for the cells of a `Column`, listed from the first. Cells that it does not keep are dropped. */
export class Arrangement {
  /** Pairs of a count and where those cells were; -1 for cells that take their values from `added`. */
  readonly spans: number[] = [];
  readonly added: number[] = [];
  count = 0;

  /** Next come `count` cells that began at index `from`, with their pasts. */
  keep(from: number, count: number): void {
    if (count === 0) return;
    const { spans } = this;
    const at = spans.length - 2;
    const continues = at >= 0 && from === (spans[at + 1] < 0 ? -1 : spans[at + 1] + spans[at]);
    if (continues) spans[at] += count;
    else spans.push(count, from);
    this.count += count;
  }

  /** Next comes a new cell, at rest. */
  add(value: number): void {
    this.added.push(value);
    this.keep(-1, 1);
  }
}

/**
 * What both ends of a stream remember of a run of numbers, which may come from any typed array.
 * `encodeColumn` and `decodeColumn` move it on alike. Two that are given the same values soon agree.
 */
export class Column {
  /** Each cell's value. Only the first `count` mean anything, and the array is replaced by each update. */
  last: Float64Array;
  /** Each cell's value one update earlier. */
  before: Float64Array;
  /** The guess at the width, in bits, of each cell's next residual. 0 for a cell at rest. */
  widths: Uint8Array;
  count: number;

  /** Cells at rest at these values. */
  constructor(values: ArrayLike<number> = []) {
    this.last = new Float64Array(values);
    this.before = this.last.slice();
    this.widths = new Uint8Array(values.length);
    this.count = values.length;
  }

  /** Swaps `last` and `before`. An update is written over `before`, and then turned to the front. */
  turn(): void {
    const { last } = this;
    this.last = this.before;
    this.before = last;
  }

  /** Inserts, removes and reorders cells. */
  rearrange({ spans, added, count }: Arrangement): void {
    const oldCount = this.count;
    this.count = count;
    const stillCount = spans[1] === 0 ? spans[0] : 0;
    if (stillCount === count) return;
    const oldLast = this.last.slice(stillCount, oldCount);
    const oldBefore = this.before.slice(stillCount, oldCount);
    const oldWidths = this.widths.slice(stillCount, oldCount);
    this.last = resized(this.last, count);
    this.before = resized(this.before, count);
    this.widths = resized(this.widths, count);
    const { last, before, widths } = this;
    let cell = stillCount;
    let addedCount = 0;
    for (let at = stillCount > 0 ? 2 : 0; at < spans.length; at += 2) {
      const end = cell + spans[at];
      if (spans[at + 1] < 0) {
        for (; cell < end; cell++) {
          last[cell] = before[cell] = added[addedCount++];
          widths[cell] = 0;
        }
      }
      let from = spans[at + 1] - stillCount;
      if (from + stillCount === cell) {
        cell = end;
      } else if (end - cell > MAX_LOOPED_CELLS) {
        last.set(oldLast.subarray(from, from + end - cell), cell);
        before.set(oldBefore.subarray(from, from + end - cell), cell);
        widths.set(oldWidths.subarray(from, from + end - cell), cell);
        cell = end;
      }
      for (; cell < end; cell++, from++) {
        last[cell] = oldLast[from];
        before[cell] = oldBefore[from];
        widths[cell] = oldWidths[from];
      }
    }
  }
}

/** The array itself if it suits `count` cells; otherwise a copy that does, with room to grow if it has changed before. */
export function resized<Cells extends Float64Array | Uint8Array>(cells: Cells, count: number): Cells {
  if (count <= cells.length && cells.length <= count * 4 + 64) return cells;
  const copy = new (cells.constructor as new (length: number) => Cells)(
    cells.length === 0 ? count : count + (count >> 3),
  );
  copy.set(cells.subarray(0, count));
  return copy;
}
