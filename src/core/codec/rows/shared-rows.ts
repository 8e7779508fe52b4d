import type { BitWriter } from "../bit-writer.ts";
import { type Arrangement, Column, FIRST_RUN_ORDER, nextRunOrder, resized } from "../column.ts";
import { encodeSegments } from "../column-encoder.ts";
import { bringToRest } from "../column-rest.ts";
import type { Quantizer } from "../quantizer.ts";
import { HEADER, Segments } from "./segments.ts";

// A row's record. What `splice` needs comes first.
const START = 0;
const END = 1;
const SEGMENT = 2;
const TWIN = 3;
const SOURCE = 4;
const FAMILY = 5;
const SIBLING = 6;
const CARRIED = 7;
const STRIDE = 8;
/** A row is compared with no more than this many others, in case each viewer has its own version. */
const MOST_SIBLINGS = 8;
const header = HEADER;

/** Cells that forget all but their last three values, so that readers who came at different times soon agree. */
export function sharedColumn(count: number): Column {
  const column = new Column(new Float64Array(count));
  column.dipLimit = 0;
  return column;
}

/** Some rows, in the order in which one viewer is sent them. */
export class RowList {
  rows = new Int32Array(0);
  length = 0;

  /** Makes room for more, and returns the array. */
  reserve(count: number): Int32Array {
    if (this.length + count > this.rows.length) {
      const grown = new Int32Array(2 * (this.length + count));
      grown.set(this.rows);
      this.rows = grown;
    }
    return this.rows;
  }
}

/**
 * Encodes each change to a row of numbers once, for all the viewers who are sent it. A row here is what a reader
 * remembers of one thing: its cells, with their pasts. Each update makes new rows from those of the update before,
 * and viewers who remember the same share one. So it is only a cache: a viewer's bits are those that `encodeColumn`
 * would write for its cells alone.
 */
export class SharedRows {
  /** The new numbers of this update's rows. */
  values: Float64Array = new Float64Array(0);
  /** The rows of the update before. */
  old = sharedColumn(0);
  count = 0;
  #cells = sharedColumn(0);
  #records = new Int32Array(0);
  #oldRecords = new Int32Array(0);
  /** The latest row of each family, by a hash. */
  #youngest = new Int32Array(0);
  readonly #segments = new Segments();

  /** Begins an update. The rows of the last become the old ones. */
  turn(): void {
    [this.old, this.#cells] = [this.#cells, this.old];
    [this.#oldRecords, this.#records] = [this.#records, this.#oldRecords];
    this.clear();
  }

  /** Drops the rows of this update. */
  clear(): void {
    this.count = this.#cells.count = 0;
  }

  /** Where the next row's numbers go in `values`, which then has room for them. */
  reserve(cellCount: number): number {
    const cells = this.#cells;
    const end = cells.count + 1 + cellCount;
    if (end > cells.last.length) {
      cells.last = resized(cells.last, 2 * end);
      cells.before = resized(cells.before, 2 * end);
      cells.widths = resized(cells.widths, 2 * end);
    }
    if (end > this.values.length) this.values = resized(this.values, 2 * end);
    return cells.count + 1;
  }

  /** Where an old row's cells start in `old`. */
  oldStart(source: number): number {
    return this.#oldRecords[source * STRIDE + START];
  }

  /** Whether a row of this update has the numbers that were just put in `values`. */
  hasReserved(row: number): boolean {
    const { values } = this;
    const start = this.#records[row * STRIDE + START];
    const shift = this.#cells.count + 1 - start;
    for (let cell = start, end = this.#records[row * STRIDE + END]; cell < end; cell++)
      if (values[cell] !== values[cell + shift]) return false;
    return true;
  }

  /** Makes a row of the numbers just put in `values`, at rest. Rows of one `family`, a hash, may come to be shared. */
  enter(cellCount: number, family: number): number {
    const start = this.#cells.count + 1;
    this.#rest(this.values, start, start, cellCount);
    return this.#add(cellCount, -1, family);
  }

  /** Makes a row of the numbers just put in `values`, which follows an old one. `moves` is of cells in `old`. */
  follow(source: number, moves?: Arrangement): number {
    const at = source * STRIDE;
    const from = this.#oldRecords[at + START];
    const cellCount = moves === undefined ? this.#oldRecords[at + END] - from : moves.count;
    if (moves === undefined) this.#inherit(from, this.#cells.count + 1, cellCount);
    else this.#rearrange(moves);
    return this.#add(cellCount, source, this.#oldRecords[at + FAMILY]);
  }

  /** Encodes all the rows, and finds those that have come to be equal. `areAlike` compares all but their cells. */
  encode(quantizer: Quantizer, hasNegativeZeros: boolean, areAlike: (a: number, b: number) => boolean): void {
    const segments = this.#segments;
    segments.clear();
    segments.close(encodeSegments(segments, this.#cells, this.values, quantizer, hasNegativeZeros));
    const { words } = segments;
    const records = this.#records;
    if (this.#youngest.length < 2 * this.count)
      this.#youngest = new Int32Array(4 << (31 - Math.clz32(this.count)));
    const youngest = this.#youngest.fill(-1);
    const shift = Math.clz32(youngest.length) + 1;
    for (let row = 0, segment = 0; row < this.count; row++) {
      const at = row * STRIDE;
      while (words[segment] < records[at + START]) segment += header + ((words[segment + 2] + 31) >> 5);
      records[at + SEGMENT] = segment;
      const slot = Math.imul(records[at + FAMILY], 0x9e3779b1) >>> shift;
      let twin = youngest[slot];
      for (let left = MOST_SIBLINGS; twin >= 0 && !(this.#areEqual(row, twin) && areAlike(row, twin)); )
        twin = --left > 0 ? records[twin * STRIDE + SIBLING] : -1;
      records[at + TWIN] = twin < 0 ? row : twin;
      if (twin >= 0) continue;
      records[at + SIBLING] = youngest[slot];
      youngest[slot] = row;
    }
  }

  /** Whether none of the numbers in some encoded rows has changed. */
  areStill({ rows, length }: RowList): boolean {
    const { last, before } = this.#cells;
    const records = this.#records;
    for (let index = 0; index < length; index++) {
      const at = rows[index] * STRIDE;
      for (let cell = records[at + START]; cell < records[at + END]; cell++)
        if (!Object.is(last[cell], before[cell])) return false;
    }
    return true;
  }

  /** Writes the numbers of some encoded rows. Each row in the list gives way to the one that its reader then holds. */
  splice(writer: BitWriter, { rows, length }: RowList): void {
    const records = this.#records;
    const { words } = this.#segments;
    let run = 0;
    let lastRun = 1;
    let order = FIRST_RUN_ORDER;
    for (let index = 0; index < length; index++) {
      const at = (rows[index] * STRIDE) | 0;
      const end = records[(at + END) | 0];
      let cell = records[(at + START) | 0];
      rows[index] = records[(at + TWIN) | 0];
      for (let segment = records[(at + SEGMENT) | 0]; words[segment] < end; ) {
        run = (run + words[segment] - cell) | 0;
        let flagBits = run === 0 ? 1 : 2;
        if (run !== 0 && run !== lastRun) {
          writer.golomb(run, order, 2);
          order = nextRunOrder(order, run);
          lastRun = run;
          flagBits = 0;
        }
        const bitCount = words[(segment + 2) | 0];
        writer.segment(flagBits, words, (segment + header) | 0, bitCount);
        run = 0;
        cell = words[(segment + 1) | 0];
        segment = (segment + header + ((bitCount + 31) >> 5)) | 0;
      }
      run = (run + end - cell) | 0;
    }
    if (run > 0) writer.golomb(0, order, 2);
  }

  /**
   * In place of `splice`, for still rows whose reader is sent nothing: each gives way to one that is as its source was.
   * `onCopy` is told of each row that this makes.
   */
  carry({ rows, length }: RowList, onCopy: (copy: number, row: number) => void): void {
    for (let index = 0; index < length; index++) {
      const row = rows[index];
      const at = row * STRIDE;
      const end = this.#records[at + END];
      if (this.#records[at + CARRIED] < 0) {
        let carried = this.#records[at + TWIN];
        // A row with no miss was at rest already.
        if (this.#segments.words[this.#records[at + SEGMENT]] < end) {
          this.reserve(end - this.#records[at + START]);
          carried = this.follow(this.#records[at + SOURCE]);
          onCopy(carried, row);
        }
        this.#records[at + CARRIED] = carried;
      }
      rows[index] = this.#records[at + CARRIED];
    }
  }

  /** The cells of some rows, end to end, as their reader holds them. */
  gather({ rows, length }: RowList): Column {
    const records = this.#records;
    const { last, before, widths } = this.#cells;
    let count = 0;
    for (const row of rows.subarray(0, length))
      count += records[row * STRIDE + END] - records[row * STRIDE + START];
    const column = sharedColumn(count);
    let to = 0;
    for (const row of rows.subarray(0, length)) {
      for (let cell = records[row * STRIDE + START]; cell < records[row * STRIDE + END]; cell++, to++) {
        column.last[to] = last[cell];
        column.before[to] = before[cell];
        column.widths[to] = widths[cell];
      }
    }
    return column;
  }

  #add(cellCount: number, source: number, family: number): number {
    const cells = this.#cells;
    const spacer = cells.count;
    // A cell at rest before each row, so that no segment spans two.
    this.values[spacer] = cells.last[spacer] = cells.before[spacer] = 0;
    cells.count = spacer + 1 + cellCount;
    const at = this.count * STRIDE;
    if (at === this.#records.length) {
      const grown = new Int32Array(2 * at + STRIDE);
      grown.set(this.#records);
      this.#records = grown;
    }
    const records = this.#records;
    records[at + START] = spacer + 1;
    records[at + END] = cells.count;
    records[at + SOURCE] = source;
    records[at + FAMILY] = family;
    records[at + CARRIED] = -1;
    return this.count++;
  }

  #inherit(from: number, to: number, count: number): void {
    const { last, before, widths } = this.#cells;
    const { last: oldLast, before: oldBefore, widths: oldWidths } = this.old;
    for (let cell = 0; cell < count; cell++) {
      last[to + cell] = oldLast[from + cell];
      before[to + cell] = oldBefore[from + cell];
      widths[to + cell] = oldWidths[from + cell];
    }
  }

  #rearrange({ spans, added }: Arrangement): void {
    for (
      let at = 0, to = this.#cells.count + 1, addedCount = 0;
      at < spans.length;
      to += spans[at], at += 2
    ) {
      if (spans[at + 1] >= 0) this.#inherit(spans[at + 1], to, spans[at]);
      else {
        this.#rest(added, addedCount, to, spans[at]);
        addedCount += spans[at];
      }
    }
  }

  #rest(numbers: ArrayLike<number>, from: number, to: number, count: number): void {
    const cells = this.#cells;
    for (let cell = 0; cell < count; cell++) cells.last[to + cell] = numbers[from + cell];
    bringToRest(cells, to, to + count);
  }

  #areEqual(a: number, b: number): boolean {
    const records = this.#records;
    const start = records[a * STRIDE + START];
    const end = records[a * STRIDE + END];
    const shift = records[b * STRIDE + START] - start;
    if (records[a * STRIDE + FAMILY] !== records[b * STRIDE + FAMILY]) return false;
    if (records[b * STRIDE + END] !== end + shift) return false;
    const { last, before, widths } = this.#cells;
    for (let cell = start; cell < end; cell++) {
      if (widths[cell] !== widths[cell + shift] || !Object.is(last[cell], last[cell + shift])) return false;
      if (!Object.is(before[cell], before[cell + shift])) return false;
    }
    return true;
  }
}
