import type { Clock } from "../clock.ts";

const SLICE_MS = 4;

/** Gives jobs their turns in order, and at most about half of the thread's time, so that commits and leases never wait. */
export class Turns {
  readonly #clock: Clock;
  readonly #waiting = new Set<() => void>();
  #isScheduled = false;
  #restUntilMs = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** A job that is already waiting keeps its place. */
  add(job: () => void): void {
    this.#waiting.add(job);
    this.#schedule();
  }

  #schedule(): void {
    if (this.#isScheduled || this.#waiting.size === 0) return;
    this.#isScheduled = true;
    this.#clock.setTimer(Math.max(0, this.#restUntilMs - this.#clock.now()), () => this.#run());
  }

  #run(): void {
    const startMs = this.#clock.now();
    for (const job of [...this.#waiting]) {
      this.#waiting.delete(job);
      job();
      if (this.#clock.now() - startMs >= SLICE_MS) break;
    }
    this.#restUntilMs = 2 * this.#clock.now() - startMs;
    this.#isScheduled = false;
    this.#schedule();
  }
}
