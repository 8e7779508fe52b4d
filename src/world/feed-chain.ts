/*
 * One update of a world, in bits:
 *
 *   1      whether entities or their components have changed; if so:
 *            golomb  the extent, in blocks
 *            tracks  the generations and the masks, from which both ends work out each component's rows
 *   tracks  every other column
 *
 * "tracks" is, for each column that changed, how far on it is in the list (golomb, from 1) and then what
 * `encodeColumn` writes; and a 0 to end. A snapshot is an update from nothing, and then `encodeMotion` of each column.
 */
import type { BitReader } from "../codec/bit-reader.ts";
import type { BitWriter } from "../codec/bit-writer.ts";
import { malformed } from "../codec/byte-reader.ts";
import { resized } from "../codec/column.ts";
import { decodeColumn, decodeMotion } from "../codec/column-decoder.ts";
import { encodeColumn, encodeMotion } from "../codec/column-encoder.ts";
import { Grains } from "../codec/grains.ts";
import { FeedTable, type Track } from "./feed-table.ts";
import { type Column, ROWS_PER_BLOCK } from "./layout.ts";
import { checkExtent } from "./shape-format.ts";
import type { WorldState } from "./world-state.ts";

/** One end of one run of updates: what has been sent of a state, or what has been received into it. */
export class FeedChain {
  readonly #state: WorldState<unknown>;
  readonly #grains = new Grains();
  readonly #entities: FeedTable;
  readonly #components: readonly FeedTable[];
  readonly #tables: readonly FeedTable[];
  /** Those of every table but `#entities`. */
  readonly #valueTracks: readonly Track[];
  #sentVersion = -1;
  #cells = new Float64Array(0);

  constructor(state: WorldState<unknown>) {
    const { memory } = state;
    const { columns, components, generations, masks, shape } = memory.layout;
    const fixedTable = (owner: Column["owner"], rows: number): FeedTable => {
      const table = new FeedTable(
        memory,
        columns.filter((column) => column.owner === owner),
      );
      table.setRows(Math.ceil(rows / 32), (word) => (-1 >>> Math.max(0, 32 * (word + 1) - rows)) | 0);
      return table;
    };
    this.#state = state;
    this.#entities = new FeedTable(memory, [generations, ...masks]);
    this.#components = components.map((component) => new FeedTable(memory, component.columns));
    this.#tables = [...this.#components, fixedTable("world", 1), fixedTable("slot", shape.maxPlayers)];
    this.#valueTracks = this.#tables.flatMap((table) => table.tracks);
  }

  /** Writes how the state differs from the last update. */
  write(writer: BitWriter): void {
    const { memory, changes } = this.#state;
    const isRestructured = changes.version !== this.#sentVersion;
    this.#sentVersion = changes.observe();
    writer.bits(Number(isRestructured), 1);
    if (isRestructured) {
      writer.golomb(memory.extent / ROWS_PER_BLOCK, 0);
      this.#entities.setRows(memory.extent >> 5, () => -1);
      this.#writeTracks(writer, this.#entities.tracks);
      this.#followMasks();
    }
    this.#writeTracks(writer, this.#valueTracks);
    for (const table of this.#tables) table.settle();
  }

  /** Applies what `write` wrote to the state. */
  read(reader: BitReader): void {
    const { memory } = this.#state;
    if (reader.bits(1) === 1) {
      memory.resize(checkExtent(reader.golomb(0) * ROWS_PER_BLOCK, memory.layout));
      this.#entities.setRows(memory.extent >> 5, () => -1);
      this.#readTracks(reader, this.#entities.tracks);
      this.#state.reindex();
      this.#followMasks((id, row) => this.#state.rows[id].zero(memory.words, row));
    }
    this.#readTracks(reader, this.#valueTracks);
    for (const table of this.#tables) table.settle();
  }

  /** Writes what a reader that has this chain's values lacks to follow its later updates. */
  writeMotion(writer: BitWriter): void {
    for (const { history } of this.#valueTracks) encodeMotion(writer, history, this.#grains);
  }

  /** Reads what `writeMotion` wrote, after the first update. */
  readMotion(reader: BitReader): void {
    for (const { history } of this.#valueTracks) decodeMotion(reader, history, this.#grains);
  }

  /** Gives each component's table the rows of the entities that have it. */
  #followMasks(onLeave?: (componentId: number, row: number) => void): void {
    const { index, layout, extent } = this.#state.memory;
    for (const [id, table] of this.#components.entries()) {
      for (const row of table.setRows(extent >> 5, (word) => index[word * layout.indexStride + id]))
        onLeave?.(id, row);
    }
    // Generations and masks jump, and then stay. Only a changed generation tells of a reused id.
    for (const { history, column } of this.#entities.tracks) {
      const { last, before, count } = history;
      for (
        let row = nextDifference(last, before, 0, count);
        row < count;
        row = nextDifference(last, before, row + 1, count)
      ) {
        this.#entities.renew(row);
        const isReused = column === layout.generations && before[row] !== 0;
        if (isReused) for (const table of this.#components) table.renew(row);
      }
    }
    this.#entities.settle();
  }

  #writeTracks(writer: BitWriter, tracks: readonly Track[]): void {
    let previous = -1;
    for (let at = 0; at < tracks.length; at++) {
      const { history, table } = tracks[at];
      if (history.count === 0) continue;
      if (this.#cells.length < history.count) this.#cells = resized(this.#cells, history.count);
      table.gather(tracks[at], this.#cells);
      if (nextDifference(history.last, this.#cells, 0, history.count) === history.count) continue;
      writer.golomb(at - previous, 1);
      encodeColumn(writer, history, this.#cells, this.#grains);
      previous = at;
    }
    writer.golomb(0, 1);
  }

  #readTracks(reader: BitReader, tracks: readonly Track[]): void {
    for (let at = -1, gap = reader.golomb(1); gap !== 0; gap = reader.golomb(1)) {
      at += gap;
      if (at >= tracks.length) throw malformed("it names a column that the world lacks");
      decodeColumn(reader, tracks[at].history, this.#grains);
      tracks[at].table.scatter(tracks[at]);
    }
  }
}

/** The first position from `start` at which two arrays differ, or `end`. Four at a time halves the cost. */
function nextDifference(a: Float64Array, b: Float64Array, start: number, end: number): number {
  let at = start;
  for (; at + 4 <= end; at += 4) {
    if (!Object.is(a[at], b[at]) || !Object.is(a[at + 1], b[at + 1])) break;
    if (!Object.is(a[at + 2], b[at + 2]) || !Object.is(a[at + 3], b[at + 3])) break;
  }
  while (at < end && Object.is(a[at], b[at])) at++;
  return at;
}
