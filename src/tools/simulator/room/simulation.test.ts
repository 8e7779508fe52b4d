import { expect, it } from "vitest";
import { checkSeed } from "../check-seed.ts";
import { loadRoomSimulation } from "./simulation.ts";

const simulation = await loadRoomSimulation(new URL("../", import.meta.url));
const seeds = (from: number, count: number) => Array.from({ length: count }, (_, index) => from + index);

it.each([0, 12, 24])("passes every checker for 12 seeds from %i", async (from) => {
  for (const seed of seeds(from, 12)) expect(await checkSeed(simulation, seed)).toBeUndefined();
});

it("plays scenarios that reach the troubles they are meant to", async () => {
  const traces = [];
  for (const seed of seeds(0, 12)) traces.push(await simulation.play(seed));
  const bots = traces.flatMap((trace) => trace.bots);
  expect(new Set(traces.flatMap(({ log }) => log.map(({ kind }) => kind))).size).toBe(4);
  expect(new Set(bots.flatMap(({ events }) => events.map(({ phase }) => phase))).size).toBe(3);
  expect(new Set(bots.map(({ id }) => id)).size).toBeLessThan(bots.length);
  const codes = new Set(traces.flatMap(({ faults }) => faults.map(({ code }) => code)));
  expect([...codes].sort()).toEqual(["leave-kept", "tick-threw", "tick-timeout"]);
  expect(bots.some(({ rejected }) => rejected.length > 0)).toBe(true);
  expect(bots.some(({ stalledPackets }) => stalledPackets.some((count) => count > 20))).toBe(true);
});
