import type { TickEvent, Welcome } from "../../core/protocol/server-packet.ts";

/** More than the ticks that a crash undoes are likely to have emitted, even with what players had queued in an outage. */
const KEPT = 8192;
/** A repeat may wait for another player to return. An equal event that comes later than this is a new one. */
const LAPSE_SECONDS = 10;

/**
 * After a crash a room plays its last moments again, and emits much of what it had emitted in them.
 * The page has heard those events already, so each is let pass once as the one that it heard.
 */
export class RepeatFilter {
  #heard: TickEvent[] = [];
  #undone: TickEvent[] = [];
  #resumedTick = 0;

  resume({ eventsThrough, sharedTick = eventsThrough }: Welcome): void {
    this.#undone = [...this.#undone, ...this.#heard.filter(({ tick }) => tick > sharedTick)].slice(-KEPT);
    this.#heard = this.#heard.filter(({ tick }) => tick <= sharedTick);
    this.#resumedTick = eventsThrough;
  }

  /** Whether a confirmed event is one that the page heard in a tick that was undone. */
  isRepeat(event: TickEvent, tickRate: number): boolean {
    const heard = this.#heard;
    const lapse = LAPSE_SECONDS * tickRate;
    heard.push(event);
    while (heard.length > KEPT || event.tick - heard[0].tick > lapse) heard.shift();
    // A room that was lost whole starts again far behind what the page has heard.
    const index = this.#undone.findIndex(
      ({ tick, json }) =>
        json === event.json && event.tick - Math.min(tick, this.#resumedTick + lapse) <= lapse,
    );
    if (index >= 0) this.#undone.splice(index, 1);
    return index >= 0;
  }
}
