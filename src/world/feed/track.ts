import { Column as History, nextDifference } from "../../codec/column.ts";
import { Grains, Grid } from "../../codec/grains.ts";
import { kindOf } from "../memory/cells.ts";
import type { Column } from "../memory/layout.ts";
import type { FieldArray } from "../schema/schema.ts";
import type { FeedTable } from "./feed-table.ts";

const PLAIN_GRAINS = new Grains();

/** One column of a table, and what is remembered of it: a cell for each element of each of the table's rows. */
export class Track {
  readonly table: FeedTable;
  readonly column: Column;
  readonly kind: number;
  /** What its values are rounded to, under `precision`. */
  readonly grid: Grid | undefined;
  readonly grains: Grains;
  /** The bits that are sent, of a column of masks; else -1. */
  sentBits = -1;
  /** The column's first rows, if the table's rows are just those: they can then be copied in bulk. */
  prefix: FieldArray | undefined;
  /** Absent while it is shelved. */
  #history: History | undefined = new History();
  /** The values, and then the position, earlier value and width of each cell that is not at rest. */
  #shelf: Float32Array | undefined;
  #shelvedCount = 0;
  #isQuiet = false;

  constructor(table: FeedTable, column: Column, step: number | undefined) {
    this.table = table;
    this.column = column;
    this.kind = kindOf(column.field.type);
    this.grid = step === undefined ? undefined : new Grid(step);
    this.grains = step === undefined ? PLAIN_GRAINS : new Grains([step]);
  }

  get count(): number {
    return this.#history === undefined ? this.#shelvedCount : this.#history.count;
  }

  /** Takes it off the shelf, if it is there. */
  get history(): History {
    this.#isQuiet = false;
    return this.#history ?? this.#unshelve();
  }

  set history(history: History) {
    this.#history = history;
    this.#shelf = undefined;
  }

  /** Whether its values are these. */
  holds(cells: Float64Array): boolean {
    const { count } = this;
    if (this.#history !== undefined) return nextDifference(this.#history.last, cells, 0, count) === count;
    const shelf = this.#shelf as Float32Array;
    let at = 0;
    while (at < count && Object.is(shelf[at], cells[at])) at++;
    return at === count;
  }

  /**
   * Most columns seldom change. A history that has not been needed since the last call is packed into a quarter
   * of the room, if float32s hold it exactly. The other end cannot tell.
   */
  shelveIfQuiet(): void {
    const wasQuiet = this.#isQuiet;
    this.#isQuiet = true;
    if (!wasQuiet || this.#history === undefined) return;
    const { last, before, widths, count } = this.#history;
    const motion: number[] = [];
    for (let cell = 0; cell < count; cell++) {
      if (!isFloat32(last[cell]) || !isFloat32(before[cell]) || !isFloat32(cell)) return;
      if (widths[cell] !== 0 || !Object.is(last[cell], before[cell]))
        motion.push(cell, before[cell], widths[cell]);
    }
    this.#shelf = new Float32Array(count + motion.length);
    this.#shelf.set(last.subarray(0, count));
    this.#shelf.set(motion, count);
    this.#shelvedCount = count;
    this.#history = undefined;
  }

  #unshelve(): History {
    const shelf = this.#shelf as Float32Array;
    const history = new History(shelf.subarray(0, this.#shelvedCount));
    for (let at = history.count; at < shelf.length; at += 3) {
      history.before[shelf[at]] = shelf[at + 1];
      history.widths[shelf[at]] = shelf[at + 2];
    }
    this.history = history;
    return history;
  }
}

function isFloat32(value: number): boolean {
  return Math.fround(value) === value;
}
