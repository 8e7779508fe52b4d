import { messageOf, TickworkError } from "../errors.ts";
import type { Emitted, Frame } from "../simulation/frame.ts";
import type { Game } from "../simulation/game.ts";
import type { Simulation } from "../simulation/simulation.ts";
import { addressToPeers } from "../simulation/slot-address.ts";
import type { ReplaySegment } from "./recording.ts";

/** A seek leaves a saved state this often in its segment, so that going back a tick is quick. */
const KEYFRAME_TICKS = 60;

/** One tick, run again. */
export interface Played {
  readonly frame: Frame;
  readonly emitted: readonly Emitted[];
  /** Whether the state has the hash that the server's had; `undefined` for a tick with no recorded hash. */
  readonly matches: boolean | undefined;
}

interface Keyframe {
  readonly saved: Uint8Array;
  readonly present: readonly string[];
}

interface OpenSegment {
  readonly index: number;
  readonly frames: readonly Frame[];
  /** By the tick that each is the result of. */
  readonly keyframes: Map<number, Keyframe>;
}

/** A place in a recording, which can be moved either way. Each segment is run by the code that wrote it. */
export class ReplayCursor {
  readonly startTick: number;
  readonly lastTick: number;
  readonly #segments: readonly ReplaySegment[];
  readonly #games: ReadonlyMap<string, Game>;
  #open!: OpenSegment;
  #live: { readonly game: Game; readonly simulation: Simulation } | undefined;
  #present = new Set<string>();
  #tick = 0;

  /** `games` has the code of each segment, by hash. */
  constructor(segments: readonly ReplaySegment[], games: ReadonlyMap<string, Game>) {
    this.#segments = segments;
    this.#games = games;
    this.startTick = segments[0].firstTick - 1;
    this.lastTick = segments[segments.length - 1].endTick - 1;
    this.#enter(0);
  }

  /** The tick that the simulation's state is the result of. */
  get tick(): number {
    return this.#tick;
  }

  get segment(): ReplaySegment {
    return this.#segments[this.#open.index];
  }

  get game(): Game {
    return this.#games.get(this.segment.code) as Game;
  }

  /** The same object for as long as the code is the same, since a page may hold on to a world's `Core`. */
  get simulation(): Simulation {
    return this.#live?.simulation as Simulation;
  }

  /** The players that the game has. */
  get present(): ReadonlySet<string> {
    return this.#present;
  }

  /** The frame that led to this state; none at the start. */
  get frame(): Frame | undefined {
    return this.#open.frames[this.#tick - this.segment.firstTick];
  }

  /** Runs the next tick, of which there must be one. If the game throws, as it did not on the server, this throws `"diverged"`. */
  step(): Played {
    if (this.#tick + 1 === this.segment.endTick) this.#enter(this.#open.index + 1);
    const { segment, simulation } = this;
    const frame = this.#open.frames[this.#tick + 1 - segment.firstTick];
    let emitted: readonly Emitted[];
    try {
      emitted = simulation.step(frame);
    } catch (cause) {
      const message = `Tick ${frame.tick} threw, which it did not when it was recorded: ${messageOf(cause)}`;
      throw new TickworkError("diverged", message, { cause });
    }
    this.#tick++;
    for (const { kind, id } of frame.entries) {
      if (kind === "join") this.#present.add(id);
      if (kind === "leave") this.#present.delete(id);
    }
    const recorded = segment.hashes.get(this.#tick);
    return {
      frame,
      emitted: addressToPeers(emitted, simulation, this.#present),
      matches: recorded === undefined ? undefined : recorded === simulation.hash(),
    };
  }

  /** Goes to the state after a tick, from the nearest saved state. Throws `"bad-tick"` for one that it does not have. */
  seek(tick: number): void {
    if (!Number.isInteger(tick) || tick < this.startTick || tick > this.lastTick) {
      const range = `${this.startTick} to ${this.lastTick}`;
      throw new TickworkError("bad-tick", `The recording has no tick ${tick}. Choose one from ${range}.`);
    }
    const index = this.#segments.findIndex(({ endTick }) => tick < endTick);
    if (index !== this.#open.index) this.#enter(index);
    const { keyframes } = this.#open;
    const nearest = Math.max(...[...keyframes.keys()].filter((marked) => marked <= tick));
    if (tick < this.#tick || nearest > this.#tick) this.#restore(nearest);
    while (this.#tick < tick) {
      this.step();
      if (this.#tick % KEYFRAME_TICKS === 0)
        keyframes.set(this.#tick, { saved: this.simulation.save(), present: [...this.#present] });
    }
  }

  dispose(): void {
    this.simulation.dispose();
  }

  #enter(index: number): void {
    const segment = this.#segments[index];
    const tick = segment.firstTick - 1;
    const before = this.#open;
    this.#open = { index, frames: segment.frames(), keyframes: new Map([[tick, segment]]) };
    try {
      this.#restore(tick);
    } catch (thrown) {
      this.#open = before;
      throw thrown;
    }
  }

  #restore(tick: number): void {
    const { saved, present } = this.#open.keyframes.get(tick) as Keyframe;
    const { game } = this;
    const restored = game.restore(this.segment.seed, saved);
    if (this.#live?.game === game) {
      this.#live.simulation.overwrite(restored);
      restored.dispose();
    } else {
      this.#live?.simulation.dispose();
      this.#live = { game, simulation: restored };
    }
    this.#present = new Set(present);
    this.#tick = tick;
  }
}
