import type { Frame } from "../simulation/frame.ts";
import type { Seed } from "../simulation/game.ts";
import type { Simulation } from "../simulation/simulation.ts";
import type { Segment } from "./input-log.ts";

/** Runs a segment again from its checkpoint. It can follow one that is still being written. */
export class Playback {
  readonly simulation: Simulation;
  readonly #frames: Iterator<Frame, never>;
  #tick: number;

  constructor(
    readonly segment: Segment,
    seed: Seed,
  ) {
    this.simulation = segment.game.restore(seed, segment.checkpoint.saved);
    this.#frames = segment.read();
    this.#tick = segment.firstTick - 1;
  }

  /** The tick that the simulation's state is the result of. */
  get tick(): number {
    return this.#tick;
  }

  get isAtEnd(): boolean {
    return this.#tick + 1 >= this.segment.endTick;
  }

  step(): void {
    const frame = this.#frames.next().value;
    if (!frame.skipped) this.simulation.step(frame);
    this.#tick++;
  }

  dispose(): void {
    this.simulation.dispose();
  }
}
