// The layout of what is written here is in docs/codec.md, under "Numbers".
import { type BitWriter, fold } from "./bit-writer.ts";
import { Column, FIRST_RUN_ORDER, HELD, LITERAL, nextGuess, nextRunOrder, predict, WORD } from "./column.ts";
import { FLOAT32, FLOAT64, type Grains } from "./grains.ts";

/** After this many cells at rest, more are likely to follow. */
const LONG_REST_CELLS = 4;

// For reading the bits of floats, low word first. They hold nothing between calls.
const float64s = new Float64Array(new ArrayBuffer(16));
const float32s = new Float32Array(float64s.buffer);
const words = new Int32Array(float64s.buffer);

/**
 * Writes how `values` differ from what `column` predicts, and moves the column on to them.
 * Any other typed array goes through `Float64Array.prototype.set` first, which loses nothing:
 * integers and float32s are recognised by their values, and cost what their own types would.
 */
export function encodeColumn(writer: BitWriter, column: Column, values: Float64Array, grains: Grains): void {
  const { last, before, widths, count } = column;
  let order = FIRST_RUN_ORDER;
  let lastRun = 1;
  let start = 0;
  let stirred = 0;
  // One long loop, since this runs for every number of every tick and a call would box its floats.
  for (let cell = 0; cell < count; cell++) {
    const value = values[cell];
    const latest = last[cell];
    const earlier = before[cell];
    const predicted = predict(latest, earlier);
    if (Object.is(value, predicted)) {
      if (!Object.is(value, earlier)) {
        before[cell] = value;
        widths[cell] = 0;
        stirred = cell;
      } else if (cell - stirred > LONG_REST_CELLS) {
        cell = skipResting(column, values, cell + 1) - 1;
        stirred = cell;
      }
      continue;
    }
    before[cell] = value;
    const run = cell - start;
    start = cell + 1;
    stirred = cell;
    let flagBits = run === 0 ? 1 : 2;
    if (run > 0 && run !== lastRun) {
      writer.golomb(run, order, 2);
      order = nextRunOrder(order, run);
      lastRun = run;
      flagBits = 0;
    }

    const grain = grains.of(latest, earlier);
    let width = LITERAL;
    let high = 0;
    let low = 0;
    if (Object.is(value, latest)) {
      width = HELD;
    } else if (grain >= 0) {
      const grid = grains.grids[grain];
      if (grid.holds(value)) {
        const folded = fold(grid.toUnits(value) - grid.toUnits(predicted));
        high = (folded / WORD) | 0;
        low = folded | 0;
        width = widthOf(high, low);
      }
    } else if (isShorterInFull(value) || Number.isNaN(value - predicted)) {
      // The bits of a NaN differ between engines, so no residual may involve one.
    } else if (grain === FLOAT64) {
      float64s[0] = value;
      float64s[1] = predicted;
      const valueLow = words[0];
      const predictedLow = words[2];
      const differenceLow = (valueLow - predictedLow) | 0;
      const borrow = ((~valueLow & predictedLow) | (~(valueLow ^ predictedLow) & differenceLow)) >>> 31;
      const differenceHigh = (words[1] - words[3] - borrow) | 0;
      high = ((differenceHigh << 1) | (differenceLow >>> 31)) ^ (differenceHigh >> 31);
      low = (differenceLow << 1) ^ (differenceHigh >> 31);
      width = widthOf(high, low);
    } else if (Math.fround(value) === value) {
      float32s[0] = value;
      float32s[1] = predicted;
      const difference = (words[0] - words[1]) | 0;
      low = (difference << 1) ^ (difference >> 31);
      width = widthOf(0, low);
    }

    const guess = widths[cell];
    widths[cell] = nextGuess(guess, width);
    writeMiss(writer, flagBits, (width - guess) | 0, width, high, low);
    if (width === LITERAL) writeNumber(writer, values[cell], grains);
  }
  if (start < count) writer.golomb(0, order, 2);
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
    const folded = fold(grains.grids[grain].toUnits(value));
    const high = (folded / WORD) | 0;
    const width = widthOf(high, folded | 0);
    writer.golomb(grain, 0);
    writer.golomb(width, 1);
    if (width > 33) writer.bits(high, width - 33);
    if (width > 1) writer.bits(folded | 0, Math.min(width - 1, 32));
    return;
  }
  writer.golomb(grains.grids.length + (grain === FLOAT32 ? 0 : 1), 0);
  if (grain === FLOAT32) {
    float32s[0] = value;
  } else {
    float64s[0] = value;
    writer.word(words[1]);
  }
  writer.word(words[0]);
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

/** Passes over cells that stay at rest, four at a time, which halves the cost; returns where it stopped. */
function skipResting({ last, before, count }: Column, values: Float64Array, start: number): number {
  let cell = start;
  for (; cell + 4 <= count; cell += 4) {
    if (!areSame(values[cell], last[cell], before[cell])) break;
    if (!areSame(values[cell + 1], last[cell + 1], before[cell + 1])) break;
    if (!areSame(values[cell + 2], last[cell + 2], before[cell + 2])) break;
    if (!areSame(values[cell + 3], last[cell + 3], before[cell + 3])) break;
  }
  return cell;
}

function areSame(a: number, b: number, c: number): boolean {
  return Object.is(a, b) && Object.is(b, c);
}

/**
 * Writes a 1 in `flagBits` bits, the change in width, and the residual below its top bit. The
 * first three fields nearly always fit in one word, and writing them as one is much faster.
 */
function writeMiss(
  writer: BitWriter,
  flagBits: number,
  change: number,
  width: number,
  high: number,
  low: number,
): void {
  const code = (((change << 1) ^ (change >> 31)) + 2) | 0;
  const codeBits = (62 - (Math.clz32(code) << 1)) | 0;
  const head = (((flagBits + 1) >> 1) << codeBits) | code;
  const headBits = (flagBits + codeBits) | 0;
  const isLong = width > 32;
  const top = isLong ? high : low;
  const topBits = width > 0 ? (width - 1) & 31 : 0;
  const bitCount = (headBits + topBits) | 0;
  if (bitCount <= 32) {
    writer.bits((head << topBits) | (top & ~(-1 << topBits)), bitCount);
  } else {
    writer.bits(head, headBits);
    writer.bits(top, topBits);
  }
  if (isLong) writer.word(low);
}

function isShorterInFull(value: number): boolean {
  return Math.floor(value) === value && Math.abs(value) < 32_768;
}

function widthOf(high: number, low: number): number {
  return high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high);
}
