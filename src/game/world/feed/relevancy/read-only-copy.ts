import { TickworkError } from "../../../../core/errors.ts";
import type { Memory } from "../../memory/memory.ts";
import { type CoreClasses, WorldState } from "../../state/world-state.ts";

/** What was worked out for each of some viewers, or else what that threw. */
export interface Answers<Answer> {
  readonly answers: Map<string, Answer>;
  readonly faults: Map<string, unknown>;
}

/**
 * A copy of a world, for game code that may only read. A typed array cannot be frozen, so this is how a
 * write is kept from the game, and from what other viewers are sent.
 */
export class ReadOnlyCopy {
  readonly #original: Memory;
  readonly #copy: WorldState<unknown>;

  constructor(original: Memory, classes: CoreClasses) {
    this.#original = original;
    this.#copy = new WorldState(original.layout, classes);
  }

  /** Calls `ask` for each viewer. One for which it throws or writes has a fault in place of an answer. */
  ask<Answer>(viewers: readonly string[], ask: (viewer: string, core: unknown) => Answer): Answers<Answer> {
    const all = this.#askTogether(viewers, ask);
    if (this.#isUntouched()) return all;
    // Comparing after each viewer is too dear to do unless something has been written.
    const answers = new Map<string, Answer>();
    const faults = new Map<string, unknown>();
    for (const viewer of viewers) {
      const one = this.#askTogether([viewer], ask);
      if (one.faults.size > 0) faults.set(viewer, one.faults.get(viewer));
      else if (this.#isUntouched()) answers.set(viewer, one.answers.get(viewer) as Answer);
      else faults.set(viewer, this.#changedState());
    }
    return { answers, faults };
  }

  #askTogether<Answer>(
    viewers: readonly string[],
    ask: (viewer: string, core: unknown) => Answer,
  ): Answers<Answer> {
    const answers = new Map<string, Answer>();
    const faults = new Map<string, unknown>();
    this.#copy.copyFrom(this.#original);
    for (const viewer of viewers) {
      try {
        answers.set(viewer, ask(viewer, this.#copy.core));
      } catch (thrown) {
        faults.set(viewer, thrown);
      }
    }
    return { answers, faults };
  }

  #isUntouched(): boolean {
    return this.#copy.memory.isEqualTo(this.#original);
  }

  #changedState(): TickworkError {
    return new TickworkError(
      "view-changes-state",
      "`visible` and `interest.center` may not change the world, and one of them did. Do that in a system.",
    );
  }
}
