import { effectsIn } from "../core/simulation/effect.ts";
import { SPECTATOR_ID } from "../core/simulation/frame.ts";
import type { GameSettings } from "../core/simulation/game.ts";
import type { Audience } from "./authority.ts";
import type { Broadcaster } from "./broadcaster.ts";
import type { Inbox } from "./inbox.ts";
import type { Roster } from "./roster.ts";

const NOBODY: Audience = () => undefined;

/** Decides which ticks' state is sent, and to whom. */
export class Audiences {
  readonly #inbox: Inbox;
  readonly #roster: Roster;
  readonly #broadcaster: Broadcaster;

  constructor(inbox: Inbox, roster: Roster, broadcaster: Broadcaster) {
    this.#inbox = inbox;
    this.#roster = roster;
    this.#broadcaster = broadcaster;
  }

  /** `tick` is `undefined` when the game stands still. */
  forTick(tick: number | undefined, settings: GameSettings, nowMs: number): Audience {
    if (settings.sync !== "state") return NOBODY;
    return this.#isUpdateDue(tick, settings, nowMs) ? this.#everyone : this.#everyoneIfLast;
  }

  readonly #everyone: Audience = ({ entries }) => {
    const viewers = this.#inbox.presentAfter(entries);
    if (this.#roster.spectatorCount > 0) viewers.push(SPECTATOR_ID);
    return viewers;
  };

  /** The last state of a room that ends is always sent. */
  readonly #everyoneIfLast: Audience = (frame, emitted) =>
    frame.entries.some(({ kind }) => kind === "closing") ||
    effectsIn(emitted).some(({ kind }) => kind === "end")
      ? this.#everyone(frame, emitted)
      : undefined;

  #isUpdateDue(tick: number | undefined, { sendRate, tickRate }: GameSettings, nowMs: number): boolean {
    const updatesBy = (ticks: number): number => Math.floor((ticks * sendRate) / tickRate);
    if (tick !== undefined && updatesBy(tick + 1) > updatesBy(tick)) return true;
    // Whoever has nothing yet does not wait for the next update.
    return this.#roster.everyone.some(
      ({ channel, hasJoined }) =>
        channel && (hasJoined || tick !== undefined) && this.#broadcaster.canSnapshot(channel, nowMs),
    );
  }
}
