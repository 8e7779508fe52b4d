import type { Guard } from "../../host/authority.ts";
import { type EntryKey, Probation } from "../../host/probation.ts";
import type { RoomSpec } from "./room-runner.ts";
import type { RunnerServices } from "./runner-services.ts";

/** Says whose code is running, until its guard returns, to somebody who will outlive the process. */
export interface Tracer {
  /** Costs next to nothing, and tells only of a room that hangs. `serial` is that of the room's spec. */
  enter(serial: number): void;
  /** Costs a system call, and tells of any death. */
  announce(serial: number, entries?: readonly EntryKey[]): void;
}

/** What one room's code is run with, so that it is known if it ends the process. */
export interface RoomTrace {
  /** For all but the ticks, which share the scheduler's guard. */
  readonly guard: Guard;
  readonly onSimulate?: () => void;
  readonly probation?: Probation;
}

export function traceOf(
  { serial = 0, tracedUntilMs = 0, fatal }: RoomSpec,
  { tracer, clock, guard }: RunnerServices,
): RoomTrace {
  if (!tracer) return { guard };
  let isTraced = true;
  const probation = fatal && new Probation(fatal);
  const enter = (): void => {
    tracer.enter(serial);
    isTraced &&= clock.now() < tracedUntilMs;
    if (isTraced) tracer.announce(serial, probation?.takeEntries());
  };
  return {
    probation,
    onSimulate: enter,
    guard: (run, workload) =>
      guard(() => {
        enter();
        return run();
      }, workload),
  };
}
