import fc from "fast-check";
import { expect, test } from "vitest";
import { deterministicMath } from "../../../core/math/deterministic-math.ts";
import { MathOps } from "./math-ops.ts";

const { PI } = Math;

test("the functions of Math are the deterministic ones", () => {
  expect([MathOps.sin, MathOps.atan2, MathOps.pow]).toEqual([
    deterministicMath.sin,
    deterministicMath.atan2,
    deterministicMath.pow,
  ]);
  expect([MathOps.PI_2, MathOps.PI_HALF, 180 * MathOps.Deg2Rad, PI * MathOps.Rad2Deg]).toEqual([
    2 * PI,
    PI / 2,
    PI,
    180,
  ]);
});

test("ranges", () => {
  expect([-5, 2, 9].map((value) => MathOps.clamp(value, 1, 3))).toEqual([1, 2, 3]);
  expect([-1, 0.5, 2].map(MathOps.clamp01)).toEqual([0, 0.5, 1]);
  expect(MathOps.lerp(10, 20, 0.25)).toBe(12.5);
  expect([-1, -4, 5, -1e-20].map((value) => MathOps.repeat(value, 4))).toEqual([3, 0, 1, 0]);
});

test("angles turn the shorter way", () => {
  expect(MathOps.normalizeAngle(-PI)).toBe(PI);
  expect(MathOps.angleDifference(3, -3)).toBeCloseTo(2 * PI - 6);
  expect(MathOps.lerpAngle(3, -3, 0.5)).toBeCloseTo(PI);
  expect(MathOps.rotateTowards(3, -3, 0.2)).toBeCloseTo(3.2 - 2 * PI);
  expect(MathOps.rotateTowards(1, 1.1, 0.2)).toBeCloseTo(1.1);
  fc.assert(
    fc.property(fc.double({ min: -1000, max: 1000, noNaN: true }), (angle) => {
      const normal = MathOps.normalizeAngle(angle);
      expect(normal > -PI && normal <= PI).toBe(true);
      expect(Math.cos(normal - angle)).toBeCloseTo(1, 9);
    }),
    { seed: 1 },
  );
});
