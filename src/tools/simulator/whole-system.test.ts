import { expect, it } from "vitest";
import { checkSeed } from "./check-seed.ts";
import { playScenario } from "./scenario.ts";
import { loadSubjects } from "./subjects.ts";

const subjects = await loadSubjects(new URL("./fixtures/", import.meta.url));
const seeds = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);

it.each([0, 12, 24])("keeps every invariant for 12 seeds from %i", async (from) => {
  for (const seed of seeds(from, 12)) expect(await checkSeed(seed, subjects)).toBeUndefined();
});

it("plays scenarios that reach the troubles they are meant to", async () => {
  const traces = [];
  for (const seed of seeds(0, 12)) traces.push(await playScenario(seed, subjects));
  const pages = traces.flatMap((trace) => trace.pages);
  expect(new Set(traces.flatMap(({ diary }) => diary.map(({ kind }) => kind))).size).toBe(4);
  expect(new Set(pages.flatMap(({ events }) => events.map(({ phase }) => phase))).size).toBe(3);
  expect(new Set(pages.map(({ id }) => id)).size).toBeLessThan(pages.length);
  const codes = new Set(traces.flatMap(({ faults }) => faults.map(({ code }) => code)));
  expect([...codes].sort()).toEqual(["leave-kept", "tick-threw", "tick-timeout"]);
  expect(pages.some(({ rejected }) => rejected.length > 0)).toBe(true);
  expect(pages.some(({ stalledPackets }) => stalledPackets.some((count) => count > 20))).toBe(true);
});
