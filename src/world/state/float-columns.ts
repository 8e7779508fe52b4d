import { TickworkError } from "../../errors.ts";
import { lowestBit } from "../memory/id-sets.ts";
import type { Memory } from "../memory/memory.ts";
import type { Column } from "../schema/layout.ts";

type Floats = Float32Array | Float64Array;

interface FloatColumn {
  readonly column: Column;
  readonly values: Floats;
}

/** Finds NaNs. They are nearly always mistakes, and engines give them different bits. */
export class FloatColumns {
  readonly #memory: Memory;
  readonly #columns: readonly FloatColumn[];

  constructor(memory: Memory) {
    this.#memory = memory;
    this.#columns = memory.layout.columns
      .filter((column) => column.field.type.startsWith("float"))
      .map((column) => ({ column, values: memory.view(column) as Floats }));
  }

  /** Gives every NaN the same bits. No game can tell the difference. Returns whether there were any. */
  unifyNaNs(): boolean {
    let found = false;
    const { words } = this.#memory;
    for (const { column, values } of this.#columns) {
      const end = this.#memory.usedRows(column) * column.width;
      if (!mayHoldNaN(values, 0, end)) continue;
      for (let at = findNaN(values, 0, end); at >= 0; at = findNaN(values, at + 1, end)) {
        const word = (column.byteOffset + at * values.BYTES_PER_ELEMENT) >> 2;
        if (column.field.type === "float32") words[word] = 0x7fc00000;
        else words.set([0, 0x7ff80000], word);
        found = true;
      }
    }
    return found;
  }

  /** Throws `"nan-in-state"`, naming the place, if a singleton, player resource or entity's component holds a NaN. */
  refuseNaN(): void {
    for (let at = 0; at < this.#columns.length; at++) {
      const { column, values } = this.#columns[at];
      const element =
        column.componentId < 0 ? findNaN(values, 0, values.length) : this.#findOwned(this.#columns[at]);
      if (element < 0) continue;
      throw new TickworkError(
        "nan-in-state",
        `${describeElement(column, element)} is NaN. Look in the systems that write it for 0 / 0, ` +
          "the square root of a negative number, or arithmetic on undefined.",
      );
    }
  }

  /** Looks only at entities that have the component, so that a rare component costs little. */
  #findOwned({ column: { width, componentId }, values }: FloatColumn): number {
    const { index, layout, extent } = this.#memory;
    for (let first = 0; first < extent; first += 32) {
      const owners = index[(first >> 5) * layout.indexStride + componentId];
      if (owners === -1 && !mayHoldNaN(values, first * width, (first + 32) * width)) continue;
      for (let bits = owners; bits !== 0; bits &= bits - 1) {
        const start = (first + lowestBit(bits)) * width;
        const element = findNaN(values, start, start + width);
        if (element >= 0) return element;
      }
    }
    return -1;
  }
}

/** An element of a column in the author's words, such as "`Position.x` of entity 3". */
export function describeElement({ path, owner, field, width }: Column, element: number): string {
  const name = `\`${path}${field.length === undefined ? "" : `[${element % width}]`}\``;
  return owner === "world" ? name : `${name} of ${owner} ${Math.floor(element / width)}`;
}

function findNaN(values: Floats, start: number, end: number): number {
  for (let at = start; at < end; at++) if (Number.isNaN(values[at])) return at;
  return -1;
}

/** A sum is NaN if any term is, and needs no branch a term. Opposite infinities give a harmless false alarm. */
function mayHoldNaN(values: Floats, start: number, end: number): boolean {
  let sum = 0;
  let at = start;
  for (; at <= end - 8; at += 8) {
    const low = values[at] + values[at + 1] + (values[at + 2] + values[at + 3]);
    sum += low + (values[at + 4] + values[at + 5] + (values[at + 6] + values[at + 7]));
  }
  for (; at < end; at++) sum += values[at];
  return Number.isNaN(sum);
}
