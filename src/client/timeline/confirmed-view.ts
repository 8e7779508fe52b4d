import type { StateSource } from "../../core/simulation/simulation.ts";
import type { Confirmed, ConfirmedSource } from "./timeline.ts";

/** Keeps a state as it is now, as far as its kind allows, so that it can be handed to the page. */
export type Retain = (source: StateSource) => StateSource;

/** The server's state as `Confirmed`, made only when asked for, and once for each change. */
export class ConfirmedView {
  readonly #base: ConfirmedSource;
  readonly #retain: Retain;
  #current: Confirmed<unknown> | undefined;

  constructor(base: ConfirmedSource, retain: Retain) {
    this.#base = base;
    this.#retain = retain;
  }

  get current(): Confirmed<unknown> {
    if (this.#current) return this.#current;
    const retained = this.#retain(this.#base.source);
    this.#current = {
      tick: this.#base.tick,
      state: retained.state,
      get hash() {
        return retained.hash();
      },
    };
    return this.#current;
  }

  invalidate(): void {
    this.#current = undefined;
  }
}
