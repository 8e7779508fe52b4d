import { BytePool } from "./byte-pool.ts";

/** Appends bits, most significant first, to a buffer that grows. */
export class BitWriter {
  #view = new DataView(new ArrayBuffer(64));
  #bytes = new Uint8Array(this.#view.buffer);
  #offset = 0;
  /** The buffer grows when a word is written here, so there is always room for the next. */
  #lastOffset = 56;
  /** The bits that do not yet fill a word, at its top. */
  #pending = 0;
  #freeBits = 32;
  readonly #pool = new BytePool();

  /** Writes the low `count` bits of `value`, from 0 to 32 of them. */
  bits(value: number, count: number): void {
    if (count === 0) return;
    const aligned = value << (32 - count);
    const free = this.#freeBits;
    const word = this.#pending | (aligned >>> (32 - free));
    // All ones if the word is full. Which it is cannot be foreseen, so a mask is faster than a branch.
    const full = (free - count - 1) >> 31;
    const offset = this.#offset;
    this.#view.setInt32(offset, word);
    this.#pending = (word & ~full) | ((aligned << (free - 1)) << 1);
    this.#freeBits = (free - count + (full & 32)) | 0;
    this.#offset = (offset + (full & 4)) | 0;
    if (offset === this.#lastOffset) this.#grow();
  }

  /** As `bits` for each pair of a value and a count, from 1 to 32, up to `end`. Much faster than a call for each. */
  fields(pairs: Int32Array, end: number): void {
    while (this.#offset + 2 * end > this.#lastOffset) this.#grow();
    const view = this.#view;
    let pending = this.#pending;
    let free = this.#freeBits;
    let offset = this.#offset;
    for (let at = 0; at < end; at = (at + 2) | 0) {
      const count = pairs[(at + 1) | 0];
      const aligned = pairs[at] << (32 - count);
      const word = pending | (aligned >>> (32 - free));
      const full = (free - count - 1) >> 31;
      view.setInt32(offset, word);
      pending = (word & ~full) | ((aligned << (free - 1)) << 1);
      free = (free - count + (full & 32)) | 0;
      offset = (offset + (full & 4)) | 0;
    }
    this.#pending = pending;
    this.#freeBits = free;
    this.#offset = offset;
  }

  /** Writes the low `flagBits` bits of 1, up to 2, and then `count` bits from the top of `source[start]`, which end in zeros. */
  segment(flagBits: number, source: Int32Array, start: number, count: number): void {
    while (((this.#offset + (count >> 3) + 8) | 0) > this.#lastOffset) this.#grow();
    const view = this.#view;
    let used = (32 - this.#freeBits + flagBits) | 0;
    let pending = this.#pending;
    let offset = this.#offset;
    const flag = ((flagBits + 1) >> 1) << -used;
    if (used <= 32) pending |= flag;
    if (used >= 32) {
      view.setInt32(offset, pending);
      offset = (offset + 4) | 0;
      used &= 31;
      pending = used === 0 ? 0 : flag;
    }
    let at = start;
    for (const end = (start + ((count + used) >> 5)) | 0; at < end; at = (at + 1) | 0) {
      const word = source[at];
      view.setInt32(offset, pending | (word >>> used));
      pending = (word << (31 - used)) << 1;
      offset = (offset + 4) | 0;
    }
    // The last word is taken only if it has not been yet. Which it is cannot be foreseen, so a mask is faster than a branch.
    this.#pending = pending | ((source[at] >>> used) & ((((at - start) << 5) - count) >> 31));
    this.#freeBits = (32 - ((count + used) & 31)) | 0;
    this.#offset = offset;
  }

  /** Writes `leadingZeros`, then an integer below 2^30 in the Exp-Golomb code: `order + 1` bits for the smallest. */
  golomb(value: number, order: number, leadingZeros = 0): void {
    const shifted = value + (1 << order);
    const width = 32 - Math.clz32(shifted);
    const zeros = leadingZeros + width - order - 1;
    const apart = zeros + width > 32;
    if (apart) this.bits(0, zeros);
    this.bits(shifted, apart ? width : zeros + width);
  }

  /** A copy of what has been written, padded to whole bytes with zeros; the writer starts again. It is from a `BytePool`. */
  take(pool = this.#pool): Uint8Array<ArrayBuffer> {
    this.#view.setInt32(this.#offset, this.#pending);
    const bytes = pool.copy(this.#bytes, this.#offset + ((39 - this.#freeBits) >> 3));
    this.clear();
    return bytes;
  }

  clear(): void {
    this.#offset = 0;
    this.#pending = 0;
    this.#freeBits = 32;
  }

  #grow(): void {
    const grown = new Uint8Array(this.#bytes.length * 2);
    grown.set(this.#bytes);
    this.#bytes = grown;
    this.#view = new DataView(grown.buffer);
    this.#lastOffset = grown.length - 8;
  }
}

/** Interleaves the signs, so that integers near zero stay small: 0, -1, 1, -2 become 0, 1, 2, 3. */
export function fold(value: number): number {
  // The sign cannot be foreseen, so arithmetic is faster than a branch. It is exact below 2^51.
  return Math.abs(2 * value + 0.5) - 0.5;
}
