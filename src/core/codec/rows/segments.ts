import { BitWriter } from "../bit-writer.ts";
import { RUN_MARK } from "../column-encoder.ts";

/** The words before a segment's bits: its first cell, the cell after its last, and how many bits it has. */
export const HEADER = 3;
const NO_CELL = 0x3fff_ffff;

const [runMark, header] = [RUN_MARK, HEADER];

/**
 * Keeps what `encodeColumn` writes as segments: the bits of each stretch of cells that all miss. Only the code for the
 * run before a segment depends on what comes before it, and that is left out, so a segment can be put in any update.
 */
export class Segments extends BitWriter {
  /** Each segment's header and then its bits, from the top of a word. The last is empty, and lies beyond all cells. */
  words = new Int32Array(64);
  /** Where the open segment's header is. */
  #open = 0;
  #end = 0;
  #pending = 0;
  #freeBits = 32;
  readonly #pair = new Int32Array(4);

  /** Opens an empty segment before all cells. */
  override clear(): void {
    this.words[0] = -1;
    this.#open = this.#pending = 0;
    this.#end = header;
    this.#freeBits = 32;
  }

  /** `cell` is the one after the last miss. */
  close(cell: number): void {
    this.#pair.set([cell, runMark, NO_CELL]);
    this.fields(this.#pair, 4);
  }

  override bits(value: number, count: number): void {
    this.#pair[0] = value;
    this.#pair[1] = count;
    if (count > 0) this.fields(this.#pair, 2);
  }

  override fields(pairs: Int32Array, end: number): void {
    if (this.#end + end + header >= this.words.length) {
      const grown = new Int32Array(2 * (this.#end + end + header));
      grown.set(this.words);
      this.words = grown;
    }
    const { words } = this;
    let open = this.#open;
    let next = this.#end;
    let pending = this.#pending;
    let free = this.#freeBits;
    for (let at = 0; at < end; at = (at + 2) | 0) {
      const count = pairs[(at + 1) | 0];
      if (count === runMark) {
        words[next] = pending;
        words[open + 1] = pairs[at];
        words[open + 2] = ((next - open - header) << 5) + 32 - free;
        open = free === 32 ? next : next + 1;
        at = (at + 2) | 0;
        words[open] = pairs[at];
        next = (open + header) | 0;
        pending = 0;
        free = 32;
        continue;
      }
      const aligned = pairs[at] << (32 - count);
      const word = pending | (aligned >>> (32 - free));
      const full = (free - count - 1) >> 31;
      words[next] = word;
      pending = (word & ~full) | ((aligned << (free - 1)) << 1);
      free = (free - count + (full & 32)) | 0;
      next = (next - full) | 0;
    }
    this.#open = open;
    this.#end = next;
    this.#pending = pending;
    this.#freeBits = free;
  }
}
