import type { ServerPacket } from "../../core/protocol/server-packet.ts";
import type { Replica } from "../../core/simulation/simulation.ts";
import { ConfirmedView, type Retain } from "./confirmed-view.ts";
import { ReplicatedState } from "./replicated-state.ts";
import type { Confirmed, Timeline, TimelinePort } from "./timeline.ts";

/** The timeline of a client that runs no game code: it shows what the server last sent. */
export class SnapshotTimeline implements Timeline {
  readonly #base: ReplicatedState;
  readonly #confirmed: ConfirmedView;
  readonly #port: TimelinePort;

  constructor(replica: Replica, retain: Retain, port: TimelinePort) {
    this.#base = new ReplicatedState(replica);
    this.#confirmed = new ConfirmedView(this.#base, retain);
    this.#port = port;
  }

  get tick(): number {
    return this.#base.tick;
  }

  get state(): unknown {
    return this.#base.source.state;
  }

  get confirmed(): Confirmed<unknown> {
    return this.#confirmed.current;
  }

  get confirmedTick(): number {
    return this.#base.tick;
  }

  receive({ update, events = [] }: ServerPacket): void {
    if (update) {
      this.#base.apply(update);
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
