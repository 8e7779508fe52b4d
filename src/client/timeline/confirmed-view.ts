import type { StateSource } from "../../core/simulation/simulation.ts";
import type { Confirmed, ConfirmedSource } from "./timeline.ts";

/** Keeps a state as it is now, as far as its kind allows, so that it can be handed to the page. */
export type Pin = (source: StateSource) => StateSource;

/** An authority's state as `Confirmed`, made only when asked for, and once for each change. */
export class ConfirmedView {
  readonly #base: ConfirmedSource;
  readonly #pin: Pin;
  #current: Confirmed<unknown> | undefined;

  constructor(base: ConfirmedSource, pin: Pin) {
    this.#base = base;
    this.#pin = pin;
  }

  get current(): Confirmed<unknown> {
    if (this.#current) return this.#current;
    const pinned = this.#pin(this.#base.source);
    this.#current = {
      tick: this.#base.tick,
      state: pinned.state,
      get hash() {
        return pinned.hash();
      },
    };
    return this.#current;
  }

  invalidate(): void {
    this.#current = undefined;
  }
}
