import { url as debuggerUrl } from "node:inspector";
import { Watchdog } from "../bundle/watchdog.ts";
import { TickworkError } from "../errors.ts";
import type { Guard } from "../sync/host/referee.ts";

/** Code that had less than this share of a core was not the cause of the wait. */
const BUSY_SHARE = 0.25;

/** A guard that stops game code after `limitMs`, and tells an endless loop from a machine that stalled. */
export function createGuard(limitMs: number, slackMs = 0): Guard {
  const watchdog = new Watchdog();
  return <Result>(run: () => Result): Result => {
    // A breakpoint is no endless loop.
    if (debuggerUrl()) return run();
    const before = process.cpuUsage();
    let result: Result | undefined;
    const hasReturned = watchdog.run(limitMs + slackMs, () => {
      result = run();
    });
    if (hasReturned) return result as Result;
    const { user, system } = process.cpuUsage(before);
    throw new TickworkError(
      (user + system) / 1000 < limitMs * BUSY_SHARE ? "interrupted" : "tick-timeout",
      `Game code ran for over ${limitMs} ms and was stopped. Look for an endless loop, or raise limits.tickMs.`,
    );
  };
}
