import fc from "fast-check";
import { expect, test } from "vitest";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import { stableSort } from "./stable-sort.ts";

const lists = fc.array(fc.option(fc.record({ key: fc.nat(9), id: fc.nat() }), { nil: undefined }), {
  maxLength: 200,
  size: "max",
});

test("it agrees with the built-in sort, and takes a boolean comparator to mean the same", () => {
  fc.assert(
    fc.property(lists, (list) => {
      const expected = list.toSorted((a: any, b: any) => a.key - b.key);
      expect(stableSort([...list], (a: any, b: any) => a.key - b.key)).toEqual(expected);
      expect(stableSort([...list], (a: any, b: any): any => a.key > b.key)).toEqual(expected);
    }),
    { seed: 1 },
  );
});

test("a comparator that answers at random loses nothing, and one that throws changes nothing", () => {
  const list = Array.from({ length: 100 }, (_, at) => at);
  const answers = fc.sample(fc.integer({ min: -1, max: 1 }), { seed: 1, numRuns: 1000 });
  const shuffled = stableSort([...list], () => answers.pop()!);
  expect(shuffled).not.toEqual(list);
  expect(shuffled.toSorted((a, b) => a - b)).toEqual(list);
  const kept = [...shuffled];
  expect(() =>
    stableSort(shuffled, (a: any, b: any) => (b === 50 || a === 50 ? JSON.parse("{") : a - b)),
  ).toThrow();
  expect(shuffled).toEqual(kept);
});

test.each([2, 5, 52])(
  "a random comparator sends the first of %i items to either half about as often",
  (length) => {
    const random = new KeyedRandom(new Uint8Array(16));
    const deck = Array.from({ length }, (_, card) => card);
    const places = Array.from({ length: 1000 }, () =>
      stableSort([...deck], () => random.next() - 0.5).indexOf(0),
    );
    const mean = places.reduce((sum, place) => sum + place) / places.length / (length - 1);
    expect(Math.abs(mean - 0.5)).toBeLessThan(0.12);
  },
);
