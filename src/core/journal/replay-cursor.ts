import { messageOf, TickworkError } from "../errors.ts";
import { type Emitted, type Frame, nowOf } from "../simulation/frame.ts";
import type { Game } from "../simulation/game.ts";
import type { Simulation } from "../simulation/simulation.ts";
import { addressToPeers } from "../simulation/slot-address.ts";
import type { ReplaySegment } from "./recording.ts";

/** A seek leaves a saved state this often in its segment, so that going back a tick is quick. */
const KEYFRAME_FRAMES = 60;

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
  /** The place of the frame that holds the next tick. */
  readonly next?: number;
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
  /** The place in its segment of the frame that holds the next tick. */
  #next = 0;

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
    const { frames } = this.#open;
    const last = frames[this.#next - 1];
    if (this.#tick < this.segment.firstTick) return undefined;
    return last?.tick === this.#tick && !last.slept
      ? last
      : { ...(last?.tick === this.#tick ? last : frames[this.#next]), tick: this.#tick, slept: 1 };
  }

  /** The wall clock of this tick. One that was skipped, or is before the first, goes by another's of its segment. */
  get nowMs(): number {
    const facts = this.frame?.facts ?? this.#open.frames.find((frame) => frame.facts)?.facts;
    return nowOf({ tick: this.#tick, facts });
  }

  /** If the next ticks were slept through, goes at once to the last but one of them, no further than `lastTick`. */
  passSleep(lastTick = Infinity): void {
    const frame: Frame | undefined = this.#open.frames[this.#next];
    if (frame?.slept) this.#tick = Math.max(this.#tick, Math.min(frame.tick - 1, lastTick));
  }

  /** Runs the next tick, of which there must be one. If the game throws, as it did not on the server, this throws `"diverged"`. */
  step(): Played {
    if (this.#tick + 1 === this.segment.endTick) this.#enter(this.#open.index + 1);
    const { segment, simulation } = this;
    const stored = this.#open.frames[this.#next];
    const frame = stored.slept ? { ...stored, tick: this.#tick + 1, slept: 1 } : stored;
    let emitted: readonly Emitted[];
    try {
      emitted = frame.slept ? [] : simulation.step(frame);
    } catch (cause) {
      const message = `Tick ${frame.tick} threw, which it did not when it was recorded: ${messageOf(cause)}`;
      throw new TickworkError("diverged", message, { cause });
    }
    if (++this.#tick === stored.tick) this.#next++;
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
      this.passSleep(tick - 1);
      const { frame } = this.step();
      const next = this.#next;
      if (next % KEYFRAME_FRAMES === 0 && !frame.slept)
        keyframes.set(this.#tick, { saved: this.simulation.save(), present: [...this.#present], next });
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
    const { saved, present, next = 0 } = this.#open.keyframes.get(tick) as Keyframe;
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
    this.#next = next;
  }
}
