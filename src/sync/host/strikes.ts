import type { Peer } from "./peer.ts";

const STRIKES_ALLOWED = 30;

/** Tells a player who keeps making ticks throw from a bug that every player meets. One strike fades a second. */
export class Strikes {
  readonly #clearAtMs = new WeakMap<Peer, number>();

  /** Records a strike, and says whether the peer should be disconnected for it. */
  add(peer: Peer, present: readonly Peer[], nowMs: number): boolean {
    const allowedMs = STRIKES_ALLOWED * 1000;
    const owedMs = Math.min(this.#owedMs(peer, nowMs), allowedMs) + 1000;
    this.#clearAtMs.set(peer, nowMs + owedMs);
    return owedMs > allowedMs && present.some((other) => this.#owedMs(other, nowMs) === 0);
  }

  #owedMs(peer: Peer, nowMs: number): number {
    return Math.max(0, (this.#clearAtMs.get(peer) ?? nowMs) - nowMs);
  }
}
