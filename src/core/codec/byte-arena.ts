import { BytePool } from "./byte-pool.ts";

/**
 * Cuts the arrays of one update from a block that the next update uses again. V8 counts new buffers towards its next
 * major collection however soon they die, so a crowd's megabytes a second would cause one or two each second.
 */
export class ByteArena extends BytePool {
  /** Set by whoever has the arrays, if it keeps none past the next `turn`. Otherwise that takes a new block. */
  mayReuse = false;
  /** For an array that is dropped before any other is asked for. */
  readonly scratch: Pick<BytePool, "allocate"> = {
    allocate: (length) => {
      const bytes = this.allocate(length);
      this.#used -= length;
      return bytes;
    },
  };
  #block = new ArrayBuffer(0);
  #used = 0;

  /** Begins an update. */
  turn(): void {
    if (!this.mayReuse) this.#block = new ArrayBuffer(0);
    this.mayReuse = false;
    this.#used = 0;
  }

  /** The bytes are not cleared. */
  override allocate(length: number): Uint8Array<ArrayBuffer> {
    if (this.#used + length > this.#block.byteLength) {
      this.#block = new ArrayBuffer(2 * (this.#block.byteLength + length));
      this.#used = 0;
    }
    this.#used += length;
    return new Uint8Array(this.#block, this.#used - length, length);
  }
}
