import { deterministicMath } from "../../../core/math/deterministic-math.ts";

const { PI } = Math;
const PI_2 = 2 * PI;

/** `value`, held between `min` and `max`. */
function clamp(value: number, min: number, max: number): number {
  return Math.max(min, Math.min(value, max));
}

/** `value`, held between 0 and 1. */
function clamp01(value: number): number {
  return clamp(value, 0, 1);
}

/** The point a fraction `t` of the way from `from` to `to`. */
function lerp(from: number, to: number, t: number): number {
  return from + (to - from) * t;
}

/** `value`, wrapped into [0, `length`). */
function repeat(value: number, length: number): number {
  const rest = value % length;
  return rest < 0 ? (rest + length) % length : rest + 0;
}

/** The same direction, in (-π, π]. */
function normalizeAngle(radians: number): number {
  return radians > -PI && radians <= PI ? radians : PI - repeat(PI - radians, PI_2);
}

/** The shortest turn from one direction to another, in (-π, π]. */
function angleDifference(from: number, to: number): number {
  return normalizeAngle(to - from);
}

/** The direction a fraction `t` of the shorter way from `from` to `to`. */
function lerpAngle(from: number, to: number, t: number): number {
  return from + angleDifference(from, to) * t;
}

/** `from`, turned the shorter way towards `to` by at most `maxTurn`. */
function rotateTowards(from: number, to: number, maxTurn: number): number {
  return normalizeAngle(from + clamp(angleDifference(from, to), -maxTurn, maxTurn));
}

const helpers = {
  /** A full turn. */
  PI_2,
  /** A quarter turn. */
  PI_HALF: PI / 2,
  /** Multiply degrees by this for radians. */
  Deg2Rad: PI / 180,
  /** Multiply radians by this for degrees. */
  Rad2Deg: 180 / PI,
  clamp,
  clamp01,
  lerp,
  repeat,
  normalizeAngle,
  angleDifference,
  lerpAngle,
  rotateTowards,
};

/** All of `Math` but `random`, with the same bits on every engine, and helpers for ranges and angles. */
export const MathOps: Readonly<Omit<Math, "random"> & typeof helpers> = /* @__PURE__ */ Object.freeze({
  ...deterministicMath,
  ...helpers,
});
