import type { TickEvent } from "../core/protocol/server-packet.ts";
import { type Emitted, SERVER_ID } from "../core/simulation/frame.ts";

export interface KeptEvent extends TickEvent, Emitted {}

/** An event buffer as the journal holds it. */
export interface EventBufferNotes {
  readonly events: readonly KeptEvent[];
  /** Of the events for everyone. */
  readonly lostThroughTick: number;
  /** Of the events for one viewer. */
  readonly lostThroughTicks?: readonly (readonly [viewer: string, tick: number])[];
}

/** The events for one viewer, or those for everyone. */
class Backlog {
  events: (KeptEvent & { readonly serial: number })[] = [];
  bytes = 0;

  constructor(public lostThroughTick = -1) {}

  after(tick: number): Backlog["events"] {
    return this.events.slice(this.events.findLastIndex((event) => event.tick <= tick) + 1);
  }

  /** Forgets what has arrived, and then the oldest of the rest if there is too much. */
  trim(ackedThroughTick: number, maxBytes: number): void {
    let count = 0;
    for (const { tick, json } of this.events) {
      if (tick > ackedThroughTick) {
        if (this.bytes <= maxBytes) break;
        this.lostThroughTick = tick;
      }
      this.bytes -= json.length;
      count++;
    }
    if (count > 0) this.events = this.events.slice(count);
  }
}

/** The game's events that some peer may yet need sent again. What is for one viewer counts against that viewer alone. */
export class EventBuffer {
  readonly #maxBytes: number;
  readonly #public: Backlog;
  readonly #private: Map<string, Backlog>;
  #serial = 0;

  constructor(maxBytes: number, notes?: EventBufferNotes) {
    this.#maxBytes = maxBytes;
    this.#public = new Backlog(notes?.lostThroughTick);
    this.#private = new Map(notes?.lostThroughTicks?.map(([viewer, tick]) => [viewer, new Backlog(tick)]));
    for (const event of notes?.events ?? []) this.add(event.tick, [event]);
  }

  get notes(): EventBufferNotes {
    const events = [this.#public, ...this.#private.values()].flatMap((backlog) => backlog.events);
    return {
      events: events.sort(bySerial).map(({ tick, json, to }) => ({ tick, json, to })),
      lostThroughTick: this.#public.lostThroughTick,
      lostThroughTicks: [...this.#private].map(([viewer, backlog]) => [viewer, backlog.lostThroughTick]),
    };
  }

  add(tick: number, emitted: readonly Emitted[]): void {
    for (const { json, to } of emitted) {
      if (to === SERVER_ID) continue;
      const backlog = to === undefined ? this.#public : (this.#private.get(to) ?? new Backlog());
      if (to !== undefined) this.#private.set(to, backlog);
      backlog.events.push({ tick, json, to, serial: this.#serial++ });
      backlog.bytes += json.length;
    }
  }

  /** The last tick of which an event for `viewer` is gone. */
  lostThroughTick(viewer: string): number {
    return Math.max(this.#public.lostThroughTick, this.#private.get(viewer)?.lostThroughTick ?? -1);
  }

  /** What `viewer` may see of the events after `tick`; `undefined` if some are gone. */
  after(tick: number, viewer: string): TickEvent[] | undefined {
    if (tick < this.lostThroughTick(viewer)) return undefined;
    const own = this.#private.get(viewer);
    const events = this.#public.after(tick);
    return own ? [...events, ...own.after(tick)].sort(bySerial) : events;
  }

  /** Forgets what these peers have had, and whatever is for none of them. */
  trim(peers: Iterable<{ viewer: string; hasJoined: boolean; eventsAckedThrough: number }>): void {
    if (this.#public.events.length === 0 && this.#private.size === 0) return;
    let leastAcked = Number.POSITIVE_INFINITY;
    const acked = new Map<string, number>();
    for (const { viewer, hasJoined, eventsAckedThrough } of peers) {
      if (!hasJoined) continue;
      leastAcked = Math.min(leastAcked, eventsAckedThrough);
      if (this.#private.has(viewer))
        acked.set(viewer, Math.min(acked.get(viewer) ?? Infinity, eventsAckedThrough));
    }
    this.#public.trim(leastAcked, this.#maxBytes);
    for (const [viewer, backlog] of this.#private) {
      backlog.trim(acked.get(viewer) ?? Infinity, this.#maxBytes);
      if (backlog.events.length === 0 && backlog.lostThroughTick <= (acked.get(viewer) ?? Infinity))
        this.#private.delete(viewer);
    }
  }
}

function bySerial(a: { serial: number }, b: { serial: number }): number {
  return a.serial - b.serial;
}
