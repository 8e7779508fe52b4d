import { expect, test } from "vitest";
import { KeyedRandom } from "../../../core/math/keyed-random.ts";
import { SEED } from "../fixtures/worlds.ts";
import { PRNG } from "./prng.ts";

const prng = () => new PRNG({ random: new KeyedRandom(SEED) });

function shares(draw: () => number) {
  const counts = new Map<number, number>();
  for (let at = 0; at < 30_000; at++) {
    const value = draw();
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort(([a], [b]) => a - b).map(([value, count]) => [value, Math.round(count / 1000)]);
}

test("draws cover their range evenly", () => {
  const random = prng();
  const thirds = [
    [-1, 10],
    [0, 10],
    [1, 10],
  ];
  expect(shares(() => random.getRandomInt(-1, 2))).toEqual(thirds);
  expect(shares(() => random.getRandomIntInclusive(-1, 1))).toEqual(thirds);
  expect(shares(() => Math.floor(random.getFloat() * 3) - 1)).toEqual(thirds);
  // Scaling a draw, or taking its remainder, would favour a third of this range twofold.
  const huge = 3 * 2 ** 51;
  expect(shares(() => (random.getRandomInt(0, huge) % 3) - 1)).toEqual(thirds);
  expect(shares(() => Math.floor(random.getRandomInt(0, huge) / 2 ** 51) - 1)).toEqual(thirds);
});

test("a range with no integer is refused", () => {
  expect(prng().getRandomIntInclusive(4, 4)).toBe(4);
  expect(() => prng().getRandomInt(4, 4)).toThrow("getRandomInt(4, 4) holds no integer");
  expect(() => prng().getRandomInt(0, Number.NaN)).toThrow("holds no integer");
  expect(() => prng().getRandomInt(0, Infinity)).toThrow("more than 2^53");
});
