import { QUIET_FOLLOWING_MS, SILENCE_MS } from "../../core/protocol/limits.ts";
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
  /** When the last update came, if it was quiet. */
  #quietSinceMs: number | undefined;

  constructor(replica: Replica, retain: Retain, port: TimelinePort) {
    this.#base = new ReplicatedState(replica);
    this.#confirmed = new ConfirmedView(this.#base, retain);
    this.#port = port;
  }

  /** While ticks are not sent, it counts them by its own clock. */
  get tick(): number {
    if (this.#quietSinceMs === undefined) return this.#base.tick;
    const quietMs = Math.min(this.#port.now() - this.#quietSinceMs, QUIET_FOLLOWING_MS + SILENCE_MS);
    // The nudge keeps a time that is a whole number of ticks from being rounded down.
    return this.#base.tick + Math.floor((quietMs * this.#port.tickRate) / 1000 + 1e-6);
  }

  get isQuiet(): boolean {
    return this.#quietSinceMs !== undefined;
  }

  conclude(): void {
    this.#quietSinceMs = undefined;
  }

  close(): void {
    this.conclude();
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

  receive({ update, events = [] }: ServerPacket, nowMs: number): ReturnType<Timeline["receive"]> {
    if (update) {
      this.#base.apply(update);
      this.#quietSinceMs = update.kind === "step" && update.isQuiet ? nowMs : undefined;
      this.#confirmed.invalidate();
      this.#port.stateChanged();
    }
    for (const event of events) {
      // So that a view written for prediction works unchanged.
      this.#port.event("predicted", event);
      this.#port.event("confirmed", event);
    }
    return undefined;
  }
}
