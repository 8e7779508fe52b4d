import type { Frame } from "../simulation/frame.ts";
import type { Seed } from "../simulation/game.ts";
import type { Simulation } from "../simulation/simulation.ts";
import type { Segment } from "./input-log.ts";

/** Runs a segment again from its checkpoint. It can follow one that is still being written. */
export class Playback {
  readonly simulation: Simulation;
  readonly #frames: Iterator<Frame, never>;
  #tick: number;
  /** The last tick of the last frame read. */
  #readTick: number;

  constructor(
    readonly segment: Segment,
    seed: Seed,
  ) {
    this.simulation = segment.game.restore(seed, segment.checkpoint.saved);
    this.#frames = segment.read();
    this.#tick = this.#readTick = segment.firstTick - 1;
  }

  /** The tick that the simulation's state is the result of. */
  get tick(): number {
    return this.#tick;
  }

  get isAtEnd(): boolean {
    return this.#tick + 1 >= this.segment.endTick;
  }

  /** Runs the next tick, or passes over those that were slept through, no further than `lastTick`. */
  step(lastTick = Infinity): void {
    if (this.#tick === this.#readTick) {
      const frame = this.#frames.next().value;
      if (!frame.skipped && !frame.slept) this.simulation.step(frame);
      this.#readTick = frame.tick;
    }
    this.#tick = Math.min(this.#readTick, lastTick);
  }

  dispose(): void {
    this.simulation.dispose();
  }
}
