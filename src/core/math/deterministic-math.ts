import { TickworkError } from "../errors.ts";
import * as stdlib from "./stdlib.ts";

// Between these, a sum of squares has neither overflowed nor lost digits to underflow.
const LEAST_SAFE_SQUARE = 1e-280;
const GREATEST_SAFE_SQUARE = 1e300;
// Past this, e^x overflows, though half of it may not.
const GREATEST_EXPONENT = 709;

// The next four steer round the arguments, mostly negative ones, for which stdlib departs from ECMAScript.

function pow(base: number, exponent: number): number {
  const x = +base;
  const y = +exponent;
  if (y === 2) return x * x;
  if (y === 0) return 1;
  if (Math.abs(x) === 1 && !Number.isFinite(y)) return Number.NaN;
  if (x > 0) return stdlib.pow(x, y);
  if (x < 0 && x > -Infinity && Math.floor(y) !== y) return Number.NaN;
  const magnitude = stdlib.pow(Math.abs(x), y);
  return Math.abs(y % 2) === 1 && !Object.is(x, 0) ? -magnitude : magnitude;
}

function atan2(y: number, x: number): number {
  return y < 0 ? -stdlib.atan2(-y, +x) : stdlib.atan2(+y, +x);
}

function sinh(x: number): number {
  return x < 0 ? -stdlib.sinh(-x) : stdlib.sinh(+x);
}

function cosh(x: number): number {
  return Math.abs(x) > GREATEST_EXPONENT ? stdlib.sinh(Math.abs(x)) : stdlib.cosh(+x);
}

function hypot(...sides: number[]): number {
  const squares = sides.length === 2 ? sides[0] * sides[0] + sides[1] * sides[1] : sumOfSquares(sides);
  if (squares > LEAST_SAFE_SQUARE && squares < GREATEST_SAFE_SQUARE) return Math.sqrt(squares);
  return scaledHypot(...sides);
}

function sumOfSquares(sides: readonly number[]): number {
  let sum = 0;
  for (const side of sides) sum += side * side;
  return sum;
}

function scaledHypot(...sides: number[]): number {
  const lengths = sides.map(Math.abs);
  // An infinite side wins even over NaN.
  if (lengths.includes(Infinity)) return Infinity;
  const longest = Math.max(0, ...lengths);
  return longest === 0 ? 0 : longest * Math.sqrt(sumOfSquares(lengths.map((length) => length / longest)));
}

function random(): never {
  throw new TickworkError("forbidden-api", "Math.random() differs on every machine. Use ctx.random().");
}

const { abs, ceil, clz32, floor, fround, imul, max, min, round, sign, sqrt, trunc } = Math;
const { E, LN10, LN2, LOG10E, LOG2E, PI, SQRT1_2, SQRT2 } = Math;

/**
 * `Math` with the same bits on every engine. Functions that ECMAScript specifies exactly are the
 * engine's own; those that it lets engines approximate are plain arithmetic. `random` throws.
 */
export const deterministicMath: Math = Object.freeze({
  ...{ E, LN10, LN2, LOG10E, LOG2E, PI, SQRT1_2, SQRT2 },
  ...{ abs, ceil, clz32, floor, fround, imul, max, min, round, sign, sqrt, trunc },
  // The unary plus converts arguments as the built-in functions do.
  acos: (x: number) => stdlib.acos(+x),
  acosh: (x: number) => stdlib.acosh(+x),
  asin: (x: number) => stdlib.asin(+x),
  asinh: (x: number) => stdlib.asinh(+x),
  atan: (x: number) => stdlib.atan(+x),
  atan2,
  atanh: (x: number) => stdlib.atanh(+x),
  cbrt: (x: number) => stdlib.cbrt(+x),
  cos: (x: number) => stdlib.cos(+x),
  cosh,
  exp: (x: number) => stdlib.exp(+x),
  expm1: (x: number) => stdlib.expm1(+x),
  hypot,
  log: (x: number) => stdlib.ln(+x),
  log10: (x: number) => stdlib.log10(+x),
  log1p: (x: number) => stdlib.log1p(+x),
  log2: (x: number) => stdlib.log2(+x),
  pow,
  random,
  sin: (x: number) => stdlib.sin(+x),
  sinh,
  tan: (x: number) => stdlib.tan(+x),
  tanh: (x: number) => stdlib.tanh(+x),
  [Symbol.toStringTag]: "Math",
});
