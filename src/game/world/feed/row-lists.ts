/* Sets of rows as ascending lists, and the changes between them. A flip is a row that enters or leaves. */
import type { BitReader } from "../../../core/codec/bit-reader.ts";
import type { BitWriter } from "../../../core/codec/bit-writer.ts";
import { malformed } from "../../../core/codec/byte-reader.ts";
import { Hasher } from "../../../core/math/hash.ts";

/** The Exp-Golomb order of gaps. Entities that enter a view have ids far apart. */
const GAP_ORDER = 6;

/** Lists are never changed, so these two serve everywhere. */
export const NO_ROWS: readonly number[] = [];
export const ONLY_ROW: readonly number[] = [0];

/** The rows from 0 up to `count`. */
export function firstRows(count: number): number[] {
  const rows: number[] = [];
  while (rows.length < count) rows.push(rows.length);
  return rows;
}

/** Whether a list is what `firstRows` gives. */
export function areFirstRows(rows: readonly number[]): boolean {
  return rows.length === 0 || rows[rows.length - 1] === rows.length - 1;
}

/** The rows that are in just one of two lists: the flips between them, or a list after some flips. */
export function eitherRows(a: readonly number[], b: readonly number[]): number[] {
  const rows: number[] = [];
  let inA = 0;
  let inB = 0;
  while (inA < a.length && inB < b.length) {
    const rowA = a[inA];
    const rowB = b[inB];
    if (rowA === rowB) {
      inA++;
      inB++;
    } else {
      rows.push(rowA < rowB ? a[inA++] : b[inB++]);
    }
  }
  while (inA < a.length) rows.push(a[inA++]);
  while (inB < b.length) rows.push(b[inB++]);
  return rows;
}

/** Whether two lists hold the same rows. */
export function areRowsEqual(a: readonly number[], b: readonly number[]): boolean {
  return a === b || (a.length === b.length && a.every((row, at) => row === b[at]));
}

/** Writes each run of adjacent rows as the gap before it, from 1, and its length less 1; then a gap of 0. */
export function writeRows(writer: BitWriter, rows: readonly number[]): void {
  for (let at = 0, next = 0; at < rows.length; ) {
    const start = at;
    while (++at < rows.length && rows[at] === rows[at - 1] + 1);
    writer.golomb(rows[start] - next + 1, GAP_ORDER);
    writer.golomb(at - start - 1, 0);
    next = rows[at - 1] + 1;
  }
  writer.golomb(0, GAP_ORDER);
}

/** Reads what `writeRows` wrote, of rows below `limit`. */
export function readRows(reader: BitReader, limit: number): number[] {
  const rows: number[] = [];
  for (let next = 0, gap = reader.golomb(GAP_ORDER); gap !== 0; gap = reader.golomb(GAP_ORDER)) {
    next += gap - 1;
    const end = next + reader.golomb(0) + 1;
    if (end > limit) throw malformed("it has more rows than its world holds");
    while (next < end) rows.push(next++);
  }
  return rows;
}

/** Equal for equal lists. */
export function fingerprintOfRows(rows: readonly number[]): number {
  const hasher = new Hasher();
  for (const row of rows) hasher.word(row);
  return hasher.digest();
}
