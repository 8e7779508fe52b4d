import type { ServerPacket } from "../../protocol/server-packet.ts";
import type { Replica } from "../../simulation/simulation.ts";
import { ConfirmedView, type Pin } from "./confirmed-view.ts";
import { StateAuthority } from "./state-authority.ts";
import type { Confirmed, Timeline, TimelinePort } from "./timeline.ts";

/** The timeline of a client that runs no game code: it shows what the server last sent. */
export class Follower implements Timeline {
  readonly #authority: StateAuthority;
  readonly #confirmed: ConfirmedView;
  readonly #port: TimelinePort;

  constructor(replica: Replica, pin: Pin, port: TimelinePort) {
    this.#authority = new StateAuthority(replica);
    this.#confirmed = new ConfirmedView(this.#authority, pin);
    this.#port = port;
  }

  get tick(): number {
    return this.#authority.tick;
  }

  get state(): unknown {
    return this.#authority.source.state;
  }

  get confirmed(): Confirmed<unknown> {
    return this.#confirmed.current;
  }

  get confirmedTick(): number {
    return this.#authority.tick;
  }

  receive({ update, events = [] }: ServerPacket): void {
    if (update) {
      this.#authority.apply(update);
      this.#confirmed.invalidate();
      this.#port.stateChanged();
    }
    for (const event of events) {
      // So that a view written for prediction works unchanged.
      this.#port.event("predicted", event);
      this.#port.event("confirmed", event);
    }
  }
}
