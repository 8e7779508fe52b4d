import { TickworkError } from "../../core/errors.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import { type Frame, nowOf } from "../../core/simulation/frame.ts";
import type { Seed } from "../../core/simulation/game.ts";

/** The same for every room, so what a package draws as the modules load is no secret. */
const LOAD_SEED = new Uint8Array(16);
const IDS_A_TICK = 0x10_0000;

/** The date of a run that is no tick, in milliseconds. */
type Clock = () => number;

/**
 * The time and the randomness that packages get in one realm. Rooms share a realm and take turns in it, so both
 * belong to the present run: the loading of the modules, a tick, `init`, `migrate`, or the making of a world's systems.
 */
export class PackageScope {
  /** Changes as each run starts and ends. It is 0 while the modules load. */
  run = 0;
  /** Whether the last run took anything that would be different in the next. */
  wasRead = false;
  #seed: Seed | undefined = LOAD_SEED;
  #tick = 0;
  #seconds = 0;
  #clock: Frame | Clock | undefined = () => 0;
  /** By package, so that what one draws on its first use does not shift another's draws. */
  #streams: Map<number, { readonly random: KeyedRandom; ids: number }> | undefined;

  get isInRun(): boolean {
    return this.#seed !== undefined;
  }

  /** Starts a run, which lasts until `leave`. One that is no tick has a negative `tick`. */
  enter(seed: Seed, tick: number, clock?: Frame | Clock, tickRate = Infinity): void {
    this.run++;
    this.wasRead = false;
    this.#seed = seed;
    this.#tick = tick;
    this.#seconds = Math.max(tick, 0) / tickRate;
    this.#clock = clock;
    this.#streams = undefined;
  }

  leave(): void {
    this.run++;
    this.#seed = this.#clock = undefined;
  }

  /** Calls `work` as one run. */
  during<Result>(seed: Seed, tick: number, clock: Clock | undefined, work: () => Result): Result {
    this.enter(seed, tick, clock);
    try {
      return work();
    } finally {
      this.leave();
    }
  }

  /** A package's next draw. `written` is the call that wants it, for an error. */
  random(stream: number, written: string): number {
    return this.#stream(stream, written).random.next();
  }

  /** An id that no other tick of the room gives. Outside a room's runs it is `own`, the package's. */
  id(stream: number, own: number): number {
    if (this.run === 0 || !this.isInRun) return own;
    // Each migration has a negative tick of its own. Their ids lie above those of every tick.
    const block = this.#tick < -1 ? 2 ** 32 - 2 - this.#tick : this.#tick + 3;
    return block * IDS_A_TICK + this.#stream(stream, "").ids++;
  }

  now(written: string): number {
    const clock = this.#clock;
    if (!clock) throw notHere(written);
    this.wasRead = true;
    return typeof clock === "function" ? clock() : nowOf(clock);
  }

  /** `ctx.time`, in milliseconds. */
  elapsed(written: string): number {
    this.now(written);
    return this.#seconds * 1000;
  }

  #stream(stream: number, written: string) {
    if (!this.#seed) throw notHere(written);
    this.wasRead = true;
    this.#streams ??= new Map();
    let found = this.#streams.get(stream);
    if (!found) {
      found = { random: new KeyedRandom(this.#seed), ids: 0 };
      found.random.seek(this.#tick, stream);
      this.#streams.set(stream, found);
    }
    return found;
  }
}

function notHere(written: string): TickworkError {
  return new TickworkError(
    "forbidden-api",
    `A package calls ${written} outside a tick, where the room has none to give it. Call the package in the tick, and keep its result in state.`,
  );
}
