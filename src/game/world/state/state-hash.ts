import { Hasher } from "../../../core/math/hash.ts";
import { lowestBit } from "../../../core/math/id-sets.ts";
import type { Column } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import { unifyNaNs } from "./nans.ts";

const GOLDEN = 0x9e3779b1 | 0;
const INDEX_MASK = 0x1fffffff;
/** Every word of a float32 column holds an exponent, and every odd word of a float64 one. */
const EXPONENT_WORDS: Partial<Record<string, number>> = { float32: 0b11, float64: 0b10 };

/**
 * Hashes a world's memory, equally on every engine. With `asReplicated`, values in the rows of entities that
 * lack their component count as zero, as in a replica.
 */
export function hashMemory(memory: Memory, asReplicated: boolean): number {
  const hasher = new Hasher();
  // NaNs differ between engines, but are so rare that hashing twice beats always looking for them first.
  if (addAll(hasher, memory, asReplicated) && unifyNaNs(memory)) addAll(hasher.reset(), memory, asReplicated);
  return hasher.digest();
}

/** Returns whether any float may be NaN. */
function addAll(hasher: Hasher, memory: Memory, asReplicated: boolean): boolean {
  const { columns, masks, indexStride } = memory.layout;
  // The index says all that the masks do, mostly in fewer words.
  addWords(hasher, memory.index, 0, (memory.extent >> 5) * indexStride);
  let isSuspect = false;
  for (const column of columns) {
    if (masks.includes(column)) continue;
    const owned = asReplicated && column.componentId >= 0 ? ownedValues(memory, column) : undefined;
    const start = owned === undefined ? column.byteOffset >> 2 : 0;
    // Columns are padded to eight bytes, with zeros.
    const end = start + 2 * Math.ceil((memory.usedRows(column) * column.rowBytes) / 8);
    const huge = addWords(hasher, owned ?? memory.words, start, end);
    if ((huge & (EXPONENT_WORDS[column.field.type] ?? 0)) !== 0) isSuspect = true;
  }
  return isSuspect;
}

/**
 * Adds an even number of words. Loading them is most of the cost, so the same pass looks for any that, as a
 * float, has the top two bits of its exponent set, as a NaN has: bit 0 of the result is set for an even word,
 * and bit 1 for an odd one. Four lanes let the multiplications overlap.
 */
function addWords(hasher: Hasher, words: Int32Array, start: number, end: number): number {
  let [a, b, c, d, even, odd] = [1, 2, 3, 4, 0, 0];
  const lastStart = (end - 8) | 0;
  // No index reaches this mask. It shows the compiler that none can overflow.
  let at = start & INDEX_MASK;
  for (; at <= lastStart; at = (at + 8) & INDEX_MASK) {
    let first = words[at];
    let second = words[at + 1];
    let third = words[at + 2];
    let fourth = words[at + 3];
    a = Math.imul(a ^ (a >>> 15) ^ first, GOLDEN);
    b = Math.imul(b ^ (b >>> 15) ^ second, GOLDEN);
    c = Math.imul(c ^ (c >>> 15) ^ third, GOLDEN);
    d = Math.imul(d ^ (d >>> 15) ^ fourth, GOLDEN);
    even |= (first & (first << 1)) | (third & (third << 1));
    odd |= (second & (second << 1)) | (fourth & (fourth << 1));
    first = words[at + 4];
    second = words[at + 5];
    third = words[at + 6];
    fourth = words[at + 7];
    a = Math.imul(a ^ (a >>> 15) ^ first, GOLDEN);
    b = Math.imul(b ^ (b >>> 15) ^ second, GOLDEN);
    c = Math.imul(c ^ (c >>> 15) ^ third, GOLDEN);
    d = Math.imul(d ^ (d >>> 15) ^ fourth, GOLDEN);
    even |= (first & (first << 1)) | (third & (third << 1));
    odd |= (second & (second << 1)) | (fourth & (fourth << 1));
  }
  for (; at < end; at += 2) {
    even |= words[at] & (words[at] << 1);
    odd |= words[at + 1] & (words[at + 1] << 1);
    hasher.word(words[at]).word(words[at + 1]);
  }
  hasher.word(a).word(b).word(c).word(d);
  return ((even >> 30) & 1) | ((odd >> 29) & 2);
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
