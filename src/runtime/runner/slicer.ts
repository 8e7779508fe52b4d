import type { Sliced } from "../../host/sliced.ts";
import type { Clock } from "../clock.ts";

const SLICE_MS = 4;

/** Takes a step, and says whether that was the last. */
type Job = (hasTime: () => boolean) => boolean;

/** Runs long work a slice at a time, so that ticks and sockets get their turns. Jobs take turns. */
export class Slicer {
  readonly #clock: Clock;
  readonly #jobs: Job[] = [];

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  run<Result>(work: Sliced<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const job: Job = (hasTime) => {
        try {
          const step = work.next(hasTime);
          if (step.done) resolve(step.value);
          return step.done === true;
        } catch (thrown) {
          reject(thrown);
          return true;
        }
      };
      if (this.#jobs.push(job) === 1) this.#clock.setTimer(0, () => this.#runSlice());
    });
  }

  /** A job that outlasts the slice goes to the back, so that no light room's waits for all of a heavy one's. */
  #runSlice(): void {
    const endMs = this.#clock.now() + SLICE_MS;
    const hasTime = (): boolean => this.#clock.now() < endMs;
    const job = this.#jobs.shift() as Job;
    let isDone = job(hasTime);
    while (!isDone && hasTime()) isDone = job(hasTime);
    if (!isDone) this.#jobs.push(job);
    if (this.#jobs.length > 0) this.#clock.setTimer(0, () => this.#runSlice());
  }
}
