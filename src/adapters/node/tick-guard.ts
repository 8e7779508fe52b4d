import { url as debuggerUrl } from "node:inspector";
import { TickworkError } from "../../core/errors.ts";
import type { Guard, Workload } from "../../host/authority.ts";
import { Watchdog } from "./watchdog.ts";

/** Code that was given less than this share of its limit in CPU time has not had its chance. */
const FAIR_SHARE = 0.8;
const MAX_STRETCH = 8;
/** How long a machine is taken to stay busy. */
const BUSY_MS = 10_000;
/** Several times the pace at which a save is parsed, migrated and checked. */
const LOADED_BYTES_PER_MS = 5000;

/** On Node 20 the count includes the collector's and the compiler's threads, and errs towards blame. */
function cpuMs(): number {
  const { user, system } =
    (process as { threadCpuUsage?(): NodeJS.CpuUsage }).threadCpuUsage?.() ?? process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * A guard that stops game code after `tickMs`, and tells an endless loop from a machine that stalled or is
 * overloaded. After an interruption it waits longer for a while, so that the next try gets its CPU time.
 */
export function createGuard(tickMs: number, slackMs = 0): Guard {
  const watchdog = new Watchdog();
  let busy = { stretch: 1, untilMs: 0 };
  return <Result>(run: () => Result, workload?: Workload): Result => {
    // A breakpoint is no endless loop.
    if (debuggerUrl()) return run();
    const limitMs =
      tickMs * Math.max(1, workload?.ticks ?? 1) +
      Math.floor((workload?.savedBytes ?? 0) / LOADED_BYTES_PER_MS);
    const stretch = performance.now() < busy.untilMs ? busy.stretch : 1;
    const beforeMs = cpuMs();
    let result: Result | undefined;
    const hasReturned = watchdog.run(limitMs * stretch + slackMs, () => {
      result = run();
    });
    if (hasReturned) return result as Result;
    const share = (cpuMs() - beforeMs) / limitMs;
    if (share < FAIR_SHARE)
      busy = {
        stretch: Math.min(MAX_STRETCH, (1.25 * stretch) / share),
        untilMs: performance.now() + BUSY_MS,
      };
    throw new TickworkError(
      share < FAIR_SHARE ? "interrupted" : "tick-timeout",
      `Game code ran for over ${limitMs} ms and was stopped. Look for an endless loop, or raise limits.tickMs.`,
    );
  };
}
