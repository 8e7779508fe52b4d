// The layout of what is written here is in docs/codec.md, under "Numbers".
import { type BitWriter, fold } from "./bit-writer.ts";
import { Column, FIRST_RUN_ORDER, HELD, LITERAL, nextGuess, predict, WORD } from "./column.ts";
import { GRID_RESIDUALS, type GridBatch, measureOnGrids, OFF_GRID, widthOf } from "./grid-residuals.ts";
import { FLOAT32, type Quantizer } from "./quantizer.ts";

/** Bits are handed to the writer when this much of `fields` is used. A miss adds at most 10. */
const FIELDS_END = 1024;
/** After passing over this many cells at rest, it looks for more within `MIN_SPAN`. */
const MIN_SKIP = 32;
const MIN_SPAN = 8;

/** In place of a count in `fields`: a run lies between the cell before this and the cell after it. */
export const RUN_MARK = -1;

// An import is looked up and checked at each use, and a constant of this module is not.
const [held, literal, offGrid, gridResiduals] = [HELD, LITERAL, OFF_GRID, GRID_RESIDUALS];
const [guessAfter, predictFrom, runMark] = [nextGuess, predict, RUN_MARK];

// These hold nothing between calls.
/** What is to be written, as `BitWriter.fields` takes it. */
const fields = new Int32Array(FIELDS_END + 10);
// For reading the bits of floats, low word first.
const float64s = new Float64Array(new ArrayBuffer(16));
const float32s = new Float32Array(float64s.buffer);
const words = new Int32Array(float64s.buffer);

/** How far the encoding of one column has got. */
interface Cursor extends GridBatch {
  cell: number;
  /** Where `encodeCells` stops. */
  spanEnd: number;
  /** The cell after the last miss. */
  runStart: number;
  lastRun: number;
  order: number;
  /** Whether runs are left to the writer. */
  readonly marksRuns: boolean;
}

/**
 * Writes how `values` differ from what `column` predicts, and moves the column on to them.
 * Any other typed array goes through `Float64Array.prototype.set` first, which loses nothing:
 * integers and float32s are recognised by their values, and cost what their own types would.
 * Without `hasNegativeZeros` the bits are the same, and runs of cells at rest are passed over sooner.
 */
export function encodeColumn(
  writer: BitWriter,
  column: Column,
  values: Float64Array,
  quantizer: Quantizer,
  hasNegativeZeros = true,
): void {
  const { runStart, order } = encodeMisses(writer, column, values, quantizer, hasNegativeZeros, false);
  if (runStart < column.count) writer.golomb(0, order, 2);
}

/** As `encodeColumn`, with a `RUN_MARK` in place of each run. Returns the cell after the last miss. */
export function encodeSegments(
  writer: BitWriter,
  column: Column,
  values: Float64Array,
  quantizer: Quantizer,
  hasNegativeZeros: boolean,
): number {
  return encodeMisses(writer, column, values, quantizer, hasNegativeZeros, true).runStart;
}

function encodeMisses(
  writer: BitWriter,
  column: Column,
  values: Float64Array,
  quantizer: Quantizer,
  hasNegativeZeros: boolean,
  marksRuns: boolean,
): Cursor {
  const { count } = column;
  const cursor = {
    cell: 0,
    spanEnd: hasNegativeZeros ? count : 0,
    runStart: 0,
    lastRun: 1,
    order: FIRST_RUN_ORDER,
    batchStart: 0,
    batchEnd: 0,
    marksRuns,
  };
  const hasSteps = quantizer.grids.length > 1;
  for (let span = MIN_SPAN; cursor.cell < count; ) {
    if (cursor.cell >= cursor.spanEnd) {
      const start = cursor.cell;
      cursor.cell = nextMoving(column, values, start);
      // Where little rests, it soon stops looking.
      span = cursor.cell - start >= MIN_SKIP ? MIN_SPAN : Math.min(4 * span, count);
      cursor.spanEnd = Math.min(cursor.cell + span, count);
    }
    const need = encodeCells(writer, column, values, hasSteps, cursor);
    if (need === "number") writeNumber(writer, values[cursor.cell - 1], quantizer);
    else if (need === "grids") measureOnGrids(column, values, quantizer, cursor.cell, cursor);
  }
  column.turn();
  return cursor;
}

/** The first cell from `start` that is not at rest, or one of the three before it. Such cells have nothing to note. */
function nextMoving({ last, before, count }: Column, values: Float64Array, start: number): number {
  let a = start;
  void (values[a] + last[a] + before[a]);
  for (; ((a + 4) | 0) < count; a = (a + 4) | 0) {
    const b = (a + 1) | 0;
    const c = (a + 2) | 0;
    const d = (a + 3) | 0;
    if (values[a] !== last[a] || last[a] !== before[a] || values[b] !== last[b] || last[b] !== before[b])
      break;
    if (values[c] !== last[c] || last[c] !== before[c] || values[d] !== last[d] || last[d] !== before[d])
      break;
  }
  return a;
}

/**
 * Encodes cells until the span ends, or until it needs something that takes a real call. This runs for every
 * number of every tick, and one call in the loop, however rare, makes all of it half as fast.
 */
function encodeCells(
  writer: BitWriter,
  { last, before, widths, dipLimit }: Column,
  values: Float64Array,
  hasSteps: boolean,
  cursor: Cursor,
): "number" | "grids" | "more" {
  let need: "number" | "grids" | "more" = "more";
  let { cell, runStart } = cursor;
  const count = cursor.spanEnd;
  let end = 0;
  // Reading each array here has the compiler check it once, and not in every turn of the loop.
  void (values[cell] + last[cell] + before[cell] + widths[cell] + (count | 0));
  for (; cell < count; cell = (cell + 1) | 0) {
    const value = values[cell];
    const latest = last[cell];
    const earlier = before[cell];
    const predicted = predictFrom(latest, earlier);
    if (Object.is(value, predicted)) {
      before[cell] = value;
      widths[cell] = 0;
      continue;
    }
    if (end >= FIELDS_END) break;

    let width = offGrid;
    let high = 0;
    let low = 0;
    if (value === latest && Object.is(value, latest)) {
      width = held;
    } else if (hasSteps || Math.floor(latest) === latest) {
      if (cell >= cursor.batchEnd) {
        need = "grids";
        break;
      }
      const at = (3 * (cell - cursor.batchStart)) | 0;
      width = gridResiduals[at];
      high = gridResiduals[(at + 1) | 0];
      low = gridResiduals[(at + 2) | 0];
    }
    if (width !== offGrid) {
      // It is measured.
    } else if ((Math.floor(value) === value && Math.abs(value) < 32_768) || Number.isNaN(value - predicted)) {
      // A small integer is shorter in full. The bits of a NaN differ between engines, so no residual may involve one.
      width = literal;
    } else if (Math.fround(latest) !== latest || Math.fround(earlier) !== earlier) {
      float64s[0] = value;
      float64s[1] = predicted;
      const valueLow = words[0];
      const predictedLow = words[2];
      const differenceLow = (valueLow - predictedLow) | 0;
      const borrow = ((~valueLow & predictedLow) | (~(valueLow ^ predictedLow) & differenceLow)) >>> 31;
      const differenceHigh = (words[1] - words[3] - borrow) | 0;
      high = ((differenceHigh << 1) | (differenceLow >>> 31)) ^ (differenceHigh >> 31);
      low = (differenceLow << 1) ^ (differenceHigh >> 31);
      width = high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high);
    } else if (Math.fround(value) === value) {
      float32s[0] = value;
      float32s[1] = predicted;
      const difference = (words[0] - words[1]) | 0;
      low = (difference << 1) ^ (difference >> 31);
      width = (32 - Math.clz32(low)) | 0;
    } else {
      width = literal;
    }
    before[cell] = value;

    let flagBits = 1;
    if (cell !== runStart) {
      const run = (cell - runStart) | 0;
      flagBits = 2;
      if (cursor.marksRuns) {
        fields[end] = runStart;
        fields[(end + 1) | 0] = runMark;
        fields[(end + 2) | 0] = cell;
        end = (end + 4) | 0;
        flagBits = 0;
      } else if (run !== cursor.lastRun) {
        // Two zeros, and the length in the Exp-Golomb code.
        const shifted = (run + (1 << cursor.order)) | 0;
        const shiftedBits = (32 - Math.clz32(shifted)) | 0;
        fields[end] = 0;
        fields[(end + 1) | 0] = shiftedBits - cursor.order + 1;
        fields[(end + 2) | 0] = shifted;
        fields[(end + 3) | 0] = shiftedBits;
        end = (end + 4) | 0;
        // `nextRunOrder`, which is needed too seldom for the compiler to inline it.
        cursor.order = (cursor.order + 33 - Math.clz32(run)) >> 1;
        cursor.lastRun = run;
        flagBits = 0;
      }
    }
    runStart = (cell + 1) | 0;

    // A 1 in `flagBits` bits, the change in width, and the residual below its top bit. They nearly always fit in a word.
    const guess = widths[cell];
    widths[cell] = guessAfter(guess, width, dipLimit);
    const change = (width - guess) | 0;
    const code = (((change << 1) ^ (change >> 31)) + 2) | 0;
    const codeBits = (62 - (Math.clz32(code) << 1)) | 0;
    let field = (((flagBits + 1) >> 1) << codeBits) | code;
    let fieldBits = (flagBits + codeBits) | 0;
    const topBits = width > 0 ? (width - 1) & 31 : 0;
    if (((fieldBits + topBits) | 0) > 32) {
      fields[end] = field;
      fields[(end + 1) | 0] = fieldBits;
      end = (end + 2) | 0;
      field = fieldBits = 0;
    }
    const top = (width > 32 ? high : low) & ~(-1 << topBits);
    fields[end] = (field << topBits) | top;
    fields[(end + 1) | 0] = fieldBits + topBits;
    end = (end + 2) | 0;
    if (width > 32) {
      fields[end] = low;
      fields[(end + 1) | 0] = 32;
      end = (end + 2) | 0;
    }
    if (width === literal) {
      need = "number";
      cell = runStart;
      break;
    }
  }
  writer.fields(fields, end);
  cursor.cell = cell;
  cursor.runStart = runStart;
  return need;
}

/** Writes what a reader that has the column's values lacks to follow its later updates. */
export function encodeMotion(writer: BitWriter, column: Column, quantizer: Quantizer): void {
  const { last, before, widths, count } = column;
  encodeColumn(writer, new Column(last.subarray(0, count)), before, quantizer);
  for (let cell = 0; cell < count; cell++) {
    if (!Object.is(last[cell], before[cell])) writer.bits(widths[cell], 7);
  }
}

/** Writes a number in full, in the coarsest unit that holds it. */
export function writeNumber(writer: BitWriter, value: number, quantizer: Quantizer): void {
  const unit = quantizer.of(value, value);
  if (unit >= 0) {
    const folded = fold(quantizer.grids[unit].toUnits(value));
    const high = (folded / WORD) | 0;
    const width = widthOf(high, folded | 0);
    writer.golomb(unit, 0);
    writer.golomb(width, 1);
    if (width > 33) writer.bits(high, width - 33);
    if (width > 1) writer.bits(folded | 0, Math.min(width - 1, 32));
    return;
  }
  writer.golomb(quantizer.grids.length + (unit === FLOAT32 ? 0 : 1), 0);
  if (unit === FLOAT32) {
    float32s[0] = value;
  } else {
    float64s[0] = value;
    writer.bits(words[1], 32);
  }
  writer.bits(words[0], 32);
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
