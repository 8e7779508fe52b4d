import { Column as History } from "../../codec/column.ts";
import { Grains, Grid } from "../../codec/grains.ts";
import { kindOf } from "../memory/cells.ts";
import type { Column } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import type { FieldArray } from "../schema/schema.ts";
import type { FeedTable } from "./feed-table.ts";
import { Shelf } from "./shelf.ts";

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
  /** A view of the column's first rows, kept while they are the table's rows and the track is in use. */
  prefix: FieldArray | undefined;
  /** Whether nothing of it has been written since `shelveIfQuiet`. */
  isQuiet = false;
  #past: History | Shelf = new History();

  constructor(table: FeedTable, column: Column, step: number | undefined) {
    this.table = table;
    this.column = column;
    this.kind = kindOf(column.field.type);
    this.grid = step === undefined ? undefined : new Grid(step);
    this.grains = step === undefined ? PLAIN_GRAINS : new Grains([step]);
  }

  /** Takes it off the shelf, if it is there. */
  get history(): History {
    if (this.#past instanceof Shelf) {
      this.#past = this.#past.unpack();
      this.isQuiet = false;
    }
    return this.#past;
  }

  set history(history: History) {
    this.#past = history;
  }

  /** Whether it is on the shelf, and may stay there. */
  isStillShelved(memory: Memory): boolean {
    return this.#past instanceof Shelf && this.#past.isAsIn(memory, this.table.rows);
  }

  /** Most columns seldom change. One that has not since the last call goes on a shelf. The other end cannot tell. */
  shelveIfQuiet(): void {
    // Rounded values are not those in memory, and may not fit its type.
    if (this.isQuiet && this.grid === undefined && this.#past instanceof History) {
      this.#past = new Shelf(this.column, this.#past);
      this.prefix = undefined;
    }
    this.isQuiet = true;
  }
}
