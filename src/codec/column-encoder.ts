// The layout of what is written here is in docs/codec.md, under "Numbers".
import { type BitWriter, fold } from "./bit-writer.ts";
import { Column, FIRST_RUN_ORDER, HELD, LITERAL, nextRunOrder, predict, WORD } from "./column.ts";
import { FLOAT32, FLOAT64, type Grains, isOnGrid, toUnits } from "./grains.ts";

/** For reading the bits of floats. It holds nothing between calls. */
const floatBits = new DataView(new ArrayBuffer(16));

/**
 * Writes how `values` differ from what `column` predicts, and moves the column on to them.
 * Any other typed array goes through `Float64Array.prototype.set` first, which loses nothing:
 * integers and float32s are recognised by their values, and cost what their own types would.
 */
export function encodeColumn(writer: BitWriter, column: Column, values: Float64Array, grains: Grains): void {
  const { count } = column;
  let order = FIRST_RUN_ORDER;
  for (let start = 0; start < count; ) {
    const cell = skipPredicted(column, values, start);
    if (cell === start) {
      writer.bits(1, 1);
    } else {
      writer.bits(0, 1);
      writer.golomb(cell === count ? 0 : cell - start, order);
      if (cell === count) break;
      order = nextRunOrder(order, cell - start);
    }
    column.widths[cell] = writeMiss(writer, column, values, cell, grains);
    column.before[cell] = values[cell];
    start = cell + 1;
  }
  column.turn();
}

/** Writes what a reader that has the column's values lacks to follow its later updates. */
export function encodeMotion(writer: BitWriter, column: Column, grains: Grains): void {
  const { last, before, widths, count } = column;
  encodeColumn(writer, new Column(last.subarray(0, count)), before, grains);
  for (let cell = 0; cell < count; cell++) {
    if (!Object.is(last[cell], before[cell])) writer.bits(widths[cell], 7);
  }
}

/** Writes a number in full, in the coarsest grain that holds it. */
export function writeNumber(writer: BitWriter, value: number, grains: Grains): void {
  const grain = grains.of(value, value);
  if (grain >= 0) {
    const folded = fold(toUnits(value, grains.steps[grain]));
    const high = (folded / WORD) | 0;
    const width = widthOf(high, folded | 0);
    writer.golomb(grain, 0);
    writer.golomb(width, 1);
    writeBelowTopBit(writer, high, folded | 0, width);
    return;
  }
  writer.golomb(grains.steps.length + (grain === FLOAT32 ? 0 : 1), 0);
  if (grain === FLOAT32) floatBits.setFloat32(0, value);
  else floatBits.setFloat64(0, value);
  writer.bits(floatBits.getInt32(0), 32);
  if (grain === FLOAT64) writer.bits(floatBits.getInt32(4), 32);
}

/** A column with the same past, to go its own way. */
export function copyColumn({ last, before, widths, count }: Column): Column {
  const copy = new Column(last.subarray(0, count));
  copy.before.set(before.subarray(0, count));
  copy.widths.set(widths.subarray(0, count));
  return copy;
}

/** Whether the same values would be written as the same bits from either column. */
export function areColumnsEqual(a: Column, b: Column): boolean {
  if (a.count !== b.count) return false;
  for (let cell = 0; cell < a.count; cell++) {
    if (!Object.is(a.last[cell], b.last[cell]) || !Object.is(a.before[cell], b.before[cell])) return false;
    if (a.widths[cell] !== b.widths[cell]) return false;
  }
  return true;
}

/** Moves cells on for as long as they are as predicted; returns the first that is not. */
function skipPredicted({ last, before, widths, count }: Column, values: Float64Array, start: number): number {
  let cell = start;
  for (; cell < count; cell++) {
    const value = values[cell];
    if (!Object.is(value, predict(last[cell], before[cell]))) break;
    before[cell] = value;
    widths[cell] = 0;
  }
  return cell;
}

/** Returns the width to remember. Takes arrays and an index because floats are boxed when passed. */
function writeMiss(
  writer: BitWriter,
  column: Column,
  values: Float64Array,
  cell: number,
  grains: Grains,
): number {
  const value = values[cell];
  const last = column.last[cell];
  const before = column.before[cell];
  const predicted = predict(last, before);
  const grain = grains.of(last, before);
  let width = LITERAL;
  let high = 0;
  let low = 0;
  if (Object.is(value, last)) {
    width = HELD;
  } else if (grain >= 0) {
    const step = grains.steps[grain];
    if (isOnGrid(value, step)) {
      const folded = fold(toUnits(value, step) - toUnits(predicted, step));
      high = (folded / WORD) | 0;
      low = folded | 0;
      width = widthOf(high, low);
    }
  } else if ((value << 16) >> 16 !== value && !Number.isNaN(value - predicted)) {
    // Small integers are shorter in full, and the bits of a NaN differ between engines.
    if (grain === FLOAT64) {
      floatBits.setFloat64(0, value, true);
      floatBits.setFloat64(8, predicted, true);
      const valueLow = floatBits.getInt32(0, true);
      const predictedLow = floatBits.getInt32(8, true);
      const borrow = +(valueLow >>> 0 < predictedLow >>> 0);
      const differenceLow = (valueLow - predictedLow) | 0;
      const differenceHigh = (floatBits.getInt32(4, true) - floatBits.getInt32(12, true) - borrow) | 0;
      high = ((differenceHigh << 1) | (differenceLow >>> 31)) ^ (differenceHigh >> 31);
      low = (differenceLow << 1) ^ (differenceHigh >> 31);
      width = widthOf(high, low);
    } else if (Math.fround(value) === value) {
      floatBits.setFloat32(0, value, true);
      floatBits.setFloat32(4, predicted, true);
      const difference = (floatBits.getInt32(0, true) - floatBits.getInt32(4, true)) | 0;
      low = (difference << 1) ^ (difference >> 31);
      width = widthOf(0, low);
    }
  }
  const change = width - column.widths[cell];
  writer.golomb((change << 1) ^ (change >> 31), 1);
  if (width === LITERAL) writeNumber(writer, values[cell], grains);
  else writeBelowTopBit(writer, high, low, width);
  return Math.max(width, 0);
}

function widthOf(high: number, low: number): number {
  return high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high);
}

/** The width already says where the top bit is. */
function writeBelowTopBit(writer: BitWriter, high: number, low: number, width: number): void {
  if (width > 33) writer.bits(high, width - 33);
  if (width > 1) writer.bits(low, Math.min(width - 1, 32));
}
