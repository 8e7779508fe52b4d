import type { Clock } from "../../runtime/clock.ts";

interface Timer {
  readonly atMs: number;
  run: (() => void) | undefined;
}

/** A clock that moves only when told to. Timers that are due together run in the order in which they were set. */
export class VirtualClock implements Clock {
  #nowMs = 0;
  /** Latest first, so that the next is the cheapest to take. */
  readonly #timers: Timer[] = [];

  /** Its wall clock is `dateOffsetMs` ahead of `now`. */
  constructor(public dateOffsetMs = 0) {}

  date(): number {
    return this.dateOffsetMs + this.#nowMs;
  }

  now(): number {
    return this.#nowMs;
  }

  setTimer(delayMs: number, run: () => void): () => void {
    return this.setTimerAt(this.#nowMs + delayMs, run);
  }

  setTimerAt(atMs: number, run: () => void): () => void {
    const timer: Timer = { atMs: Math.max(this.#nowMs, atMs), run };
    let index = this.#timers.length;
    for (; index > 0 && this.#timers[index - 1].atMs <= timer.atMs; index--)
      this.#timers[index] = this.#timers[index - 1];
    this.#timers[index] = timer;
    return () => {
      timer.run = undefined;
    };
  }

  /** Runs the next timer and says so; or, if none is due by `untilMs`, moves on to then. */
  runNext(untilMs: number): boolean {
    const timer = (this.#timers.at(-1)?.atMs ?? Infinity) <= untilMs ? this.#timers.pop() : undefined;
    this.#nowMs = Math.max(this.#nowMs, timer?.atMs ?? untilMs);
    timer?.run?.();
    return timer !== undefined;
  }

  /** Runs every timer up to and including `untilMs`, or stops as soon as `isDone` says so. */
  runUntil(untilMs: number, isDone?: () => boolean): void {
    for (let timer = this.#timers.at(-1); timer && timer.atMs <= untilMs; timer = this.#timers.at(-1)) {
      if (isDone?.()) return;
      this.#timers.pop();
      this.#nowMs = Math.max(this.#nowMs, timer.atMs);
      timer.run?.();
    }
    if (!isDone?.()) this.#nowMs = Math.max(this.#nowMs, untilMs);
  }
}
