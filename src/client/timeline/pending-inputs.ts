import { describeDifference } from "../../core/codec/plain.ts";
import { type Sighting, sightingOf, stampBehind } from "../../core/protocol/sighting.ts";
import type { Entry, Frame } from "../../core/simulation/frame.ts";
import type { Game } from "../../core/simulation/game.ts";
import type { Actions } from "./timeline.ts";

interface Stamped {
  readonly tick: number;
  readonly entry: Entry;
}

/** What this player has done that the server has not yet confirmed, and the frames guessed from it. */
export class PendingInputs {
  readonly #game: Game;
  readonly #id: string;
  #inputs: Stamped[] = [];
  #events: (Stamped & { readonly serial: number; readonly sighting: Sighting | undefined })[] = [];

  constructor(game: Game, id: string) {
    this.#game = game;
    this.#id = id;
  }

  /** Returns whether it has moved events that earlier guesses may hold. */
  add(tick: number, { input, events }: Actions): boolean {
    const held = input && this.#validateInput("input", input.data);
    const { settings } = this.#game;
    if (held)
      this.#inputs.push({ tick, entry: stampBehind(held, sightingOf(input.seenTick, settings), tick) });
    // What a lost link swallowed is sent again, from some serial on, and takes the place of its first sending.
    const isResent = events.length > 0 && this.#events.some(({ serial }) => serial >= events[0].serial);
    if (isResent) this.#events = this.#events.filter(({ serial }) => serial < events[0].serial);
    for (const { serial, data, seenTick } of events) {
      const entry = this.#validateInput("event", data);
      if (entry) this.#events.push({ tick, entry, serial, sighting: sightingOf(seenTick, settings) });
    }
    return isResent;
  }

  /** Forgets the held inputs with these stamps: the server still holds the one before. */
  refuseInputs(ticks: readonly number[]): void {
    this.#inputs = this.#inputs.filter(({ tick }) => !ticks.includes(tick));
  }

  /** Forgets a held input that the server dropped at `tick`, and those before it. Returns whether it had it. */
  dropInput({ tick, data }: { readonly tick: number; readonly data: unknown }): boolean {
    const at = this.#inputs.findLastIndex(
      ({ tick: stamp, entry }) =>
        stamp <= tick && "data" in entry && !describeDifference(entry.data, data, "data"),
    );
    return this.#inputs.splice(0, at + 1).length > 0;
  }

  /** Forgets what the state of `confirmedTick` already includes. */
  settle(confirmedTick: number, settledEvents: number | undefined): void {
    while (this.#inputs.length > 1 && this.#inputs[1].tick <= confirmedTick) this.#inputs.shift();
    if (settledEvents !== undefined)
      this.#events = this.#events.filter(({ serial }) => serial >= settledEvents);
  }

  /** Forgets a held input that is so old that the server's frames know better: it may have been refused. */
  forgetInputBefore(tick: number): void {
    if (this.#inputs.length > 0 && this.#inputs[0].tick < tick) this.#inputs.shift();
  }

  /** The frame that the server will most likely seal: the others keep their held inputs, and do nothing else. */
  guess(tick: number, confirmedTick: number, heldInputs: readonly Entry[]): Frame {
    const entries: Entry[] = [];
    for (const event of this.#events) {
      // One that came late goes into the next open tick, as it will on the server.
      if (Math.max(event.tick, confirmedTick + 1) === tick)
        entries.push(stampBehind(event.entry, event.sighting, tick));
    }
    let own = this.#inputs.findLast((input) => input.tick <= tick)?.entry;
    for (const held of heldInputs) {
      if (own && held.id >= this.#id) {
        entries.push(own);
        own = undefined;
        if (held.id === this.#id) continue;
      }
      entries.push(held);
    }
    if (own) entries.push(own);
    return { tick, entries, skipped: false };
  }

  /** The server will refuse what the game refuses here, so it is left out of the prediction. */
  #validateInput(kind: "input" | "event", data: unknown): Entry | undefined {
    try {
      return { kind, id: this.#id, data: this.#game.validateInput(kind, this.#id, data) };
    } catch {
      return undefined;
    }
  }
}
