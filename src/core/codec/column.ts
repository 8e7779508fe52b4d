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
const MAX_SLID_CELLS = 32;
/** Even an empty typed array takes 200 bytes. */
const NO_NUMBERS = new Float64Array(0);
const NO_WIDTHS = new Uint8Array(0);

/** Predicts that the last step repeats. Written so that a resting -0 or infinity predicts itself. */
export function predict(last: number, before: number): number {
  const predicted = last - (before - last);
  return Number.isNaN(predicted) ? last : predicted;
}

/** Moves the order of the code for runs halfway to what would have suited this run. */
export function nextRunOrder(order: number, run: number): number {
  return (order + 33 - Math.clz32(run)) >> 1;
}

/** The width to expect of a cell's next residual. Widths of noise often dip by chance, so a dip of under `dipLimit` is ignored. */
export function nextGuess(guess: number, width: number, dipLimit: number): number {
  if (width <= 0) return 0;
  const dip = (guess - width) | 0;
  // All ones for such a dip: which it is cannot be foreseen, so a mask is faster than a branch.
  return (width + (dip & ~(dip >> 31) & ((dip - dipLimit) >> 31))) | 0;
}

/** A new order for the cells of a `Column`, listed from the first. Cells that it does not keep are dropped. */
export class Arrangement {
  /** Pairs of a count and where those cells were; -1 for cells that take their values from `added`. */
  readonly spans: number[] = [];
  readonly added: number[] = [];
  count = 0;
  /** Whether the cells that are kept are in their old order. */
  isInOrder = true;
  #keptEnd = 0;

  /** Next come `count` cells that began at index `from`, with their pasts. */
  keep(from: number, count: number): void {
    if (count === 0) return;
    const { spans } = this;
    const at = spans.length - 2;
    const continues = at >= 0 && from === (spans[at + 1] < 0 ? -1 : spans[at + 1] + spans[at]);
    if (continues) spans[at] += count;
    else spans.push(count, from);
    this.count += count;
    if (from < 0) return;
    if (from < this.#keptEnd) this.isInOrder = false;
    this.#keptEnd = from + count;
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
  /** For `nextGuess`. With 0, all that is remembered of a cell follows from its last three values. */
  dipLimit = 3;

  /** Cells at rest at these values. */
  constructor(values: ArrayLike<number> = []) {
    const isEmpty = values.length === 0;
    this.last = isEmpty ? NO_NUMBERS : new Float64Array(values);
    this.before = isEmpty ? NO_NUMBERS : this.last.slice();
    this.widths = isEmpty ? NO_WIDTHS : new Uint8Array(values.length);
    this.count = values.length;
  }

  /** Swaps `last` and `before`. An update is written over `before`, and then turned to the front. */
  turn(): void {
    const { last } = this;
    this.last = this.before;
    this.before = last;
  }

  /** Inserts, removes and reorders cells. */
  rearrange({ spans, added, count, isInOrder }: Arrangement): void {
    const stillCount = spans[1] === 0 ? spans[0] : 0;
    const oldCount = this.count;
    this.count = count;
    if (stillCount === count) return;
    if (count > oldCount) this.#resize(count);
    if (isInOrder) this.#slide(spans, count);
    else this.#shuffle(spans, stillCount, oldCount);
    if (count < oldCount) this.#resize(count);
    const { last, before, widths } = this;
    for (let at = 0, cell = 0, addedCount = 0; addedCount < added.length; cell += spans[at], at += 2) {
      if (spans[at + 1] >= 0) continue;
      for (let next = cell; next < cell + spans[at]; next++) {
        last[next] = before[next] = added[addedCount++];
        widths[next] = 0;
      }
    }
  }

  /** Spans that keep their order need no copy: those that go down move first to last, and the others last to first. */
  #slide(spans: readonly number[], count: number): void {
    for (let at = 0, to = 0; at < spans.length; to += spans[at], at += 2)
      if (spans[at + 1] > to) this.#move(spans[at + 1], to, spans[at]);
    for (let at = spans.length - 2, to = count; at >= 0; at -= 2) {
      to -= spans[at];
      if (spans[at + 1] >= 0 && spans[at + 1] < to) this.#move(spans[at + 1], to, spans[at]);
    }
  }

  #move(from: number, to: number, count: number): void {
    const { last, before, widths } = this;
    if (count > MAX_SLID_CELLS) {
      last.copyWithin(to, from, from + count);
      before.copyWithin(to, from, from + count);
      widths.copyWithin(to, from, from + count);
      return;
    }
    const step = to < from ? 1 : -1;
    for (let cell = to < from ? 0 : count - 1; cell >= 0 && cell < count; cell += step) {
      last[to + cell] = last[from + cell];
      before[to + cell] = before[from + cell];
      widths[to + cell] = widths[from + cell];
    }
  }

  #shuffle(spans: readonly number[], stillCount: number, oldCount: number): void {
    const { last, before, widths } = this;
    const oldLast = last.slice(stillCount, oldCount);
    const oldBefore = before.slice(stillCount, oldCount);
    const oldWidths = widths.slice(stillCount, oldCount);
    for (let at = 0, to = 0; at < spans.length; to += spans[at], at += 2) {
      if (spans[at + 1] < 0 || spans[at + 1] === to) continue;
      const count = spans[at];
      const from = spans[at + 1] - stillCount;
      if (count > MAX_LOOPED_CELLS) {
        last.set(oldLast.subarray(from, from + count), to);
        before.set(oldBefore.subarray(from, from + count), to);
        widths.set(oldWidths.subarray(from, from + count), to);
        continue;
      }
      for (let cell = 0; cell < count; cell++) {
        last[to + cell] = oldLast[from + cell];
        before[to + cell] = oldBefore[from + cell];
        widths[to + cell] = oldWidths[from + cell];
      }
    }
  }

  #resize(count: number): void {
    this.last = resized(this.last, count);
    this.before = resized(this.before, count);
    this.widths = resized(this.widths, count);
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
