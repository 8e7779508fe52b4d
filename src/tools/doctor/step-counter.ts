import { getHeapStatistics } from "node:v8";

/** The steps between two looks at the limits. */
const STRIDE = 20_000;
/** An endless loop that allocates would end the process before it ran out of steps. */
const MOST_HEAP_GROWTH = 512 * 1024 * 1024;

/** Counts the calls and the turns of loops in game code, which unlike its time are the same on every machine. */
export class StepCounter {
  /** Counted code takes one from this at each step, and calls `refill` when none is left. */
  left = STRIDE;
  /** Set once the steps that were allowed have run out. Every further step throws, so no `catch` can hide it. */
  isExhausted = false;
  #granted = STRIDE;
  #limit = Infinity;
  #heapBytes: number | undefined;

  get steps(): number {
    return this.#granted - this.left;
  }

  /** Allows about so many steps from now on. */
  allow(steps: number): void {
    this.#limit = this.steps + steps;
    this.#heapBytes = undefined;
    this.isExhausted = false;
  }

  refill(): void {
    const heapBytes = getHeapStatistics().used_heap_size;
    this.#heapBytes ??= heapBytes;
    this.isExhausted ||= this.steps > this.#limit || heapBytes - this.#heapBytes > MOST_HEAP_GROWTH;
    if (this.isExhausted) throw new RangeError("The doctor stopped code that did not end.");
    this.left += STRIDE;
    this.#granted += STRIDE;
  }
}
