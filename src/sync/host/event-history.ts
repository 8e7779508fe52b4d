import type { TickEvent } from "../../protocol/server-packet.ts";
import { type Emitted, SERVER_ID } from "../../simulation/frame.ts";

export interface KeptEvent extends TickEvent, Emitted {}

/** A history as the journal holds it. */
export interface HistoryNotes {
  readonly events: readonly KeptEvent[];
  readonly lostThroughTick: number;
}

/** The game's events that some peer may yet need sent again. One copy serves the whole room. */
export class EventHistory {
  readonly #maxBytes: number;
  #events: KeptEvent[] = [];
  #bytes = 0;
  #lostThroughTick: number;

  constructor(maxBytes: number, notes?: HistoryNotes) {
    this.#maxBytes = maxBytes;
    this.#lostThroughTick = notes?.lostThroughTick ?? -1;
    for (const event of notes?.events ?? []) this.add(event.tick, [event]);
  }

  get notes(): HistoryNotes {
    return { events: this.#events, lostThroughTick: this.#lostThroughTick };
  }

  add(tick: number, emitted: readonly Emitted[]): void {
    for (const { json, to } of emitted) {
      if (to === SERVER_ID) continue;
      this.#events.push({ tick, json, to });
      this.#bytes += json.length;
    }
  }

  /** What `id` may see of the events after `tick`; `undefined` if some are gone. */
  after(tick: number, id: string): TickEvent[] | undefined {
    if (tick < this.#lostThroughTick) return undefined;
    const first = this.#events.findLastIndex((event) => event.tick <= tick) + 1;
    return this.#events.slice(first).filter(({ to }) => to === undefined || to === id);
  }

  /** Forgets what everyone has, and then the oldest of the rest if there is too much. */
  trim(ackedThroughTick: number): void {
    let count = 0;
    for (const { tick, json } of this.#events) {
      if (tick > ackedThroughTick) {
        if (this.#bytes <= this.#maxBytes) break;
        this.#lostThroughTick = tick;
      }
      this.#bytes -= json.length;
      count++;
    }
    if (count > 0) this.#events = this.#events.slice(count);
  }
}
