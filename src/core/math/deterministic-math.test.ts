import fc from "fast-check";
import { expect, test } from "vitest";
import { deterministicMath } from "./deterministic-math.ts";

const ours = deterministicMath as any;
const native = Math as any;
const BINARY = ["atan2", "pow", "hypot"];
const UNARY = Object.keys(ours).filter(
  (name) => ours[name] !== native[name] && name !== "random" && !BINARY.includes(name),
);
const MAGNITUDES = [0, 0.5, 1, 2, 3, 4, 2.5, 710, 1e-200, 1e200, 2 ** 53, 5e-324, Number.MAX_VALUE, Infinity];
const EDGES = [...MAGNITUDES.flatMap((x) => [x, -x]), Number.NaN, undefined, null, "2", true];

/** Zeros, infinities and NaN must match exactly; the rest to within a few units in the last place. */
function mismatch(name: string, args: unknown[]) {
  const [actual, expected] = [ours[name](...args), native[name](...args)];
  const close = actual !== 0 && Math.abs(actual - expected) <= Math.abs(expected) * 1e-15 + 5e-324;
  if (Object.is(actual, expected) || (close && Number.isFinite(expected))) return [];
  return [{ name, args, actual, expected }];
}

test("it has every member of Math, frozen", () => {
  const members = Object.getOwnPropertyNames(Math).filter(
    (name) => !["f16round", "sumPrecise"].includes(name),
  );
  expect(Object.keys(ours).sort()).toEqual(members.sort());
  expect(Object.isFrozen(ours)).toBe(true);
  expect(ours.random).toThrow("ctx.random()");
});

test("edge cases follow ECMAScript", () => {
  const unary = UNARY.flatMap((name) => EDGES.flatMap((x) => mismatch(name, [x])));
  const binary = BINARY.flatMap((name) => EDGES.flatMap((x) => EDGES.flatMap((y) => mismatch(name, [x, y]))));
  const lists = [[], [-3], [1, 2, 2], [Number.NaN, 1, -Infinity], [1e300, 1e300, 1e300], [0, -0, 0]];
  expect([...unary, ...binary, ...lists.flatMap((sides) => mismatch("hypot", sides))]).toEqual([]);
});

test("results are as accurate as the engine's", () => {
  const number = fc.oneof(
    fc.double(),
    fc.integer({ min: -1e6, max: 1e6 }).map((n) => n / 1e6),
    fc.integer({ min: -1e6, max: 1e6 }).map((n) => n / 1e4),
  );
  const samples = fc.sample(fc.tuple(number, number), { seed: 1, numRuns: 5000 });
  const unary = UNARY.flatMap((name) => samples.flatMap(([x]) => mismatch(name, [x])));
  expect([...unary, ...BINARY.flatMap((name) => samples.flatMap((args) => mismatch(name, args)))]).toEqual(
    [],
  );
});

test("answers that authors round or compare are exact", () => {
  for (let n = -1074; n < 1024; n++) expect(ours.log2(ours.pow(2, n))).toBe(n);
  for (let n = 0; n <= 22; n++) {
    expect(ours.pow(10, n)).toBe(Number(`1e${n}`));
    expect(ours.log10(Number(`1e${n}`))).toBe(n);
  }
  for (let n = 1; n < 200; n++) {
    expect([ours.cbrt(n * n * n), ours.hypot(3 * n, 4 * n), ours.pow(n, 5)]).toEqual([
      n,
      5 * n,
      n * n * n * n * n,
    ]);
  }
});
