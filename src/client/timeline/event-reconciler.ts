import type { TickEvent } from "../../core/protocol/server-packet.ts";
import type { Emitted } from "../../core/simulation/frame.ts";
import type { EventPhase } from "./timeline.ts";

/**
 * Pairs the events that predicted ticks emit with those that really happen. Each is announced as predicted once,
 * however often its tick is run again, and then as exactly one of confirmed and cancelled.
 */
export class EventReconciler {
  readonly #announce: (phase: EventPhase, event: TickEvent) => void;
  readonly #predicted = new Map<number, string[]>();
  #confirmedThrough = -1;

  constructor(announce: (phase: EventPhase, event: TickEvent) => void) {
    this.#announce = announce;
  }

  /** What `tick` emits in the latest prediction, in place of what it emitted in any earlier one. */
  predict(tick: number, emitted: readonly Emitted[]): void {
    // Events can arrive ahead of the state of their tick.
    if (tick <= this.#confirmedThrough) return;
    if (emitted.length === 0) {
      this.#cancel(tick);
      return;
    }
    const texts = emitted.map((event) => event.json);
    const fresh = texts.filter((json) => !this.#claim(tick, json));
    this.#cancel(tick);
    this.#predicted.set(tick, texts);
    for (const json of fresh) this.#announce("predicted", { tick, json });
  }

  /** `events` are all that happened since the last call, up to and including `throughTick`. */
  confirm(throughTick: number, events: readonly TickEvent[]): void {
    this.#confirmedThrough = throughTick;
    for (const event of events) {
      if (!this.#claim(event.tick, event.json)) this.#announce("predicted", event);
      this.#announce("confirmed", event);
    }
    for (const tick of this.#predicted.keys()) if (tick <= throughTick) this.#cancel(tick);
  }

  cancelAfter(lastTick: number): void {
    for (const tick of this.#predicted.keys()) if (tick > lastTick) this.#cancel(tick);
  }

  #claim(tick: number, json: string): boolean {
    const texts = this.#predicted.get(tick);
    const index = texts?.indexOf(json) ?? -1;
    if (index >= 0) texts?.splice(index, 1);
    return index >= 0;
  }

  #cancel(tick: number): void {
    const texts = this.#predicted.get(tick);
    if (!texts) return;
    this.#predicted.delete(tick);
    for (const json of texts) this.#announce("cancelled", { tick, json });
  }
}
