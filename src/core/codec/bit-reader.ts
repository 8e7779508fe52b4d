import { malformed } from "./byte-reader.ts";

/** Reads what a `BitWriter` wrote, and never past the end. */
export class BitReader {
  readonly #view: DataView;
  readonly #endBit: number;
  #bit = 0;

  constructor(bytes: Uint8Array) {
    // A copy with zeros after it, so that looking ahead needs no check.
    const buffer = new ArrayBuffer(bytes.length + 8);
    new Uint8Array(buffer).set(bytes);
    this.#view = new DataView(buffer);
    this.#endBit = bytes.length * 8;
  }

  /** Reads from 0 to 32 bits. All 32 come back as a signed integer. */
  bits(count: number): number {
    if (count === 0) return 0;
    const value = (this.peek() >>> (32 - count)) | 0;
    this.skip(count);
    return value;
  }

  golomb(order: number): number {
    const word = this.peek();
    const zeros = Math.clz32(word);
    const width = zeros + order + 1;
    if (zeros + width <= 32) {
      this.skip(zeros + width);
      return ((word >>> (32 - zeros - width)) | 0) - (1 << order);
    }
    this.skip(zeros);
    if (width > 31) throw malformed();
    return this.bits(width) - (1 << order);
  }

  /** Goes on to the next whole byte. */
  align(): void {
    if (this.bits(-this.#bit & 7) !== 0) throw malformed();
  }

  /** Checks that nothing is left but padding. */
  end(): void {
    if (this.#endBit - this.#bit >= 8 || this.peek() !== 0) throw malformed();
  }

  skip(count: number): void {
    this.#bit += count;
    if (this.#bit > this.#endBit) throw malformed("it ends too soon");
  }

  /** The next 32 bits, which stay unread. */
  peek(): number {
    const view = this.#view;
    const bit = this.#bit;
    return (view.getInt32(bit >> 3) << (bit & 7)) | (view.getUint8((bit >> 3) + 4) >> (8 - (bit & 7)));
  }
}

/** The inverse of `fold`. */
export function unfold(folded: number): number {
  return (folded & 1) === 0 ? folded / 2 : -(folded + 1) / 2;
}
