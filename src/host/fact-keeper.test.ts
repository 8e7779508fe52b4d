import fc from "fast-check";
import { expect, it } from "vitest";
import { nowOf } from "../core/simulation/frame.ts";
import { FactKeeper } from "./fact-keeper.ts";

it("keeps near the wall clock however that moves, and never goes back", () => {
  const step = fc.oneof(fc.constant(1000 / 60), fc.integer({ min: -300, max: 300 }));
  fc.assert(
    fc.property(fc.array(step, { maxLength: 80 }), (steps) => {
      const keeper = new FactKeeper();
      let [dateMs, latestMs, lastMs] = [1e12, 0, 0];
      for (const [tick, stepMs] of steps.entries()) {
        dateMs += stepMs;
        latestMs = Math.max(latestMs, dateMs);
        const nowMs = keeper.setClock(tick, dateMs, 60);
        expect(nowOf({ tick, facts: keeper.facts })).toBe(nowMs);
        expect([nowMs >= lastMs, nowMs >= dateMs - 61, nowMs <= latestMs + 61]).toEqual([true, true, true]);
        lastMs = nowMs;
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("says nothing new while ticks keep time", () => {
  const keeper = new FactKeeper();
  const told = new Set();
  for (let tick = 0; tick < 1000; tick++) {
    keeper.setClock(tick, 1e12 + (tick * 1000) / 60 + (tick % 7) * 3, 60);
    told.add(keeper.facts);
  }
  expect(told.size).toBe(1);
});
