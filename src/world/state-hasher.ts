import { Hasher } from "../math/hash.ts";
import type { FloatColumns } from "./float-columns.ts";
import { lowestBit } from "./id-sets.ts";
import type { Column } from "./layout.ts";
import type { Memory } from "./memory.ts";

const GOLDEN = 0x9e3779b1 | 0;
/** The exponent of a float32, and of a float64 in its high word. All ones means NaN or infinite. */
const EXPONENTS: Partial<Record<string, readonly [evenWords: number, oddWords: number]>> = {
  float32: [0x7f800000, 0x7f800000],
  float64: [0, 0x7ff00000],
};

/** Hashes a world's memory, equally on every engine. */
export class StateHasher {
  readonly #memory: Memory;
  readonly #floats: FloatColumns;
  readonly #columns: readonly Column[];
  readonly #hasher = new Hasher();

  constructor(memory: Memory, floats: FloatColumns) {
    this.#memory = memory;
    this.#floats = floats;
    this.#columns = memory.layout.columns.filter((column) => !memory.layout.masks.includes(column));
  }

  /** With `asReplicated`, values in the rows of entities that lack their component count as zero, as in a replica. */
  hash(asReplicated: boolean): number {
    // NaNs differ between engines, but are so rare that hashing twice beats always looking for them first.
    if (this.#addAll(asReplicated) && this.#floats.unifyNaNs()) this.#addAll(asReplicated);
    return this.#hasher.digest();
  }

  /** Returns whether any float was NaN or infinite. */
  #addAll(asReplicated: boolean): boolean {
    const memory = this.#memory;
    const hasher = this.#hasher.reset();
    // The index says all that the masks do, mostly in fewer words.
    addWords(hasher, memory.index, 0, (memory.extent >> 5) * memory.layout.indexStride, 0, 0);
    let isSuspect = false;
    for (const column of this.#columns) {
      const owned = asReplicated && column.componentId >= 0 ? ownedValues(memory, column) : undefined;
      const start = owned === undefined ? column.byteOffset >> 2 : 0;
      // Columns are padded to eight bytes, with zeros.
      const end = start + 2 * Math.ceil((memory.usedRows(column) * column.rowBytes) / 8);
      const [even, odd] = EXPONENTS[column.field.type] ?? [0, 0];
      if (addWords(hasher, owned ?? memory.words, start, end, even, odd)) isSuspect = true;
    }
    return isSuspect;
  }
}

/**
 * Adds an even number of words, and says whether any has all the bits of its exponent set. Loading the
 * words is most of the cost, so one pass does both. Four lanes let the multiplications overlap.
 */
function addWords(
  hasher: Hasher,
  words: Int32Array,
  start: number,
  end: number,
  even: number,
  odd: number,
): boolean {
  // Adding an exponent's lowest bit carries into the sign bit only if it is all ones.
  const evenOne = even & -even;
  const oddOne = odd & -odd;
  let [a, b, c, d, carries] = [1, 2, 3, 4, 0];
  let at = start;
  for (; at + 4 <= end; at = (at + 4) | 0) {
    const first = words[at];
    const second = words[(at + 1) | 0];
    const third = words[(at + 2) | 0];
    const fourth = words[(at + 3) | 0];
    a = Math.imul(a ^ (a >>> 15) ^ first, GOLDEN);
    b = Math.imul(b ^ (b >>> 15) ^ second, GOLDEN);
    c = Math.imul(c ^ (c >>> 15) ^ third, GOLDEN);
    d = Math.imul(d ^ (d >>> 15) ^ fourth, GOLDEN);
    carries |=
      ((first & even) + evenOne) |
      ((second & odd) + oddOne) |
      ((third & even) + evenOne) |
      ((fourth & odd) + oddOne);
  }
  if (at < end) {
    carries |= ((words[at] & even) + evenOne) | ((words[at + 1] & odd) + oddOne);
    hasher.word(words[at]).word(words[at + 1]);
  }
  hasher.word(a).word(b).word(c).word(d);
  return carries < 0;
}

/** A copy of a component's column that is zero in the rows of entities that lack the component. */
function ownedValues({ bytes, index, layout, extent }: Memory, column: Column): Int32Array {
  const { byteOffset, rowBytes, componentId } = column;
  const source = bytes.subarray(byteOffset);
  const copy = new Uint8Array(extent * rowBytes);
  for (let first = 0; first < extent; first += 32) {
    const owners = index[(first >> 5) * layout.indexStride + componentId];
    if (owners === -1) copy.set(source.subarray(first * rowBytes, (first + 32) * rowBytes), first * rowBytes);
    for (let bits = owners === -1 ? 0 : owners; bits !== 0; bits &= bits - 1) {
      const start = (first + lowestBit(bits)) * rowBytes;
      for (let byte = start; byte < start + rowBytes; byte++) copy[byte] = source[byte];
    }
  }
  return new Int32Array(copy.buffer);
}
