import type { Entry, Frame } from "../core/simulation/frame.ts";
import type { Peer } from "./peer.ts";

const STRIKES_ALLOWED = 30;
/** Only what is sent often can run up strikes, so a sample of the frames will show it. */
const SAMPLE_TICKS = 61;
const MAX_SHAPES = 256;
const MAX_SHAPE_LENGTH = 200;
/** A second overrun within this time of the first is no accident. */
const OVERRUN_MEMORY_MS = 10 * 60_000;
const MAX_OVERRUNNERS = 1024;

/** One count for each peer. One strike fades for each second of the game's time, which stands still during blame. */
class Tally {
  readonly #clearAtSeconds = new WeakMap<Peer, number>();

  /** Says whether the peer is now over its allowance. */
  add(peer: Peer, seconds: number): boolean {
    const owed = Math.min(this.owed(peer, seconds), STRIKES_ALLOWED) + 1;
    this.#clearAtSeconds.set(peer, seconds + owed);
    return owed > STRIKES_ALLOWED;
  }

  owed(peer: Peer, seconds: number): number {
    return Math.max(0, (this.#clearAtSeconds.get(peer) ?? seconds) - seconds);
  }
}

/** Tells a player who keeps making ticks fail from a bug that every player meets. */
export class Strikes {
  readonly #throws = new Tally();
  readonly #stalls = new Tally();
  /** The shapes of payloads that ticks have taken. */
  readonly #shapes = new Set<string>();
  /** By id, since leaving and joining again must not clear it. Oldest first. */
  readonly #overranAtMs = new Map<string, number>();

  /** Learns what the game's own pages send, from a frame that has run. */
  observe({ tick, entries }: Frame): void {
    if (tick % SAMPLE_TICKS !== 0) return;
    for (const entry of entries) if (this.#shapes.size < MAX_SHAPES) this.#shapes.add(shapeOf(entry));
  }

  /** Records a tick that a peer made throw. Says whether it keeps at it while a player with a link does not. */
  addThrow(peer: Peer, present: readonly Peer[], seconds: number): boolean {
    return (
      this.#throws.add(peer, seconds) &&
      present.some((other) => other.channel && this.#throws.owed(other, seconds) === 0)
    );
  }

  /**
   * Records that finding a peer's culprits held the room up. Says whether it keeps doing so with payloads unlike any
   * that the game has taken, which is no bug in the game however many players do it.
   */
  addStall(peer: Peer, culprits: readonly Entry[], seconds: number): boolean {
    return culprits.some((entry) => !this.#shapes.has(shapeOf(entry))) && this.#stalls.add(peer, seconds);
  }

  /** Records an entry that overran, and says whether its sender has had another. */
  addOverrun(id: string, nowMs: number): boolean {
    const lastMs = this.#overranAtMs.get(id) ?? Number.NEGATIVE_INFINITY;
    this.#overranAtMs.delete(id);
    this.#overranAtMs.set(id, nowMs);
    const [oldest] = this.#overranAtMs.keys();
    if (this.#overranAtMs.size > MAX_OVERRUNNERS) this.#overranAtMs.delete(oldest);
    return nowMs - lastMs < OVERRUN_MEMORY_MS;
  }

  forgetOverruns(): void {
    this.#overranAtMs.clear();
  }
}

/** An entry's kind, and its payload's type with the names and types of its fields. */
function shapeOf(entry: Entry): string {
  const data = "data" in entry ? entry.data : undefined;
  const typeOf = (value: unknown): string => (value === null ? "null" : typeof value);
  // A world's event is a list that starts with its input's name.
  const fields = Array.isArray(data)
    ? [typeof data[0] === "string" ? data[0] : "list"]
    : Object.entries(typeOf(data) === "object" ? (data as object) : {}).map(
        ([key, value]) => `${key}:${typeOf(value)}`,
      );
  return `${entry.kind} ${typeOf(data)} ${fields}`.slice(0, MAX_SHAPE_LENGTH);
}
