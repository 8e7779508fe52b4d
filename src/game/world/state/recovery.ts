import { TickworkError } from "../../../core/errors.ts";
import type { PackedMemory } from "../memory/memory.ts";
import type { SavedPhysics } from "./physics-port.ts";
import type { WorldState } from "./world-state.ts";

/** A state this small is copied before every tick, which costs next to nothing and spares any replay. */
const ALWAYS_COPY_BYTES = 8192;

/** A copy of a state, which several worlds may be counting on. */
interface Checkpoint extends PackedMemory {
  holders: number;
  physics?: SavedPhysics;
  history?: WorldState["history"];
}

/** The checkpoint that a game's worlds have last finished with. Small ones need one only during a tick, so they share it. */
export interface SpareCheckpoint {
  checkpoint?: Checkpoint;
}

/**
 * Undoes a tick that threw. A copy a tick would cost as much as the tick, so this keeps an occasional
 * checkpoint and the steps since, and replays them.
 */
export class Recovery<Step> {
  readonly #state: WorldState<unknown>;
  readonly #replay: (step: Step, stepsAgo: number) => void;
  readonly #intervalTicks: number;
  readonly #spare: SpareCheckpoint;
  #checkpoint: Checkpoint | undefined;
  /** Only the first `#stepCount` count: an array that is never shortened is never reallocated. */
  readonly #steps: Step[] = [];
  #stepCount = 0;
  #ticksToCheckpoint = 0;

  /** `replay` runs a step again; the last one that succeeded is 1 step ago. */
  constructor(
    state: WorldState<unknown>,
    spare: SpareCheckpoint,
    intervalTicks: number,
    replay: (step: Step, stepsAgo: number) => void,
  ) {
    this.#state = state;
    this.#spare = spare;
    this.#intervalTicks = intervalTicks;
    this.#replay = replay;
  }

  /** The state has been changed by something other than a step. */
  invalidate(): void {
    this.#ticksToCheckpoint = 0;
  }

  /** Call before each step. */
  prepare(): void {
    if (this.#ticksToCheckpoint === 0 || this.#isSmall()) this.#takeCheckpoint();
  }

  /** Call after each step that succeeded. */
  record(step: Step): void {
    if (this.#isSmall()) {
      this.#release();
      return;
    }
    this.#steps[this.#stepCount++] = step;
    this.#ticksToCheckpoint--;
  }

  /** Puts the state back as it was at `prepare`. Doing so again is then only a copy. */
  undo(): void {
    const count = this.#stepCount;
    this.#rewind();
    if (count === 0) return;
    try {
      for (let at = 0; at < count; at++) this.#replay(this.#steps[at], count - at);
    } catch (cause) {
      this.#rewind();
      throw new TickworkError(
        "not-deterministic",
        `A tick that had succeeded threw when it was run again, so the world has gone back ${count} ticks. ` +
          "A system depends on something outside the world's state: run `tickwork doctor`.",
        { cause },
      );
    } finally {
      this.#takeCheckpoint();
    }
  }

  /**
   * The state has just been copied from one that runs the same systems on the same seed. Sharing that
   * one's way back spares a rollback a second copy.
   */
  follow(source: Recovery<Step>): void {
    if (this.#isSmall()) {
      this.#release();
      return;
    }
    if (source.#ticksToCheckpoint === 0 || source.#stepCount > this.#intervalTicks) source.#takeCheckpoint();
    this.#hold(source.#checkpoint as Checkpoint);
    for (let at = 0; at < source.#stepCount; at++) this.#steps[at] = source.#steps[at];
    this.#stepCount = source.#stepCount;
  }

  #isSmall(): boolean {
    return this.#state.memory.usedBytes <= ALWAYS_COPY_BYTES && !this.#state.physics;
  }

  #rewind(): void {
    const checkpoint = this.#checkpoint;
    // A watchdog may strike just after `record`, when the tick is whole.
    if (checkpoint === undefined) return;
    this.#state.memory.unpack(checkpoint);
    this.#state.changes.recordAll();
    this.#state.history = checkpoint.history;
    if (checkpoint.physics) this.#state.physics?.load(checkpoint.physics);
  }

  #takeCheckpoint(): void {
    // First, so that the old checkpoint stands if this fails.
    const physics = this.#state.physics?.save();
    this.#release();
    const checkpoint = this.#spare.checkpoint ?? { bytes: new Uint8Array(), extent: 0, holders: 0 };
    this.#spare.checkpoint = undefined;
    this.#state.memory.pack(checkpoint);
    checkpoint.physics = physics;
    checkpoint.history = this.#state.history;
    this.#hold(checkpoint);
  }

  #hold(checkpoint: Checkpoint): void {
    checkpoint.holders++;
    this.#release();
    this.#checkpoint = checkpoint;
    this.#ticksToCheckpoint = this.#intervalTicks;
  }

  #release(): void {
    const checkpoint = this.#checkpoint;
    this.#checkpoint = undefined;
    this.#stepCount = 0;
    this.#ticksToCheckpoint = 0;
    if (checkpoint === undefined || --checkpoint.holders > 0) return;
    checkpoint.physics = checkpoint.history = undefined;
    this.#spare.checkpoint = checkpoint;
  }
}
