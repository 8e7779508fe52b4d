import type { Guard } from "../../host/authority.ts";
import { type EntryKey, Probation } from "../../host/probation.ts";
import type { RoomSpec } from "./room-runner.ts";
import type { RunnerServices } from "./runner-services.ts";

/** For how many ticks after a slow one a room's CPU time is read, which costs a system call each. */
const TIMED_TICKS = 600;

/** Says whose code is running, until its guard returns, to somebody who will outlive the process. */
export interface Tracer {
  /** Costs next to nothing, and tells only of a room that hangs. `serial` is that of the room's spec. */
  enter(serial: number): void;
  /** Costs a system call, and tells of any death. */
  announce(serial: number, entries?: readonly EntryKey[]): void;
  /** The CPU time of this thread. */
  cpuMs(): number;
}

/** What one room's code is run with, so that it is known if it ends the process or holds it up. */
export interface RoomTrace {
  /** For all but the ticks, which share the scheduler's guard. */
  readonly guard: Guard;
  readonly onSimulate?: () => void;
  readonly probation?: Probation;
  /** How much of a slow turn that has just ended is known to have been work. On a busy machine any turn may be slow. */
  workIn?(tookMs: number): number;
}

export function traceOf(
  { serial = 0, tracedUntilMs = 0, fatal }: RoomSpec,
  { tracer, clock, guard }: RunnerServices,
): RoomTrace {
  if (!tracer) return { guard };
  let isTraced = true;
  let timedTicks = 0;
  let cpuBeforeMs: number | undefined;
  const probation = fatal && new Probation(fatal);
  const enter = (): void => {
    tracer.enter(serial);
    isTraced &&= clock.now() < tracedUntilMs;
    if (isTraced) tracer.announce(serial, probation?.takeEntries());
  };
  return {
    probation,
    onSimulate: () => {
      enter();
      cpuBeforeMs = timedTicks > 0 ? tracer.cpuMs() : undefined;
      if (timedTicks > 0) timedTicks--;
    },
    workIn: (tookMs) => {
      timedTicks = TIMED_TICKS;
      return cpuBeforeMs === undefined ? 0 : Math.min(tookMs, tracer.cpuMs() - cpuBeforeMs);
    },
    guard: (run, workload) =>
      guard(() => {
        enter();
        return run();
      }, workload),
  };
}
