import { Arrangement } from "../../../core/codec/column.ts";
import { areColumnsEqual, copyColumn } from "../../../core/codec/column-encoder.ts";
import { bringToRest } from "../../../core/codec/column-rest.ts";
import { countBelow } from "../../../core/math/id-sets.ts";
import { kindOf, readCell, writeCell } from "../memory/cells.ts";
import type { Column } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import type { FieldArray } from "../schema/schema.ts";
import { FeedColumn } from "./feed-column.ts";
import type { FeedFormat } from "./feed-format.ts";
import { areFirstRows, areRowsEqual, eitherRows, NO_ROWS } from "./row-lists.ts";

const FLOAT32 = kindOf("float32");
const INT32 = kindOf("int32");
const UINT8 = kindOf("uint8");

/**
 * Columns of which the same rows are sent, such as a component's fields for the entities that have it,
 * and what both ends of a feed remember of them. Rows outside the set cost no time, bytes or memory.
 */
export class FeedTable {
  readonly columns: readonly Column[];
  readonly feedColumns: readonly FeedColumn[];
  /** The rows in the set, ascending. The list is replaced, and never changed. */
  rows = NO_ROWS;
  readonly #memory: Memory;
  /** Positions in `rows` of those that have entered since `settle`. */
  readonly #entered: number[] = [];

  constructor(memory: Memory, columns: readonly Column[], steps: FeedFormat["steps"]) {
    this.#memory = memory;
    this.columns = columns;
    this.feedColumns = columns.map((column) => new FeedColumn(this, column, steps[column.path]));
  }

  /**
   * Adds those of some ascending rows that the set lacks, and drops the others. `superset`, if
   * given, holds all the rows that it then has, and is shared if it holds no more. `onLeave` is told each row
   * that goes, and its position, while its cells are still there.
   */
  flip(
    flips: readonly number[],
    superset?: readonly number[],
    onLeave?: (row: number, at: number) => void,
  ): void {
    const old = this.rows;
    const moves = new Arrangement();
    let oldAt = 0;
    for (const row of flips) {
      const at = oldAt === old.length || old[oldAt] >= row ? oldAt : countBelow(old, row);
      moves.keep(oldAt, at - oldAt);
      oldAt = at;
      if (at < old.length && old[at] === row) {
        onLeave?.(row, at);
        oldAt++;
      } else {
        this.#entered.push(moves.count);
        // New cells are zero, as new rows are in memory.
        moves.add(0);
      }
    }
    moves.keep(oldAt, old.length - oldAt);
    this.rows = superset?.length === moves.count ? superset : eitherRows(old, flips);
    for (const feedColumn of this.feedColumns) {
      const { baseline, column } = feedColumn;
      baseline.rearrange(column.width === 1 ? moves : cellMoves(moves, column.width));
      feedColumn.prefix = undefined;
    }
  }

  /** Copies what is sent of a column's values in the set's rows out of memory. */
  gather(feedColumn: FeedColumn, cells: Float64Array): void {
    const { grid, sentBits, kind, column } = feedColumn;
    const { count } = feedColumn.baseline;
    const [memory, rows] = [this.#memory, this.rows];
    const prefix = this.#prefixOf(feedColumn);
    if (prefix !== undefined) cells.set(prefix);
    else if (column.width > 1) this.#copyRows(feedColumn, cells, false);
    else if (kind === FLOAT32) gatherFloats(memory.floats, column.byteOffset >> 2, rows, cells);
    else if (kind === INT32) gatherWords(memory.words, column.byteOffset >> 2, rows, cells);
    else if (kind === UINT8) gatherBytes(memory.bytes, column.byteOffset, rows, cells);
    else this.#copyRows(feedColumn, cells, false);
    if (grid !== undefined) for (let cell = 0; cell < count; cell++) cells[cell] = grid.round(cells[cell]);
    if (sentBits !== -1) for (let cell = 0; cell < count; cell++) cells[cell] &= sentBits;
  }

  /** Copies a column's latest values into memory. */
  scatter(feedColumn: FeedColumn): void {
    const { last, count } = feedColumn.baseline;
    const prefix = this.#prefixOf(feedColumn);
    if (prefix === undefined) this.#copyRows(feedColumn, last, true);
    else prefix.set(last.subarray(0, count));
  }

  /** Says that a row of the set now belongs to another entity. */
  renew(row: number): void {
    if (this.feedColumns.length > 0) this.#entered.push(countBelow(this.rows, row));
  }

  /** Ends an update: the jump to a new entity's first values is no step to repeat. */
  settle(): void {
    if (this.#entered.length === 0) return;
    for (const { baseline, column } of this.feedColumns) {
      for (const at of this.#entered) bringToRest(baseline, at * column.width, (at + 1) * column.width);
    }
    this.#entered.length = 0;
  }

  /** Takes on all that a table of the same columns remembers, between updates. */
  copyFrom(source: FeedTable): void {
    this.rows = source.rows;
    for (const [at, { baseline }] of source.feedColumns.entries())
      this.feedColumns[at].baseline = copyColumn(baseline);
  }

  /** Whether a table of the same columns remembers the same. */
  isLevelWith(other: FeedTable): boolean {
    return (
      areRowsEqual(this.rows, other.rows) &&
      this.feedColumns.every(({ baseline }, at) => areColumnsEqual(baseline, other.feedColumns[at].baseline))
    );
  }

  /** If the set is just a column's first rows, they can be copied in bulk. */
  #prefixOf(feedColumn: FeedColumn): FieldArray | undefined {
    const { rows } = this;
    if (feedColumn.prefix === undefined && areFirstRows(rows))
      feedColumn.prefix = this.#memory.view(feedColumn.column, rows.length);
    return feedColumn.prefix;
  }

  #copyRows({ column, kind }: FeedColumn, cells: Float64Array, intoMemory: boolean): void {
    const { rows } = this;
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

/** A function for each of the commonest types, as one that sees a single kind of array is twice as fast. */
function gatherFloats(from: Float32Array, first: number, rows: readonly number[], cells: Float64Array): void {
  for (let at = 0; at < rows.length; at++) cells[at] = from[(first + rows[at]) | 0];
}

function gatherWords(from: Int32Array, first: number, rows: readonly number[], cells: Float64Array): void {
  for (let at = 0; at < rows.length; at++) cells[at] = from[(first + rows[at]) | 0];
}

function gatherBytes(from: Uint8Array, first: number, rows: readonly number[], cells: Float64Array): void {
  for (let at = 0; at < rows.length; at++) cells[at] = from[(first + rows[at]) | 0];
}

/** The moves of rows as moves of their cells. */
function cellMoves({ spans }: Arrangement, width: number): Arrangement {
  const moves = new Arrangement();
  for (let at = 0; at < spans.length; at += 2) {
    const [count, from] = [spans[at] * width, spans[at + 1]];
    if (from >= 0) moves.keep(from * width, count);
    else for (let cell = 0; cell < count; cell++) moves.add(0);
  }
  return moves;
}
