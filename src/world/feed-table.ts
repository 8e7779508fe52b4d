import { Arrangement, Column as History } from "../codec/column.ts";
import { kindOf, readCell, writeCell } from "./cells.ts";
import { countBelow, countBits, listBits, lowestBit } from "./id-sets.ts";
import type { Column } from "./layout.ts";
import type { Memory } from "./memory.ts";
import type { FieldArray } from "./schema.ts";

/** The bits of a set of rows, 32 at a time. */
export type RowBits = (word: number) => number;

/** One column of a table. */
export interface Track {
  readonly table: FeedTable;
  readonly column: Column;
  readonly kind: number;
  /** The column's first rows, if the table's rows are just those: they can then be copied in bulk. */
  prefix: FieldArray | undefined;
  /** A cell for each element of each of the table's rows. */
  readonly history: History;
}

/**
 * Columns of which the same rows are sent, such as a component's fields for the entities that have it,
 * and what both ends of a feed remember of them. Rows outside the set cost no time, bytes or memory.
 */
export class FeedTable {
  readonly tracks: readonly Track[];
  readonly #memory: Memory;
  readonly #bits: number[] = [];
  /** The rows in the set, ascending. */
  readonly #rows: number[] = [];
  /** Positions in `#rows` of those that have entered since `settle`. */
  readonly #entered: number[] = [];

  constructor(memory: Memory, columns: readonly Column[]) {
    this.#memory = memory;
    this.tracks = columns.map((column) => ({
      table: this,
      column,
      kind: kindOf(column.field.type),
      prefix: undefined,
      history: new History(),
    }));
  }

  /** Changes the set of rows to those in the first `words` of `bitsAt`. Returns the rows that left it. */
  setRows(words: number, bitsAt: RowBits): number[] {
    const left: number[] = [];
    if (this.tracks.length === 0) return left;
    const bits = this.#bits;
    const moves = new Arrangement();
    let firstChanged = -1;
    while (bits.length < words) bits.push(0);
    for (let word = 0, oldAt = 0; word < bits.length; word++) {
      const before = bits[word];
      const now = word < words ? bitsAt(word) : 0;
      let unmoved = before;
      for (let changed = now ^ before; changed !== 0; changed &= changed - 1) {
        const bit = changed & -changed;
        const kept = countBits(unmoved & ((bit - 1) | 0));
        moves.keep(oldAt, kept);
        oldAt += kept;
        unmoved &= -bit << 1;
        if ((now & bit) === 0) {
          left.push((word << 5) + lowestBit(bit));
          oldAt++;
        } else {
          this.#entered.push(moves.count);
          moves.keep(-1, 1);
        }
        if (firstChanged < 0) firstChanged = word;
      }
      if (unmoved !== 0) moves.keep(oldAt, countBits(unmoved));
      oldAt += countBits(unmoved);
      bits[word] = now;
    }
    if (firstChanged < 0) return left;
    const rows = this.#rows;
    listBits(bits, firstChanged, bits.length - 1, rows, countBelow(rows, firstChanged << 5));
    rows.length = moves.count;
    const isPrefix = rows.at(-1) === rows.length - 1;
    for (const track of this.tracks) {
      track.history.rearrange(cellMoves(moves, track.column.width));
      track.prefix = isPrefix ? this.#memory.view(track.column, rows.length) : undefined;
    }
    return left;
  }

  /** Copies a column's values in the set's rows out of memory. */
  gather(track: Track, cells: Float64Array): void {
    if (track.prefix === undefined) this.#copyRows(track, cells, false);
    else cells.set(track.prefix);
  }

  /** Copies a column's latest values into memory. */
  scatter(track: Track): void {
    const { last, count } = track.history;
    if (track.prefix === undefined) this.#copyRows(track, last, true);
    else track.prefix.set(last.subarray(0, count));
  }

  /** Says that a row, if it is in the set, now belongs to another entity. */
  renew(row: number): void {
    if ((this.#bits[row >> 5] & (1 << row)) !== 0) this.#entered.push(countBelow(this.#rows, row));
  }

  /** Ends an update: the jump to a new entity's first values is no step to repeat. */
  settle(): void {
    if (this.#entered.length === 0) return;
    for (const { history, column } of this.tracks) {
      for (const at of this.#entered) bringToRest(history, at * column.width, (at + 1) * column.width);
    }
    this.#entered.length = 0;
  }

  #copyRows({ column, kind }: Track, cells: Float64Array, intoMemory: boolean): void {
    const rows = this.#rows;
    const { data } = this.#memory;
    const { byteOffset, rowBytes, width } = column;
    const size = (rowBytes / width) | 0;
    for (let at = 0, cell = 0; at < rows.length; at++) {
      const start = byteOffset + rows[at] * rowBytes;
      for (let offset = start; offset < start + rowBytes; offset += size, cell++) {
        if (intoMemory) writeCell(data, kind, offset, cells[cell]);
        else cells[cell] = readCell(data, kind, offset);
      }
    }
  }
}

/** Makes some cells predict that they stay as they are. */
function bringToRest({ last, before, widths }: History, start: number, end: number): void {
  for (let cell = start; cell < end; cell++) {
    before[cell] = last[cell];
    widths[cell] = 0;
  }
}

/** The moves of rows as moves of their cells. New cells are zero, as new rows are in memory. */
function cellMoves({ spans }: Arrangement, width: number): Arrangement {
  const moves = new Arrangement();
  for (let at = 0; at < spans.length; at += 2) {
    const [count, from] = [spans[at] * width, spans[at + 1]];
    if (from >= 0) moves.keep(from * width, count);
    else for (let cell = 0; cell < count; cell++) moves.add(0);
  }
  return moves;
}
