import { getHeapStatistics } from "node:v8";

/** The steps between two looks at the limits. */
const STRIDE = 20_000;
/** An endless loop that allocates would end the process before it ran out of steps. */
const MOST_HEAP_GROWTH = 512 * 1024 * 1024;
/** Code that is out of steps runs so many more, to show which of its loops are still turning. */
const WATCHED_STEPS = 200_000;
const MOST_FRAMES = 200;

/** Where code was stopped. */
export interface Stop {
  /** For its stack. */
  readonly error: Error;
  /** The offset of the outermost loop that was still turning. */
  readonly loop?: number;
}

/** Counts the calls and the turns of loops in game code, which unlike its time are the same on every machine. */
export class StepCounter {
  /** Counted code takes one from this at each step, and calls `refill` when none is left. */
  left = STRIDE;
  /** Set once the steps that were allowed have run out. Every further step throws, so no `catch` can hide it. */
  stop: Stop | undefined;
  #watch: { readonly until: number; readonly loops: Map<number, Error> } | undefined;
  #granted = STRIDE;
  #limit = Infinity;
  #heapBytes: number | undefined;

  get steps(): number {
    return this.#granted - this.left;
  }

  get isExhausted(): boolean {
    return this.stop !== undefined;
  }

  /** Allows about so many steps from now on. */
  allow(steps: number): void {
    this.#limit = this.steps + steps;
    this.#heapBytes = undefined;
    this.stop = this.#watch = undefined;
  }

  /** `loop` is the offset of the loop whose turn this step is. */
  refill(loop?: number): void {
    this.#watch ??= this.#startWatch();
    if (this.#watch && !this.stop) {
      const { until, loops } = this.#watch;
      if (loop !== undefined && !loops.has(loop)) loops.set(loop, withDeepStack());
      if (this.steps > until) this.stop = outermostOf(loops);
    }
    if (this.stop) throw new RangeError("The doctor stopped code that did not end.");
    const more = this.#watch ? 1 : STRIDE;
    this.left += more;
    this.#granted += more;
  }

  #startWatch() {
    const heapBytes = getHeapStatistics().used_heap_size;
    this.#heapBytes ??= heapBytes;
    const isGrowing = heapBytes - this.#heapBytes > MOST_HEAP_GROWTH;
    if (!isGrowing && this.steps <= this.#limit) return undefined;
    return {
      until: this.steps + (isGrowing ? WATCHED_STEPS / 100 : WATCHED_STEPS),
      loops: new Map<number, Error>(),
    };
  }
}

function withDeepStack(): Error {
  const usual = Error.stackTraceLimit;
  Error.stackTraceLimit = MOST_FRAMES;
  const error = new Error();
  Error.stackTraceLimit = usual;
  return error;
}

function outermostOf(loops: ReadonlyMap<number, Error>): Stop {
  const depthOf = ({ stack = "" }: Error): number => stack.split("\n").length;
  const [first] = [...loops].sort(([a, one], [b, other]) => depthOf(one) - depthOf(other) || a - b);
  return first ? { loop: first[0], error: first[1] } : { error: new Error() };
}
