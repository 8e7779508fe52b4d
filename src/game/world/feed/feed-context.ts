import { BitWriter } from "../../../core/codec/bit-writer.ts";
import { BytePool } from "../../../core/codec/byte-pool.ts";
import { resized } from "../../../core/codec/column.ts";
import type { Layout } from "../memory/layout.ts";
import { type FeedFormat, type FeedPart, partsOf, snapshotHeader } from "./feed-format.ts";
import { firstRows } from "./row-lists.ts";

/** What all the feeds of one game share: what follows from its format, and room to work in. They take turns. */
export class FeedContext {
  readonly header: Uint8Array;
  readonly parts: readonly FeedPart[];
  /** Every slot. */
  readonly slotRows: readonly number[];
  readonly pool = new BytePool();
  /** Whether a `SceneWriter` writes the second part. */
  readonly hasInterest: boolean;
  readonly #writer = new BitWriter();
  #cells = new Float64Array(0);
  #entityRows: readonly number[] = [];

  constructor(layout: Layout, format: FeedFormat) {
    this.header = snapshotHeader(layout, format);
    this.hasInterest = format.hasInterest === true;
    this.parts = partsOf(layout, format);
    this.slotRows = firstRows(layout.shape.maxPlayers);
  }

  /** An empty writer, even if a watchdog cut off its last user. */
  writer(): BitWriter {
    this.#writer.clear();
    return this.#writer;
  }

  /** Room for `count` cells, until the next call. */
  cells(count: number): Float64Array {
    if (this.#cells.length < count) this.#cells = resized(this.#cells, count);
    return this.#cells;
  }

  /** Every row of a world with this extent. */
  entityRows(extent: number): readonly number[] {
    if (this.#entityRows.length !== extent) this.#entityRows = firstRows(extent);
    return this.#entityRows;
  }
}
