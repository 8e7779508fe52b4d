/*
 * A parity is a weighted sum, in GF(256), of a run of segments. Runs overlap from one tick to the next, and the weights
 * are a Cauchy matrix's, so a second loss in a run waits for the next parity and not for a round trip.
 */
import { malformed } from "../../codec/byte-reader.ts";
import {
  MAX_PARITY_SEGMENTS,
  type Parity,
  SEGMENT_BYTES,
  type Segment,
  WINDOW_SEGMENTS,
} from "./datagram.ts";

/** A segment is summed as its length and `continues` in two bytes, and then its bytes. */
const LENGTH_BYTES = 2;
/** More losses than this at once are left to be sent again. */
const MAX_EQUATIONS = 8;
const POLYNOMIAL = 0x11d;

/** `a * b` is at `a * 256 + b`. */
const PRODUCTS = multiplicationTable();

function multiplicationTable(): Uint8Array {
  const table = new Uint8Array(256 * 256);
  for (let a = 0; a < 256; a++) {
    for (let b = 1; b < 256; b++) {
      const doubled = table[a * 256 + (b >> 1)] << 1;
      table[a * 256 + b] = (doubled > 255 ? doubled ^ POLYNOMIAL : doubled) ^ (b & 1 ? a : 0);
    }
  }
  return table;
}

function inverse(a: number): number {
  return PRODUCTS.indexOf(1, a * 256) & 255;
}

function weightOf(row: number, number: number): number {
  return inverse((row | 128) ^ (number % 128));
}

function addBytes(sum: Uint8Array, offset: number, bytes: Uint8Array, weight: number): void {
  const base = weight * 256;
  for (let index = 0; index < bytes.length; index++) sum[offset + index] ^= PRODUCTS[base + bytes[index]];
}

function addSegment(sum: Uint8Array, { bytes, continues }: Segment, weight: number): void {
  const length = bytes.length * 2 + Number(continues);
  sum[0] ^= PRODUCTS[weight * 256 + (length & 255)];
  sum[1] ^= PRODUCTS[weight * 256 + (length >> 8)];
  addBytes(sum, LENGTH_BYTES, bytes, weight);
}

/** The segments' numbers follow one another. */
export function parityOf(segments: readonly Segment[], row: number): Parity {
  const sum = new Uint8Array(LENGTH_BYTES + Math.max(...segments.map(({ bytes }) => bytes.length)));
  for (const segment of segments) addSegment(sum, segment, weightOf(row, segment.number));
  return { first: segments[0].number, count: segments.length, row, sum };
}

/** What a parity still says of the segments that are missing. */
interface Equation {
  /** By segment number. */
  readonly weights: Map<number, number>;
  readonly sum: Uint8Array;
}

/** Rebuilds lost segments from parities, by Gauss-Jordan elimination. */
export class ParityDecoder {
  readonly #known = new Map<number, Segment>();
  #equations: Equation[] = [];

  /** Takes what a datagram held, and returns the segments that follow from it. `ack` is the first that is lacking. */
  repair(segments: readonly Segment[], parity: Parity | undefined, ack: number): Segment[] {
    if (parity && parity.first + parity.count > ack + WINDOW_SEGMENTS)
      throw malformed("a parity beyond the window");
    const known = this.#known;
    for (const segment of segments) known.set(segment.number, segment);
    for (const number of known.keys()) if (number < ack - MAX_PARITY_SEGMENTS) known.delete(number);
    if (parity && parity.first + parity.count > ack) this.#equations.push(equationOf(parity));
    if (this.#equations.length === 0) return [];
    for (const equation of this.#equations) this.#substitute(equation);
    // What came by the stream is not known here, and will never be.
    this.#equations = this.#equations
      .filter(({ weights }) => weights.size > 0 && Math.min(...weights.keys()) >= ack)
      .slice(-MAX_EQUATIONS);
    for (const equation of this.#equations) this.#eliminate(equation);
    const repaired = this.#equations.filter(({ weights }) => weights.size === 1).map(solve);
    for (const segment of repaired) known.set(segment.number, segment);
    return repaired;
  }

  #substitute({ weights, sum }: Equation): void {
    for (const [number, weight] of weights) {
      const segment = this.#known.get(number);
      if (!segment) continue;
      addSegment(sum, segment, weight);
      weights.delete(number);
    }
  }

  /** Takes this equation's first segment out of the others. */
  #eliminate(pivot: Equation): void {
    if (pivot.weights.size === 0) return;
    const first = Math.min(...pivot.weights.keys());
    const scale = inverse(pivot.weights.get(first) as number);
    for (const { weights, sum } of this.#equations) {
      const factor = PRODUCTS[scale * 256 + (weights.get(first) ?? 0)];
      if (factor === 0 || sum === pivot.sum) continue;
      addBytes(sum, 0, pivot.sum, factor);
      for (const [number, weight] of pivot.weights) {
        const left = (weights.get(number) ?? 0) ^ PRODUCTS[factor * 256 + weight];
        if (left === 0) weights.delete(number);
        else weights.set(number, left);
      }
    }
  }
}

function equationOf({ first, count, row, sum }: Parity): Equation {
  const equation = { weights: new Map(), sum: new Uint8Array(LENGTH_BYTES + SEGMENT_BYTES) };
  equation.sum.set(sum);
  for (let number = first; number < first + count; number++)
    equation.weights.set(number, weightOf(row, number));
  return equation;
}

function solve({ weights, sum }: Equation): Segment {
  const [[number, weight]] = weights;
  const whole = new Uint8Array(sum.length);
  addBytes(whole, 0, sum, inverse(weight));
  const length = (whole[0] + whole[1] * 256) >> 1;
  if (length > SEGMENT_BYTES) throw malformed("a parity that does not fit its segments");
  return {
    number,
    bytes: whole.subarray(LENGTH_BYTES, LENGTH_BYTES + length),
    continues: (whole[0] & 1) === 1,
  };
}
