import { type Facts, nowOf } from "../core/simulation/frame.ts";
import type { Waiting } from "./inbox.ts";
import type { Peer } from "./peer.ts";

/** The game's clock goes by ticks, which costs no bytes, and is set again once it is further than this from the wall's. */
const TOLERANCE_MS = 60;

/** Decides what each tick is told of the wall clock, and of who is online. */
export class FactKeeper {
  facts: Facts = { online: new Set() };

  /** `lastNowMs`: the latest time that a tick has been told. */
  constructor(public lastNowMs = 0) {}

  /** Returns the time of that tick. */
  setClock(tick: number, dateMs: number, tickRate: number): number {
    let nowMs = nowOf({ tick, facts: this.facts });
    if (!this.facts.clock || nowMs < this.lastNowMs || Math.abs(nowMs - dateMs) > TOLERANCE_MS) {
      // While the wall clock is behind what the game has seen, the game's waits for it.
      const rate = dateMs + TOLERANCE_MS < this.lastNowMs ? 0 : tickRate;
      nowMs = Math.max(Math.round(dateMs), this.lastNowMs);
      if (rate !== 0 || this.facts.clock?.[2] !== 0)
        this.facts = { ...this.facts, clock: [tick, nowMs, rate] };
    }
    this.lastNowMs = nowMs;
    return nowMs;
  }

  /** Whoever joins in a tick is online in it. */
  setOnline(present: readonly Peer[], taken: readonly Waiting[]): void {
    const joiners = taken.length === 0 ? taken : taken.filter(({ entry }) => entry.kind === "join");
    if (joiners.length === 0 && this.knowsOnline(present)) return;
    const peers = [...present, ...joiners.flatMap(({ peer }) => peer ?? [])];
    this.facts = { ...this.facts, online: new Set(peers.flatMap(({ id, channel }) => (channel ? id : []))) };
  }

  /** Whether the last tick was told right. */
  knowsOnline(present: readonly Peer[]): boolean {
    const { online } = this.facts;
    let count = 0;
    for (const { id, channel } of present) {
      if (!channel) continue;
      if (!online?.has(id)) return false;
      count++;
    }
    return count === online?.size;
  }
}
