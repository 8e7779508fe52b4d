import type { Entry, Frame } from "../core/simulation/frame.ts";
import type { Simulation } from "../core/simulation/simulation.ts";
import { type Guard, isStoppage, type Workload } from "./authority.ts";
import type { Failure } from "./blame.ts";
import type { Sliced } from "./sliced.ts";

/** A guard costs more than most ticks do. */
const TICKS_PER_GUARD = 60;
/** Ticks that share a guard get the time of this many at most, as an endless loop holds the process for that long. */
const MOST_TICK_LIMITS = 8;

/** One thing to ask of a copy of a room. */
export type TrialStep =
  { readonly frames: readonly Frame[] } | { readonly viewer: string; readonly tick: number };

/** A simulation that is played only to see whether it fails. */
export class TrialCopy {
  readonly simulation: Simulation;
  /** It was stopped at an unknown point, and is of no more use. */
  isLost = false;
  readonly #guard: Guard;
  readonly #savedBytes: number;
  #feed: ReturnType<Simulation["openFeed"]> | undefined;

  /** Throws what `open` does. */
  constructor(open: () => Simulation, savedBytes: number, guard: Guard) {
    this.#guard = guard;
    this.#savedBytes = savedBytes;
    this.simulation = guard(open, { savedBytes });
  }

  /** Returns what the game threw. Only a stall of the machine is thrown, as it says nothing of the code. */
  *take(step: TrialStep): Sliced<Failure | undefined> {
    if ("viewer" in step) {
      yield;
      return this.#attempt(() => this.#view(step.viewer, step.tick), {});
    }
    for (let next = 0; next < step.frames.length; ) {
      const hasTime = yield;
      const end = Math.min(step.frames.length, next + TICKS_PER_GUARD);
      const play = (): void => {
        do this.simulation.step(step.frames[next++]);
        while (next < end && hasTime());
      };
      const failure = this.#attempt(play, { ticks: Math.min(end - next, MOST_TICK_LIMITS) });
      if (failure) return failure;
    }
    return undefined;
  }

  #view(viewer: string, tick: number): void {
    this.#feed ??= this.simulation.openFeed();
    const { faults } = this.#feed.advance(tick, [viewer]);
    if (faults.has(viewer)) throw faults.get(viewer);
  }

  #attempt(run: () => void, workload: Workload): Failure | undefined {
    try {
      this.#guard(run, { ...workload, savedBytes: this.#savedBytes });
      return undefined;
    } catch (thrown) {
      if (isStall(thrown)) throw thrown;
      this.isLost ||= isStoppage(thrown);
      return { thrown };
    }
  }
}

export function isStall(thrown: unknown): boolean {
  return isStoppage(thrown) && thrown.code === "interrupted";
}

export function frameOf(tick: number, ...entries: Entry[]): Frame {
  return { tick, entries, skipped: false };
}
