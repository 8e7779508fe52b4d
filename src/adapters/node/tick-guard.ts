import { url as debuggerUrl } from "node:inspector";
import { TickworkError } from "../../core/errors.ts";
import type { Guard, Workload } from "../../host/authority.ts";
import type { RoundGuard, SchedulerGuard } from "../../runtime/runner/scheduler.ts";
import { cpuMs } from "./cpu-limit.ts";
import { CAN_WATCH, WatchdogThread } from "./watchdog/thread.ts";
import { Watchdog } from "./watchdog.ts";

/** Code that was given less than this share of its limit in CPU time has not had its chance. */
const FAIR_SHARE = 0.8;
const MAX_STRETCH = 8;
/** How long a machine is taken to stay busy. */
const BUSY_MS = 10_000;
/** Several times the pace at which a save is parsed, migrated and checked. */
const LOADED_BYTES_PER_MS = 5000;
/** By then `Watchdog` has cost about as much as starting a thread does. */
const ROUNDS_BEFORE_THREAD = 60;

/** Is told when each run starts, with the time after which it should have been stopped, and when it is over. */
export interface GuardObserver {
  begin(timeoutMs: number): void;
  end(): void;
}

/**
 * A guard that stops game code after `tickMs`, and tells an endless loop from a machine that stalled or is
 * overloaded. After an interruption it waits longer for a while, so that the next try gets its CPU time.
 */
export function createGuard(tickMs: number, slackMs = 0, observer?: GuardObserver): SchedulerGuard {
  const rounds = new TickGuard(tickMs, slackMs, observer);
  const guard: Guard = (run, workload) => rounds.run(run, workload);
  return Object.assign(guard, { rounds });
}

/** A scheduler's rounds go under a `WatchdogThread`. What is rare, and must return to its caller, goes under a `Watchdog`. */
class TickGuard implements RoundGuard {
  readonly #tickMs: number;
  readonly #slackMs: number;
  readonly #observer: GuardObserver | undefined;
  readonly #watchdog = new Watchdog();
  #thread: WatchdogThread | undefined;
  #rounds = 0;
  #busy = { stretch: 1, untilMs: 0 };
  /** Of the run that is under way. */
  #stretch = 1;
  #cpuBeforeMs = 0;

  constructor(tickMs: number, slackMs: number, observer: GuardObserver | undefined) {
    this.#observer = observer;
    this.#tickMs = tickMs;
    this.#slackMs = slackMs;
  }

  run<Result>(run: () => Result, workload?: Workload): Result {
    const isDebugged = debuggerUrl() !== undefined;
    const thread = isDebugged && this.#thread?.isReady ? this.#thread : undefined;
    // Only the thread can tell a breakpoint from an endless loop.
    if (isDebugged && !thread) return run();
    const limitMs =
      this.#tickMs * Math.max(1, workload?.ticks ?? 1) +
      Math.floor((workload?.savedBytes ?? 0) / LOADED_BYTES_PER_MS);
    let result: Result | undefined;
    const work = (): void => {
      result = run();
    };
    const timeoutMs = this.#begin(limitMs);
    try {
      if (thread ? thread.runDebugged(timeoutMs, work) : this.#watchdog.run(timeoutMs, work))
        return result as Result;
    } finally {
      this.#observer?.end();
    }
    throw this.#stoppage(limitMs);
  }

  get isDeferring(): boolean {
    return this.#thread?.isReady === true;
  }

  start(round: () => void, recover: (thrown: unknown) => void): void {
    if (!this.#thread && CAN_WATCH && (++this.#rounds > ROUNDS_BEFORE_THREAD || debuggerUrl()))
      this.#thread = new WatchdogThread(this.#tickMs + this.#slackMs);
    if (this.#thread?.isReady) this.#thread.enter(round, () => recover(this.#stoppage(this.#tickMs)));
    else round();
  }

  guard(run: () => void): void {
    try {
      if (this.#thread?.isEntered)
        this.#thread.watch(this.#begin(this.#tickMs), run, debuggerUrl() !== undefined);
      else this.run(run);
    } finally {
      this.#observer?.end();
    }
  }

  close(): void {
    this.#thread?.close();
    this.#thread = undefined;
    this.#rounds = 0;
  }

  /** Returns the time that the run gets. */
  #begin(limitMs: number): number {
    this.#stretch = performance.now() < this.#busy.untilMs ? this.#busy.stretch : 1;
    this.#cpuBeforeMs = cpuMs();
    const timeoutMs = limitMs * this.#stretch + this.#slackMs;
    if (this.#observer && !debuggerUrl()) this.#observer.begin(timeoutMs);
    return timeoutMs;
  }

  #stoppage(limitMs: number): TickworkError {
    // A stop runs no `finally`.
    this.#observer?.end();
    // On Node 20 the count includes the collector's and the compiler's threads, and errs towards blame.
    const share = (cpuMs() - this.#cpuBeforeMs) / limitMs;
    if (share < FAIR_SHARE)
      this.#busy = {
        stretch: Math.min(MAX_STRETCH, (1.25 * this.#stretch) / share),
        untilMs: performance.now() + BUSY_MS,
      };
    return new TickworkError(
      share < FAIR_SHARE ? "interrupted" : "tick-timeout",
      `Game code ran for over ${limitMs} ms and was stopped. Look for an endless loop, or raise limits.tickMs.`,
    );
  }
}
