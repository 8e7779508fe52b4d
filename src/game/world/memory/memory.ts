import { lowestBit } from "../../../core/math/id-sets.ts";
import { ARRAY_OF_TYPE, type FieldArray } from "../schema/schema.ts";
import { type Column, type Layout, ROWS_PER_BLOCK, roundUp } from "./layout.ts";

/** The parts of a memory that are in use, end to end. */
export interface PackedMemory {
  bytes: Uint8Array;
  extent: number;
}

/**
 * A world's whole state, in one buffer.
 *
 * Only the first `extent` rows of the entity columns are state; the rest are zero. Removed ids are
 * reused lowest first, so the extent is about the most entities that were ever alive at once. Rows
 * of removed entities stay inside it: a system that writes to one is then wrong in the same way everywhere.
 */
export class Memory {
  readonly layout: Layout;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly words: Int32Array<ArrayBuffer>;
  readonly floats: Float32Array;
  readonly data: DataView;
  readonly generations: Int32Array;
  /** Word `w` of an entity's mask is at `w * capacity + entity`. */
  readonly masks: Int32Array;
  /** The bits of component `c` for entities `32 * n` onwards are at `n * indexStride + c`. */
  readonly index: Int32Array;
  /** The generation of an id that nothing is known of. It is even, and 0 except in a client's partial copy. */
  blankGeneration = 0;
  #extent = ROWS_PER_BLOCK;
  /** The parts of the buffer in use, kept so that a copy allocates nothing. */
  #usedParts: Uint8Array[] | undefined;
  #doubles: Float64Array | undefined;
  readonly #extentListeners: (() => void)[] = [];

  constructor(layout: Layout) {
    const buffer = new ArrayBuffer(layout.byteLength);
    const { generations, masks, capacity } = layout;
    this.layout = layout;
    this.bytes = new Uint8Array(buffer);
    this.words = new Int32Array(buffer);
    this.floats = new Float32Array(buffer);
    this.data = new DataView(buffer);
    this.generations = new Int32Array(buffer, generations.byteOffset, capacity);
    this.masks = new Int32Array(buffer, masks[0].byteOffset, masks.length * capacity);
    this.index = new Int32Array(buffer, layout.indexOffset);
  }

  /** The buffer as float64s, which most worlds have none of. */
  get doubles(): Float64Array {
    this.#doubles ??= new Float64Array(this.bytes.buffer, 0, this.bytes.length >> 3);
    return this.#doubles;
  }

  /** How many entity rows are in use: a whole number of blocks. */
  get extent(): number {
    return this.#extent;
  }

  get usedBytes(): number {
    return this.layout.fixedBytes + this.#extent * this.layout.entityBytes;
  }

  /** How many of a column's rows are state. */
  usedRows(column: Column): number {
    return column.owner === "entity" ? this.#extent : column.rows;
  }

  /** A new view of a column's first `rows` rows. */
  view(column: Column, rows: number = column.rows): FieldArray {
    return new ARRAY_OF_TYPE[column.field.type](this.bytes.buffer, column.byteOffset, rows * column.width);
  }

  /** A view for each row of an array field. The list grows with the extent, as views are not small. */
  rowViews(column: Column): FieldArray[] {
    const all = this.view(column);
    const rows: FieldArray[] = [];
    const extend = (): void => {
      for (let row = rows.length; row < this.usedRows(column); row++) {
        rows.push(all.subarray(row * column.width, (row + 1) * column.width));
      }
    };
    extend();
    this.#extentListeners.push(extend);
    return rows;
  }

  /** Makes the extent the least that holds `rows` rows. Rows that enter or leave it become zero. */
  resize(rows: number): void {
    const extent = roundUp(Math.max(rows, 1), ROWS_PER_BLOCK);
    if (extent === this.#extent) return;
    this.#zeroRows(Math.min(extent, this.#extent), Math.max(extent, this.#extent));
    this.#extent = extent;
    this.#usedParts = undefined;
    for (const listener of this.#extentListeners) listener();
  }

  /** Goes back to the state of a new world. */
  clear(): void {
    this.resize(0);
    this.bytes.fill(0, 0, this.layout.fixedBytes);
    this.#zeroRows(0, this.#extent);
  }

  /** Takes on the state of a memory with an equal layout. */
  copyFrom(source: Memory): void {
    this.blankGeneration = source.blankGeneration;
    this.resize(source.#extent);
    const parts = source.#parts();
    for (let at = 0; at < parts.length; at++) this.bytes.set(parts[at], parts[at].byteOffset);
  }

  /** Whether a memory with an equal layout holds the same state, bit for bit. */
  isEqualTo(other: Memory): boolean {
    const [ours, theirs] = [this.words, other.words];
    let differences = this.#extent ^ other.#extent;
    for (const { byteOffset, length } of this.#parts()) {
      // Parts are whole pairs of words.
      for (let at = byteOffset >> 2, end = (byteOffset + length) >> 2; at < end; at += 2)
        differences |= (ours[at] ^ theirs[at]) | (ours[at + 1] ^ theirs[at + 1]);
    }
    return differences === 0;
  }

  /** Copies the state into `packed`, which grows to fit. */
  pack(packed: PackedMemory): void {
    const parts = this.#parts();
    const byteLength = this.usedBytes + (this.#extent / 8) * this.layout.indexStride;
    if (packed.bytes.length < byteLength) packed.bytes = new Uint8Array(byteLength + (byteLength >> 3));
    packed.extent = this.#extent;
    for (let at = 0, offset = 0; at < parts.length; offset += parts[at++].length)
      packed.bytes.set(parts[at], offset);
  }

  /** Takes on a state that a memory with an equal layout packed. */
  unpack({ bytes, extent }: PackedMemory): void {
    this.resize(extent);
    let offset = 0;
    for (const part of this.#parts()) {
      part.set(bytes.subarray(offset, offset + part.length));
      offset += part.length;
    }
  }

  /** Rebuilds the index, after the generations or masks were written directly. */
  reindex(): void {
    const { index, masks, generations } = this;
    const { indexStride, capacity } = this.layout;
    index.fill(0, 0, (this.#extent >> 5) * indexStride);
    for (let entity = 0; entity < this.#extent; entity++) {
      if ((generations[entity] & 1) === 0) continue;
      const base = (entity >> 5) * indexStride;
      index[base + indexStride - 1] |= 1 << entity;
      for (let at = entity, first = base; at < masks.length; at += capacity, first += 32) {
        for (let bits = masks[at]; bits !== 0; bits &= bits - 1)
          index[first + lowestBit(bits)] |= 1 << entity;
      }
    }
  }

  /** Whether an entity has the component with this id. */
  has(entity: number, componentId: number): boolean {
    const bits = this.index[(entity >> 5) * this.layout.indexStride + componentId];
    return entity >>> 0 === entity && (bits & (1 << entity)) !== 0;
  }

  #zeroRows(from: number, to: number): void {
    const { entityColumns, indexStride } = this.layout;
    for (const { byteOffset, rowBytes } of entityColumns) {
      this.bytes.fill(0, byteOffset + from * rowBytes, byteOffset + to * rowBytes);
    }
    if (this.blankGeneration !== 0) this.generations.fill(this.blankGeneration, from, to);
    this.index.fill(0, (from >> 5) * indexStride, (to >> 5) * indexStride);
  }

  #parts(): Uint8Array[] {
    this.#usedParts ??= this.#findUsedParts();
    return this.#usedParts;
  }

  #findUsedParts(): Uint8Array[] {
    const { entityColumns, fixedBytes, indexOffset, indexStride, capacity } = this.layout;
    if (this.#extent === capacity) return [this.bytes];
    const part = (start: number, length: number): Uint8Array => this.bytes.subarray(start, start + length);
    return [
      part(0, fixedBytes),
      ...entityColumns.map((column) => part(column.byteOffset, this.#extent * column.rowBytes)),
      part(indexOffset, (this.#extent / 8) * indexStride),
    ];
  }
}
