import { Column as Baseline } from "../../../core/codec/column.ts";
import { Grid, Quantizer } from "../../../core/codec/quantizer.ts";
import { kindOf } from "../memory/cells.ts";
import type { Column } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import type { FieldArray } from "../schema/schema.ts";
import type { FeedTable } from "./feed-table.ts";
import { PackedBaseline } from "./packed-baseline.ts";

const EXACT = new Quantizer();

/** One column of a table, and what is remembered of it: a cell for each element of each of the table's rows. */
export class FeedColumn {
  readonly table: FeedTable;
  readonly column: Column;
  readonly kind: number;
  /** What its values are rounded to, under `precision`. */
  readonly grid: Grid | undefined;
  readonly quantizer: Quantizer;
  /** The bits that are sent, of a column of masks; else -1. */
  sentBits = -1;
  /** A view of the column's first rows, kept while they are the table's rows and the column is in use. */
  prefix: FieldArray | undefined;
  /** Whether nothing of it has been written since `packIfQuiet`. */
  isQuiet = false;
  #past: Baseline | PackedBaseline = new Baseline();

  constructor(table: FeedTable, column: Column, step: number | undefined) {
    this.table = table;
    this.column = column;
    this.kind = kindOf(column.field.type);
    this.grid = step === undefined ? undefined : new Grid(step);
    this.quantizer = step === undefined ? EXACT : new Quantizer([step]);
  }

  /** Unpacks it, if it is packed. */
  get baseline(): Baseline {
    if (this.#past instanceof PackedBaseline) {
      this.#past = this.#past.unpack();
      this.isQuiet = false;
    }
    return this.#past;
  }

  set baseline(baseline: Baseline) {
    this.#past = baseline;
  }

  /** Whether its baseline is packed, and may stay so. */
  isStillPacked(memory: Memory): boolean {
    return this.#past instanceof PackedBaseline && this.#past.isAsIn(memory, this.table.rows);
  }

  /** Most columns seldom change. One that has not since the last call is packed. The other end cannot tell. */
  packIfQuiet(): void {
    // Rounded values are not those in memory, and may not fit its type.
    if (this.isQuiet && this.grid === undefined && this.#past instanceof Baseline) {
      this.#past = new PackedBaseline(this.column, this.#past);
      this.prefix = undefined;
    }
    this.isQuiet = true;
  }
}
