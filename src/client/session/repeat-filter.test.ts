import { expect, test } from "vitest";
import type { Welcome } from "../../core/protocol/server-packet.ts";
import { RepeatFilter } from "./repeat-filter.ts";

const TICK_RATE = 60;
const goal = (tick: number) => ({ tick, json: '"goal"' });

/** Has heard a goal in a tick that a crash then undid. */
function afterCrash() {
  const filter = new RepeatFilter();
  filter.resume({ eventsThrough: -1 } as Welcome);
  filter.isRepeat(goal(100), TICK_RATE);
  filter.resume({ eventsThrough: 90 } as Welcome);
  return filter;
}

test("an undone event is taken for a repeat once, though it comes some ticks later", () => {
  const filter = afterCrash();
  expect([160, 161].map((tick) => filter.isRepeat(goal(tick), TICK_RATE))).toEqual([true, false]);
});

test("an undone event that never came again does not swallow an equal one a minute later", () => {
  expect(afterCrash().isRepeat(goal(100 + 60 * TICK_RATE), TICK_RATE)).toBe(false);
});

test("knows each event of a burst that a crash has undone", () => {
  const filter = new RepeatFilter();
  const hear = (tick: number) =>
    Array.from({ length: 1000 }, (_, n) => filter.isRepeat({ tick, json: `${n}` }, 60));
  filter.resume({ eventsThrough: -1 } as Welcome);
  expect(hear(10)).not.toContain(true);
  filter.resume({ eventsThrough: 9 } as Welcome);
  expect(hear(12)).not.toContain(false);
});

test("a room that starts again from nothing swallows no event minutes later", () => {
  const filter = new RepeatFilter();
  for (const tick of [9000, 9001]) filter.isRepeat(goal(tick), TICK_RATE);
  filter.resume({ eventsThrough: -1 } as Welcome);
  expect([5, 8000].map((tick) => filter.isRepeat(goal(tick), TICK_RATE))).toEqual([true, false]);
});
