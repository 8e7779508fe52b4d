/* NaNs are nearly always mistakes, and engines give them different bits. */
import { TickworkError } from "../../../core/errors.ts";
import { lowestBit } from "../../../core/math/id-sets.ts";
import { type Column, describeElement } from "../memory/layout.ts";
import type { Memory } from "../memory/memory.ts";

type Floats = Float32Array | Float64Array;

/** Gives every NaN the same bits. No game can tell the difference. Returns whether there were any. */
export function unifyNaNs(memory: Memory): boolean {
  let found = false;
  for (const column of memory.layout.floatColumns) {
    const values = floatsOf(memory, column);
    const start = column.byteOffset / values.BYTES_PER_ELEMENT;
    const end = start + memory.usedRows(column) * column.width;
    if (!mayHoldNaN(values, start, end)) continue;
    for (let at = findNaN(values, start, end); at >= 0; at = findNaN(values, at + 1, end)) {
      if (values === memory.floats) memory.words[at] = 0x7fc00000;
      else memory.words.set([0, 0x7ff80000], 2 * at);
      found = true;
    }
  }
  return found;
}

/** Throws `"nan-in-state"`, naming the place, if a singleton, player resource or entity's component holds a NaN. */
export function refuseNaN(memory: Memory): void {
  const columns = memory.layout.floatColumns;
  for (let at = 0; at < columns.length; at++) {
    const column = columns[at];
    const values = floatsOf(memory, column);
    const start = (column.byteOffset / values.BYTES_PER_ELEMENT) | 0;
    const found =
      column.componentId < 0
        ? findNaN(values, start, start + column.rows * column.width)
        : findOwnedNaN(memory, column, values, start);
    if (found < 0) continue;
    throw new TickworkError(
      "nan-in-state",
      `${describeElement(column, found - start)} is NaN. Look in the systems that write it for 0 / 0, ` +
        "the square root of a negative number, or arithmetic on undefined.",
    );
  }
}

function floatsOf(memory: Memory, { field }: Column): Floats {
  return field.type === "float32" ? memory.floats : memory.doubles;
}

/** Looks only at entities that have the component, so that a rare component costs little. */
function findOwnedNaN(memory: Memory, { width, componentId }: Column, values: Floats, start: number): number {
  const { index, layout, extent } = memory;
  for (let first = 0; first < extent; first += 32) {
    const owners = index[(first >> 5) * layout.indexStride + componentId];
    const runStart = start + first * width;
    if (owners === -1 && !mayHoldNaN(values, runStart, runStart + 32 * width)) continue;
    for (let bits = owners; bits !== 0; bits &= bits - 1) {
      const rowStart = runStart + lowestBit(bits) * width;
      const found = findNaN(values, rowStart, rowStart + width);
      if (found >= 0) return found;
    }
  }
  return -1;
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
