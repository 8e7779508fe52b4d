import type { GameSettings } from "../core/simulation/game.ts";
import type { Outcome, TickResult } from "./authority.ts";
import type { Channel } from "./channel.ts";
import { isLastFrame } from "./replication.ts";
import type { Roster } from "./roster.ts";

const MOST_PER_SECOND = 10;

/** The ticks from one update to the next, on a link that gets them all or on a slow one. */
export function ticksPerUpdate({ sync, tickRate, sendRate }: GameSettings, isSlow: boolean): number {
  if (sync !== "state") return 1;
  const ticks = Math.ceil(tickRate / sendRate);
  return isSlow ? ticks * Math.max(2, Math.ceil(tickRate / MOST_PER_SECOND / ticks)) : ticks;
}

/** Moves a link to the other feed, if it should be there and this tick has a snapshot of it. */
export function chooseFeed(channel: Channel, { feed, slowFeed }: TickResult): void {
  const isSlow = channel.congestion?.isResting ?? false;
  if (isSlow === channel.isSlow || !(isSlow ? slowFeed : feed)) return;
  channel.isSlow = isSlow;
  channel.updatedTick = undefined;
}

/**
 * Chooses whom a room's second feed serves, and when. Congested links share it, and get fewer updates that arrive
 * fresh. The first feed goes on as if they were not there. A link changes feeds with a snapshot.
 */
export class SlowUpdates {
  readonly #roster: Roster;
  /** Of the second feed's last update, while there is one. */
  #tick: number | undefined;

  constructor(roster: Roster) {
    this.#roster = roster;
  }

  /** Whether slow links lack the state of `tick`. */
  isBehind(tick: number): boolean {
    return this.#tick !== undefined && this.#tick < tick;
  }

  /** For a frame whose views were captured. `undefined` if slow links get no update for it; empty if there are none. */
  selectViewers({ frame, emitted }: Outcome): string[] | undefined {
    const { everyone, authority } = this.#roster;
    const { settings } = authority.game;
    const viewers = new Set<string>();
    for (const peer of everyone)
      if (peer.channel?.isSlow || peer.channel?.congestion?.isResting) viewers.add(peer.viewpoint);
    const isDue =
      viewers.size === 0 ||
      this.#tick === undefined ||
      frame.tick + ticksPerUpdate(settings, false) > this.#tick + ticksPerUpdate(settings, true) ||
      frame.skipped ||
      isLastFrame(frame, emitted);
    if (!isDue) return undefined;
    this.#tick = viewers.size > 0 ? frame.tick : undefined;
    return [...viewers];
  }
}
