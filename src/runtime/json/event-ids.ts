import type { Lineage } from "../../core/protocol/client-message.ts";
import type { TickEvent } from "../../core/protocol/server-packet.ts";
import { lastSharedTick } from "../../host/lineage.ts";

/**
 * Names the game's events as `epoch.tick.later`. The epoch is of the claim that sent the event, and `later` counts the
 * tick's events after it. So the last id that a client has had tells whether a crash has undone that tick, and whether
 * the client has all of it.
 */
export class EventIds {
  /** As much of the client's lineage as the id tells. With no id, it shares no tick with the room. */
  readonly lineage: Lineage;
  readonly #tick: number;
  readonly #later: number;

  constructor(lastEventId?: string) {
    const [epoch, tick = -1, later = 0] = lastEventId?.split(".").map(Number) ?? [];
    this.lineage = lastEventId === undefined ? [] : [[epoch, 0]];
    [this.#tick, this.#later] = [tick, later];
  }

  /** The tick through which the client has every event. */
  get eventsThrough(): number {
    return this.#later === 0 ? this.#tick : this.#tick - 1;
  }

  /** Leaves out those that the client has had. `events` are of whole ticks, from a room of this lineage. */
  name(events: readonly TickEvent[], lineage: Lineage = []): (TickEvent & { readonly id: string })[] {
    const named: (TickEvent & { readonly id: string })[] = [];
    const epoch = lineage.at(-1)?.[0] ?? 0;
    const hasPart = this.#later > 0 && this.#tick <= lastSharedTick(lineage, this.lineage);
    for (let at = events.length - 1, later = 0; at >= 0; at--) {
      const { tick } = events[at];
      later = events[at + 1]?.tick === tick ? later + 1 : 0;
      const isHad = hasPart && tick === this.#tick && later >= this.#later;
      if (!isHad) named.push({ ...events[at], id: `${epoch}.${tick}.${later}` });
    }
    return named.reverse();
  }
}
