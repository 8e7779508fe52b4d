import { Watchdog } from "./watchdog.ts";

/** Calls `work` as `Watchdog.run` does, and returns false if it was stopped after `limitMs` of CPU time. */
export type CpuLimit = (limitMs: number, work: () => void) => boolean;

/** The CPU time of this thread; on Node 20, of the process. */
export function cpuMs(): number {
  const { user, system } =
    (process as { threadCpuUsage?(): NodeJS.CpuUsage }).threadCpuUsage?.() ?? process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * Gives the result of `attempt`, whose limits do not depend on the machine's load. The watchdog counts wall time,
 * so if it stops work that has not had its CPU time, the attempt is void and is made again with more patience.
 */
export function withCpuLimit<Result>(attempt: (limit: CpuLimit) => Result): Result {
  const watchdog = new Watchdog();
  for (let patience = 1.25; ; patience *= 3) {
    let isVoid = false;
    const result = attempt((limitMs, work) => {
      if (isVoid) return false;
      const beforeMs = cpuMs();
      if (watchdog.run(limitMs * patience, work)) return true;
      isVoid = cpuMs() - beforeMs < limitMs;
      return false;
    });
    if (!isVoid) return result;
  }
}
