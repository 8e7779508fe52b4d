import { Column as Baseline } from "../../../core/codec/column.ts";
import { type Column, roundUp } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";
import { ARRAY_OF_TYPE, type FieldArray } from "../schema/schema.ts";
import { nextDifference } from "./next-difference.ts";
import { areFirstRows } from "./row-lists.ts";

/**
 * The baseline of a column that is not changing, in the column's own type: a fraction of the size, and quick to
 * compare with memory. It holds the values and then, unless all are at rest, the earlier values and the widths.
 */
export class PackedBaseline {
  readonly count: number;
  readonly #column: Column;
  readonly #words: Int32Array<ArrayBuffer>;

  constructor(column: Column, { last, before, widths, count }: Baseline) {
    const isAtRest =
      nextDifference(last, before, 0, count) === count &&
      widths.subarray(0, count).every((width) => width === 0);
    this.count = count;
    this.#column = column;
    this.#words = new Int32Array(((isAtRest ? 1 : 3) * this.#sectionBytes()) >> 2);
    for (const [at, cells] of (isAtRest ? [last] : [last, before, widths]).entries())
      this.#section(at).set(cells.subarray(0, count));
  }

  /** The baseline that it was made from. */
  unpack(): Baseline {
    const baseline = new Baseline(this.#section(0));
    if (this.#words.byteLength > this.#sectionBytes()) {
      baseline.before.set(this.#section(1));
      baseline.widths.set(this.#section(2));
    }
    return baseline;
  }

  /** Whether the same rows of a memory still have these values, bit for bit. */
  isAsIn({ words, bytes }: Memory, rows: readonly number[]): boolean {
    const { byteOffset, rowBytes } = this.#column;
    const baseline = this.#words;
    let differences = 0;
    const first = byteOffset >> 2;
    if (rowBytes === 4) {
      for (let at = 0; at < rows.length; at++) differences |= baseline[at] ^ words[(first + rows[at]) | 0];
      return differences === 0;
    }
    // Any four rows that are adjacent from the first make whole words.
    const wordRows = areFirstRows(rows) ? rows.length & ~3 : 0;
    let at = wordRows * rowBytes;
    for (let word = 0; word < at >> 2; word++) differences |= baseline[word] ^ words[first + word];
    for (let row = wordRows; row < rows.length; row++) {
      const start = byteOffset + rows[row] * rowBytes;
      if ((rowBytes & 3) === 0) {
        for (let word = start >> 2; word < (start + rowBytes) >> 2; word++, at += 4)
          differences |= baseline[at >> 2] ^ words[word];
      } else {
        for (let byte = start; byte < start + rowBytes; byte++, at++)
          differences |= ((baseline[at >> 2] >> (at << 3)) & 0xff) ^ bytes[byte];
      }
    }
    return differences === 0;
  }

  #sectionBytes(): number {
    return roundUp(this.count * ARRAY_OF_TYPE[this.#column.field.type].BYTES_PER_ELEMENT, 8);
  }

  #section(at: number): FieldArray {
    return new ARRAY_OF_TYPE[this.#column.field.type](
      this.#words.buffer,
      at * this.#sectionBytes(),
      this.count,
    );
  }
}
