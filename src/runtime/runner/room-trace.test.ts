import { expect, it } from "vitest";
import type { RoomSpec } from "./room-runner.ts";
import { traceOf } from "./room-trace.ts";
import type { RunnerServices } from "./runner-services.ts";

it("counts of a slow turn only the CPU time, and reads that only for a while after one", () => {
  let [cpuMs, readings] = [0, 0];
  const tracer = { enter() {}, cpuMs: () => ++readings && cpuMs };
  const trace = traceOf({} as RoomSpec, { tracer, clock: { now: () => 0 } } as unknown as RunnerServices);
  const turn = (workMs: number) => {
    trace.onSimulate!();
    cpuMs += workMs;
    return trace.workIn!(50);
  };
  expect([turn(40), turn(1), turn(40)]).toEqual([0, 1, 40]);
  for (let tick = 0; tick < 1000; tick++) trace.onSimulate!();
  readings = 0;
  trace.onSimulate!();
  expect(readings).toBe(0);
});
