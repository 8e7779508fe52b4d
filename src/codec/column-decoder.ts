// The layout of what is read here is in docs/codec.md, under "Numbers".
import { type BitReader, unfold } from "./bit-reader.ts";
import { malformed } from "./byte-reader.ts";
import { type Column, FIRST_RUN_ORDER, HELD, LITERAL, nextRunOrder, predict, WORD } from "./column.ts";
import { FLOAT32, FLOAT64, fromUnits, type Grains, toUnits } from "./grains.ts";

/** For setting the bits of floats. It holds nothing between calls. */
const floatBits = new DataView(new ArrayBuffer(8));

/** Reads what `encodeColumn` wrote. The new values are then in `column.last`. */
export function decodeColumn(reader: BitReader, column: Column, grains: Grains): void {
  const { last, before, widths, count } = column;
  let order = FIRST_RUN_ORDER;
  for (let cell = 0; cell < count; cell++) {
    if (reader.bits(1) === 0) {
      const run = reader.golomb(order);
      if (cell + run >= count) throw malformed("a run passes the last number");
      for (const end = run === 0 ? count : cell + run; cell < end; cell++) {
        before[cell] = predict(last[cell], before[cell]);
        widths[cell] = 0;
      }
      if (run === 0) break;
      order = nextRunOrder(order, run);
    }
    readMiss(reader, column, cell, grains);
  }
  column.turn();
}

/** Reads what `encodeMotion` wrote, into a column that is at rest at the right values. */
export function decodeMotion(reader: BitReader, column: Column, grains: Grains): void {
  decodeColumn(reader, column, grains);
  column.turn();
  const { last, before, widths, count } = column;
  for (let cell = 0; cell < count; cell++) {
    widths[cell] = Object.is(last[cell], before[cell]) ? 0 : reader.bits(7);
  }
}

/** Reads what `writeNumber` wrote. */
export function readNumber(reader: BitReader, { steps }: Grains): number {
  const grid = reader.golomb(0);
  if (grid < steps.length) return fromUnits(readUnits(reader, reader.golomb(1)), steps[grid]);
  floatBits.setInt32(0, reader.bits(32));
  if (grid === steps.length) return floatBits.getFloat32(0);
  floatBits.setInt32(4, reader.bits(32));
  return floatBits.getFloat64(0);
}

function readMiss(reader: BitReader, column: Column, cell: number, grains: Grains): void {
  const { before, widths } = column;
  const last = column.last[cell];
  const change = reader.golomb(1);
  const width = widths[cell] + ((change >> 1) ^ -(change & 1));
  if (width < LITERAL || width > 64) throw malformed("a number has an impossible width");
  widths[cell] = Math.max(width, 0);
  if (width < 0) {
    before[cell] = width === HELD ? last : readNumber(reader, grains);
    return;
  }
  const predicted = predict(last, before[cell]);
  const grain = grains.of(last, before[cell]);
  if (grain === FLOAT64) {
    const high = readHighWord(reader, width);
    const low = readLowWord(reader, width);
    const sign = -(low & 1);
    floatBits.setFloat64(0, predicted, true);
    const predictedLow = floatBits.getInt32(0, true);
    const valueLow = (predictedLow + (((low >>> 1) | (high << 31)) ^ sign)) | 0;
    const carry = +(valueLow >>> 0 < predictedLow >>> 0);
    floatBits.setInt32(4, (floatBits.getInt32(4, true) + ((high >>> 1) ^ sign) + carry) | 0, true);
    floatBits.setInt32(0, valueLow, true);
    before[cell] = floatBits.getFloat64(0, true);
  } else if (grain === FLOAT32) {
    const low = readLowWord(reader, width);
    floatBits.setFloat32(0, predicted, true);
    floatBits.setInt32(0, (floatBits.getInt32(0, true) + ((low >>> 1) ^ -(low & 1))) | 0, true);
    before[cell] = floatBits.getFloat32(0, true);
  } else {
    const step = grains.steps[grain];
    before[cell] = fromUnits(toUnits(predicted, step) + readUnits(reader, width), step);
  }
}

function readUnits(reader: BitReader, width: number): number {
  if (width > 53) throw malformed("an integer is too large");
  return unfold(readHighWord(reader, width) * WORD + (readLowWord(reader, width) >>> 0));
}

function readHighWord(reader: BitReader, width: number): number {
  return width > 32 ? (1 << (width - 33)) | reader.bits(width - 33) : 0;
}

function readLowWord(reader: BitReader, width: number): number {
  if (width > 32) return reader.bits(32);
  return width > 0 ? (1 << (width - 1)) | reader.bits(width - 1) : 0;
}
