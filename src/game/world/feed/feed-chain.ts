/*
 * One update of one part of a world, in bits:
 *
 *   list   the sets of rows that changed (the entities, then each group): `writeRows` of those that enter or leave
 *   list   the generations and masks that changed, from which both ends work out each component's rows
 *   list   the other columns that changed
 *
 * A list gives, for each item, how far on it is from the last (golomb, from 1) and then the item; and a 0 to end.
 * A column is what `encodeColumn` writes. A snapshot is an update from nothing, and then `encodeMotion` of each column.
 */
import type { BitReader } from "../../../core/codec/bit-reader.ts";
import type { BitWriter } from "../../../core/codec/bit-writer.ts";
import { malformed } from "../../../core/codec/byte-reader.ts";
import { decodeColumn, decodeMotion } from "../../../core/codec/column-decoder.ts";
import { encodeColumn, encodeMotion } from "../../../core/codec/column-encoder.ts";
import type { SharedChain } from "../../../core/simulation/chain-pool.ts";
import type { Memory } from "../memory/memory.ts";
import { zeroRow } from "../memory/row-writer.ts";
import type { WorldState } from "../state/world-state.ts";
import { EntityTables } from "./entity-tables.ts";
import type { FeedColumn } from "./feed-column.ts";
import type { FeedContext } from "./feed-context.ts";
import type { FeedPart, PartView } from "./feed-format.ts";
import { FeedTable } from "./feed-table.ts";
import { nextDifference } from "./next-difference.ts";
import type { ReplicaEntities } from "./replica-entities.ts";
import { eitherRows, fingerprintOfRows, readRows, writeRows } from "./row-lists.ts";

/** How often a writer looks for columns to pack. */
const UPDATES_PER_SWEEP = 32;
const NO_COLUMNS: readonly FeedColumn[] = [];

/** One end of one run of updates: what has been sent of a part of a state, or what has been received into it. */
export class FeedChain implements SharedChain<FeedChain> {
  readonly part: FeedPart;
  readonly #state: WorldState<unknown>;
  readonly #entities: EntityTables;
  /** The tables whose rows a `PartView` gives. */
  readonly #sets: readonly FeedTable[];
  readonly #valueTables: readonly FeedTable[];
  readonly #valueColumns: readonly FeedColumn[];
  #sentVersion = -1;
  #updatesToSweep = UPDATES_PER_SWEEP;

  constructor(state: WorldState<unknown>, part: FeedPart) {
    const groups = part.groups.map((columns) => new FeedTable(state.memory, columns, part.steps));
    this.#state = state;
    this.part = part;
    this.#entities = new EntityTables(state.memory, part);
    this.#sets = [this.#entities.table, ...groups];
    this.#valueTables = [...this.#entities.components.values(), ...groups];
    this.#valueColumns = this.#valueTables.flatMap((table) => table.feedColumns);
  }

  /** One more than the highest id that it has. */
  get entityEnd(): number {
    return (this.#entities.table.rows.at(-1) ?? -1) + 1;
  }

  /** Writes how a view of the state differs from the last update. Nothing outside the view has any effect. Says if it does. */
  write(writer: BitWriter, view: PartView, context: FeedContext): boolean {
    const { changes, memory } = this.#state;
    const hasFlips = this.#writeSets(writer, view);
    const mayDiffer = hasFlips || changes.version !== this.#sentVersion;
    this.#sentVersion = changes.observe();
    const differs = writeColumns(
      writer,
      mayDiffer ? this.#entities.table.feedColumns : NO_COLUMNS,
      memory,
      context,
    );
    if (hasFlips || differs) this.#entities.followMasks();
    const hasValues = writeColumns(writer, this.#valueColumns, memory, context);
    for (const table of this.#valueTables) table.settle();
    if (--this.#updatesToSweep === 0) this.#sweep();
    return hasFlips || differs || hasValues;
  }

  /** Applies what `write` wrote to the state. */
  read(reader: BitReader, replica: ReplicaEntities): void {
    const { memory } = this.#state;
    const hasFlips = readList(reader, this.#sets, (table) => {
      const flips = readRows(reader, table.columns[0]?.rows ?? 0);
      if (table === this.#entities.table) this.#entities.flip(flips, undefined, replica);
      else table.flip(flips, undefined, (row) => zeroRow(memory, table.columns, row));
    });
    const differs = readList(reader, this.#entities.table.feedColumns, ({ baseline, quantizer }) =>
      decodeColumn(reader, baseline, quantizer),
    );
    if (hasFlips || differs) this.#entities.followMasks(replica);
    readList(reader, this.#valueColumns, (feedColumn) => {
      decodeColumn(reader, feedColumn.baseline, feedColumn.quantizer);
      feedColumn.table.scatter(feedColumn);
    });
    for (const table of this.#valueTables) table.settle();
  }

  /** Writes all that a reader with nothing needs to follow this chain. The state must be as at the last `write`. */
  writeSnapshot(writer: BitWriter, context: FeedContext): void {
    const view = this.#sets.map(({ rows }) => rows);
    new FeedChain(this.#state, this.part).write(writer, view, context);
    for (const { baseline, quantizer } of this.#valueColumns) encodeMotion(writer, baseline, quantizer);
  }

  /** Reads what `writeSnapshot` wrote, into a new chain. */
  readSnapshot(reader: BitReader, replica: ReplicaEntities): void {
    this.read(reader, replica);
    for (const { baseline, quantizer } of this.#valueColumns) decodeMotion(reader, baseline, quantizer);
  }

  fork(): FeedChain {
    const fork = new FeedChain(this.#state, this.part);
    const tables = this.#tables();
    for (const [at, table] of fork.#tables().entries()) table.copyFrom(tables[at]);
    return fork;
  }

  fingerprint(): number {
    return fingerprintOfRows(this.#entities.table.rows);
  }

  isLevelWith(other: FeedChain): boolean {
    const others = other.#tables();
    return this.#tables().every((table, at) => table.isLevelWith(others[at]));
  }

  #sweep(): void {
    this.#updatesToSweep = UPDATES_PER_SWEEP;
    for (const { feedColumns } of this.#tables()) for (const column of feedColumns) column.packIfQuiet();
  }

  #tables(): FeedTable[] {
    return [this.#entities.table, ...this.#valueTables];
  }

  /** Returns whether it wrote any. */
  #writeSets(writer: BitWriter, view: PartView): boolean {
    let previous = -1;
    for (let at = 0; at < view.length; at++) {
      const table = this.#sets[at];
      if (table.rows === view[at] || table.feedColumns.length === 0) continue;
      const flips = eitherRows(table.rows, view[at]);
      if (flips.length === 0) {
        table.rows = view[at];
        continue;
      }
      writer.golomb(at - previous, 1);
      writeRows(writer, flips);
      if (at === 0) this.#entities.flip(flips, view[at]);
      else table.flip(flips, view[at]);
      previous = at;
    }
    writer.golomb(0, 1);
    return previous >= 0;
  }
}

/** Writes those that have changed. Returns whether any had. */
function writeColumns(
  writer: BitWriter,
  columns: readonly FeedColumn[],
  memory: Memory,
  context: FeedContext,
): boolean {
  let previous = -1;
  for (let at = 0; at < columns.length; at++) {
    const feedColumn = columns[at];
    if (feedColumn.table.rows.length === 0 || feedColumn.isStillPacked(memory)) continue;
    const { baseline } = feedColumn;
    const cells = context.cells(baseline.count);
    feedColumn.table.gather(feedColumn, cells);
    if (nextDifference(baseline.last, cells, 0, baseline.count) === baseline.count) continue;
    writer.golomb(at - previous, 1);
    encodeColumn(writer, baseline, cells, feedColumn.quantizer);
    feedColumn.isQuiet = false;
    previous = at;
  }
  writer.golomb(0, 1);
  return previous >= 0;
}

/** Calls `readItem` for each item that a list names. Returns whether it named any. */
function readList<Item>(reader: BitReader, items: readonly Item[], readItem: (item: Item) => void): boolean {
  let at = -1;
  for (let gap = reader.golomb(1); gap !== 0; gap = reader.golomb(1)) {
    at += gap;
    if (at >= items.length) throw malformed("it names a column that the world lacks");
    readItem(items[at]);
  }
  return at >= 0;
}
