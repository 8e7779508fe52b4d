// The layout of what is read here is in docs/codec.md, under "Numbers".
import { type BitReader, unfold } from "./bit-reader.ts";
import { malformed } from "./byte-reader.ts";
import {
  type Column,
  FIRST_RUN_ORDER,
  HELD,
  LITERAL,
  nextGuess,
  nextRunOrder,
  predict,
  WORD,
} from "./column.ts";
import { FLOAT32, FLOAT64, type Quantizer } from "./quantizer.ts";

// For setting the bits of floats, low word first. They hold nothing between calls.
const float64s = new Float64Array(new ArrayBuffer(8));
const float32s = new Float32Array(float64s.buffer);
const words = new Int32Array(float64s.buffer);

/** Reads what `encodeColumn` wrote. The new values are then in `column.last`. */
export function decodeColumn(reader: BitReader, column: Column, quantizer: Quantizer): void {
  const { last, before, widths, count, dipLimit } = column;
  let order = FIRST_RUN_ORDER;
  let run = 1;
  // One long loop, since this runs for every number of every tick and a call would box its floats.
  for (let cell = 0; cell < count; cell++) {
    let ahead = reader.peek();
    let flagBits = 1;
    if (ahead >= 0) {
      flagBits = 2;
      if (ahead << 1 >= 0) {
        reader.skip(2);
        run = reader.golomb(order);
        order = nextRunOrder(order, run);
        ahead = reader.peek();
        flagBits = 0;
      }
      if (cell + run >= count) throw malformed();
      for (const end = run === 0 ? count : cell + run; cell < end; cell++) {
        before[cell] = predict(last[cell], before[cell]);
        widths[cell] = 0;
      }
      if (run === 0) break;
    }

    ahead <<= flagBits;
    const codeBits = (Math.clz32(ahead) << 1) + 2;
    const change = ((ahead >>> (32 - codeBits)) - 2) | 0;
    const guess = widths[cell];
    const width = (guess + ((change >> 1) ^ -(change & 1))) | 0;
    if (codeBits > 16 || width < LITERAL || width > 64) throw malformed();
    reader.skip(flagBits + codeBits);
    widths[cell] = nextGuess(guess, width, dipLimit);
    const latest = last[cell];
    if (width < 0) {
      before[cell] = width === HELD ? latest : readNumber(reader, quantizer);
      continue;
    }

    const top = readTop(reader, width);
    const high = width > 32 ? top : 0;
    const low = width > 32 ? reader.bits(32) : top;
    const sign = -(low & 1) | 0;
    const differenceLow = ((low >>> 1) | (high << 31)) ^ sign;
    const differenceHigh = (high >>> 1) ^ sign;
    const earlier = before[cell];
    const predicted = predict(latest, earlier);
    const unit = quantizer.of(latest, earlier);
    if (unit === FLOAT64) {
      float64s[0] = predicted;
      const predictedLow = words[0];
      const valueLow = (predictedLow + differenceLow) | 0;
      const carry = ((predictedLow & differenceLow) | ((predictedLow | differenceLow) & ~valueLow)) >>> 31;
      words[1] += differenceHigh + carry;
      words[0] = valueLow;
      before[cell] = float64s[0];
    } else if (unit === FLOAT32) {
      float32s[0] = predicted;
      words[0] += differenceLow;
      before[cell] = float32s[0];
    } else {
      const grid = quantizer.grids[unit];
      before[cell] = grid.fromUnits(
        grid.toUnits(predicted) + (differenceHigh * WORD + (differenceLow >>> 0)),
      );
    }
  }
  column.turn();
}

/** Reads what `encodeMotion` wrote, into a column that is at rest at the right values. */
export function decodeMotion(reader: BitReader, column: Column, quantizer: Quantizer): void {
  decodeColumn(reader, column, quantizer);
  column.turn();
  const { last, before, widths, count } = column;
  for (let cell = 0; cell < count; cell++) {
    widths[cell] = Object.is(last[cell], before[cell]) ? 0 : reader.bits(7);
  }
}

/** Reads what `writeNumber` wrote. */
export function readNumber(reader: BitReader, { grids }: Quantizer): number {
  const grid = reader.golomb(0);
  if (grid < grids.length) return grids[grid].fromUnits(readUnits(reader, reader.golomb(1)));
  if (grid > grids.length) words[1] = reader.bits(32);
  words[0] = reader.bits(32);
  return grid > grids.length ? float64s[0] : float32s[0];
}

function readUnits(reader: BitReader, width: number): number {
  if (width > 53) throw malformed();
  const top = readTop(reader, width);
  return unfold(width > 32 ? top * WORD + (reader.bits(32) >>> 0) : top >>> 0);
}

/** The word that holds the top bit of an integer of this width. The width implies that bit, so it is not sent. */
function readTop(reader: BitReader, width: number): number {
  const bits = (width - 1) & 31;
  return width === 0 ? 0 : (1 << bits) | reader.bits(bits);
}
