import { TickworkError } from "../../errors.ts";
import type { PackedMemory } from "../memory/memory.ts";
import type { SavedPhysics } from "./physics-port.ts";
import type { WorldState } from "./world-state.ts";

/** A state this small is copied before every tick, which costs next to nothing and spares any replay. */
const ALWAYS_COPY_BYTES = 8192;

/** A copy of a state, which several worlds may be counting on. */
interface Checkpoint extends PackedMemory {
  holders: number;
  physics?: SavedPhysics;
}

/**
 * Undoes a tick that threw. A copy a tick would cost as much as the tick, so this keeps an occasional
 * checkpoint and the steps since, and replays them.
 */
export class Recovery<Step> {
  readonly #state: WorldState<unknown>;
  readonly #replay: (step: Step, stepsAgo: number) => void;
  readonly #intervalTicks: number;
  #checkpoint: Checkpoint | undefined;
  #spare: Checkpoint | undefined;
  /** Only the first `#stepCount` count: an array that is never shortened is never reallocated. */
  readonly #steps: Step[] = [];
  #stepCount = 0;
  #ticksToCheckpoint = 0;

  /** `replay` runs a step again; the last one that succeeded is 1 step ago. */
  constructor(
    state: WorldState<unknown>,
    intervalTicks: number,
    replay: (step: Step, stepsAgo: number) => void,
  ) {
    this.#state = state;
    this.#intervalTicks = intervalTicks;
    this.#replay = replay;
  }

  /** The state has been changed by something other than a step. */
  invalidate(): void {
    this.#ticksToCheckpoint = 0;
  }

  /** Call before each step. */
  prepare(): void {
    const { memory, physics } = this.#state;
    if (this.#ticksToCheckpoint === 0 || (memory.usedBytes <= ALWAYS_COPY_BYTES && !physics))
      this.#takeCheckpoint();
  }

  /** Call after each step that succeeded. */
  record(step: Step): void {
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
    if (source.#ticksToCheckpoint === 0 || source.#stepCount > this.#intervalTicks) source.#takeCheckpoint();
    this.#hold(source.#checkpoint as Checkpoint);
    for (let at = 0; at < source.#stepCount; at++) this.#steps[at] = source.#steps[at];
    this.#stepCount = source.#stepCount;
  }

  #rewind(): void {
    const checkpoint = this.#checkpoint as Checkpoint;
    this.#state.memory.unpack(checkpoint);
    this.#state.changes.recordAll();
    if (checkpoint.physics) this.#state.physics?.load(checkpoint.physics);
  }

  #takeCheckpoint(): void {
    // First, so that the old checkpoint stands if this fails.
    const physics = this.#state.physics?.save();
    let checkpoint = this.#checkpoint;
    if (checkpoint?.holders !== 1) {
      const spare = this.#spare;
      this.#spare = checkpoint;
      checkpoint = spare?.holders === 0 ? spare : { bytes: new Uint8Array(), extent: 0, holders: 0 };
    }
    this.#state.memory.pack(checkpoint);
    checkpoint.physics = physics;
    this.#hold(checkpoint);
    this.#stepCount = 0;
  }

  #hold(checkpoint: Checkpoint): void {
    if (this.#checkpoint !== undefined) this.#checkpoint.holders--;
    checkpoint.holders++;
    this.#checkpoint = checkpoint;
    this.#ticksToCheckpoint = this.#intervalTicks;
  }
}
