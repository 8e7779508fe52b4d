import { expect, test } from "vitest";
import { InputQueue } from "./input-queue.ts";

/** What the ticks are given when values, each held for `ticks`, arrive in one bunch after the first. */
function given([first, ...bunch]: unknown[], ticks: number) {
  const queue = new InputQueue<{ data: unknown }>();
  queue.add({ data: first }, 0, 60);
  const taken = [queue.take()?.value.data];
  for (const [at, data] of bunch.entries()) queue.add({ data }, (at + 1) * ticks, 60);
  while (!queue.isEmpty) taken.push(queue.take()?.value.data);
  return taken;
}

test.each([
  [
    { down: true, punch: false },
    { down: true, punch: true },
    { down: false, punch: true },
  ],
  [
    { fire: false, target: 1 },
    { fire: true, target: 1 },
    { fire: true, target: 2 },
  ],
  [{ Move: { x: 1, y: 0 } }, { Move: { x: 1, y: 1 } }, { Move: { x: 0, y: 1 } }],
])("a value is given whole, though each of its parts is in another: %j, %j, %j", (...values) => {
  expect(given(values, 3)).toEqual(values);
});

test("a value that repeats its neighbour takes no tick", () => {
  expect(given([[0], [0], [1], [1], [2]], 1)).toEqual([[0], [1], [2]]);
});

test("a page that repeats its input each tick is not taken for a stick", () => {
  const weapons = [...Array(20).fill(0), 1, 2, 3].map((weapon) => ({ weapon }));
  expect(given(weapons, 1)).toEqual(weapons.slice(-4));
});

test.each([Number, (aim: number) => aim.toFixed(2)])("a stick catches up after a stall (%#)", (write) => {
  const sticks = Array.from({ length: 25 }, (_, aim) => ({ aim: write(aim) }));
  expect(given(sticks, 1)).toEqual([...sticks.slice(0, 8), sticks[24]]);
});
