/** Engines keep an array this small in their own heap, which is cheaper still. */
const MOST_INLINE_BYTES = 64;
const MOST_POOLED_BYTES = 8192;
const BLOCK_BYTES = 32_768;

/**
 * Cuts short-lived arrays from larger blocks: a buffer of its own for each costs more than a tick of a small room.
 * No byte is given out twice. An array that is kept keeps its whole block.
 */
export class BytePool {
  #block = new ArrayBuffer(0);
  #used = 0;

  allocate(length: number): Uint8Array<ArrayBuffer> {
    if (length <= MOST_INLINE_BYTES || length > MOST_POOLED_BYTES) return new Uint8Array(length);
    if (this.#used + length > this.#block.byteLength) {
      // Blocks start small, since most pools are used only a few times.
      this.#block = new ArrayBuffer(Math.min(BLOCK_BYTES, 2 * this.#block.byteLength + length));
      this.#used = 0;
    }
    this.#used += length;
    return new Uint8Array(this.#block, this.#used - length, length);
  }

  /** The first `length` bytes of `source`. */
  copy(source: Uint8Array<ArrayBuffer>, length: number): Uint8Array<ArrayBuffer> {
    if (length <= MOST_INLINE_BYTES) return source.slice(0, length);
    const bytes = this.allocate(length);
    bytes.set(source.subarray(0, length));
    return bytes;
  }
}
