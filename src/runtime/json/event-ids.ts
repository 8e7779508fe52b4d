import type { TickEvent } from "../../core/protocol/server-packet.ts";

/**
 * Names the game's events as `tick.later`, where `later` counts the tick's events after this one. So the last id that
 * a client has had tells whether it has all of that tick.
 */
export class EventIds {
  readonly #tick: number;
  readonly #later: number;

  constructor(lastEventId = "-1.0") {
    [this.#tick, this.#later] = lastEventId.split(".").map(Number);
  }

  /** The tick through which the client has every event. */
  get eventsThrough(): number {
    return this.#later === 0 ? this.#tick : this.#tick - 1;
  }

  /** Leaves out those that the client has had. `events` are of whole ticks. */
  name(events: readonly TickEvent[]): (TickEvent & { readonly id: string })[] {
    const named: (TickEvent & { readonly id: string })[] = [];
    for (let at = events.length - 1, later = 0; at >= 0; at--) {
      const { tick } = events[at];
      later = events[at + 1]?.tick === tick ? later + 1 : 0;
      const isHad = this.#later > 0 && tick === this.#tick && later >= this.#later;
      if (!isHad) named.push({ ...events[at], id: `${tick}.${later}` });
    }
    return named.reverse();
  }
}
