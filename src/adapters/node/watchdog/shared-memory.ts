import type { MessagePort } from "node:worker_threads";

/** The places of `flags`. */
export const RUN = 0;
export const IS_PARKED = 1;
export const IS_DEBUGGED = 2;

/** What `RUN` holds, unless it is the serial of the run that is under way. */
export const IDLE = 0;
export const STOPPING = -1;

/** What a watchdog's thread shares with the main thread. */
export interface WatchdogSetup {
  readonly flags: Int32Array;
  /** Of the latest run, by the main thread's `performance.now()`. */
  readonly deadlineMs: Float64Array;
  /** `monotonicMs()` when that was 0. */
  readonly originMs: number;
  /** No run has less time than this. */
  readonly leastMs: number;
  /** Gets a message just before each stop. */
  readonly stops: MessagePort;
}

/** The same in every thread. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}
