import { TickworkError } from "../core/errors.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import { type Entry, type Frame, SERVER_ID } from "../core/simulation/frame.ts";
import { isStoppage, type TickResult } from "./authority.ts";
import type { Ban } from "./ban-list.ts";
import type { Culprit } from "./blame.ts";
import type { Waiting } from "./inbox.ts";
import type { Peer } from "./peer.ts";
import { joinFailed } from "./refusals.ts";
import type { Roster } from "./roster.ts";

const STRIKES_ALLOWED = 30;
/** A long stall counts for more, since few ticks run meanwhile. One is never enough. */
const MAX_STRIKES_A_TICK = 10;
/** Only what is sent often can run up strikes, so a sample of the frames will show it. */
const SAMPLE_TICKS = 61;
const MAX_SHAPES = 256;
const MAX_SHAPE_LENGTH = 200;
/** A second overrun within this time of the first is no accident. */
const OVERRUN_MEMORY_MS = 10 * 60_000;
const MAX_OVERRUNNERS = 1024;
/** How long a player whose entries keep overrunning is kept out, unless new code comes first. */
const OVERRUN_BAN_MS = 60_000;

/** One count for each peer. One strike fades for each second of the game's time, which stands still during blame. */
class Strikes {
  readonly #clearAtSeconds = new WeakMap<Peer, number>();

  /** Says whether the peer is now over its allowance. */
  add(peer: Peer, seconds: number, count = 1): boolean {
    const owed = Math.min(this.owed(peer, seconds), STRIKES_ALLOWED) + count;
    this.#clearAtSeconds.set(peer, seconds + owed);
    return owed > STRIKES_ALLOWED;
  }

  owed(peer: Peer, seconds: number): number {
    return Math.max(0, (this.#clearAtSeconds.get(peer) ?? seconds) - seconds);
  }
}

/** Acts on blame. It tells a player who keeps making ticks fail from a bug that every player meets. */
export class Penalties {
  readonly #roster: Roster;
  readonly #throws = new Strikes();
  readonly #stalls = new Strikes();
  /** The shapes of payloads that ticks have taken. */
  readonly shapes: Set<string>;
  /** By id, since leaving and joining again must not clear it. Oldest first. */
  readonly #overranAtMs = new Map<string, number>();
  #overrunBans: Ban[] = [];

  constructor(roster: Roster, shapes?: readonly string[]) {
    this.shapes = new Set(shapes);
    this.#roster = roster;
  }

  /** `stalls`: how long blame held the room up. */
  apply(taken: readonly Waiting[], { frame, verdict }: TickResult, stalls: number, nowMs: number): void {
    learnShapes(this.shapes, frame);
    if (verdict.culprits.size === 0) return;
    const { inbox, authority } = this.#roster;
    const throwers = new Map<Peer, Entry[]>();
    for (const [entry, culprit] of verdict.culprits) {
      // A peer that is back already is not the one whose entry was blamed.
      const queued = taken.find((waiting) => waiting.entry === entry);
      const peer = queued ? queued.peer : inbox.present.find(({ id }) => id === entry.id);
      this.#reject(entry, culprit, peer, frame.tick, nowMs);
      if (peer && isSendersFault(entry, culprit)) throwers.set(peer, [...(throwers.get(peer) ?? []), entry]);
    }
    const seconds = frame.tick / authority.game.settings.tickRate;
    for (const [peer, entries] of throwers) {
      const throwsAlone =
        this.#throws.add(peer, seconds) &&
        inbox.present.some((other) => other.channel && this.#throws.owed(other, seconds) === 0);
      // Payloads unlike any that the game has taken are no bug in the game, however many players send them.
      const isForeignStall = stalls > 0 && entries.some((entry) => !this.shapes.has(shapeOf(entry)));
      const strikes = Math.min(stalls, MAX_STRIKES_A_TICK);
      if (throwsAlone || (isForeignStall && this.#stalls.add(peer, seconds, strikes)))
        this.#expel(peer, "What this client sent kept making the game throw.");
    }
  }

  /** New code may have mended what overran. */
  liftOverrunBans(nowMs: number): void {
    this.#overranAtMs.clear();
    for (const [id, untilMs] of this.#overrunBans.splice(0))
      if (untilMs > nowMs) this.#roster.bans.add(id, 0);
  }

  #reject(
    entry: Entry,
    { thrown, actedAlone }: Culprit,
    peer: Peer | undefined,
    tick: number,
    nowMs: number,
  ): void {
    const { options, authority } = this.#roster;
    options.observer.fault({ tick, thrown, sender: entry.id });
    if (entry.kind === "leave") {
      const message =
        "The game cannot take this player's leave. The leave and the player's place are kept until new code arrives.";
      options.observer.fault({ tick, thrown: new TickworkError("leave-kept", message), sender: entry.id });
      this.#roster.keepPlace(entry.id);
      return;
    }
    if (peer && entry.kind === "join") this.#roster.expel(peer, joinFailed());
    if (peer && entry.kind === "input") {
      peer.release();
      if (peer.channel && authority.replication.isPredicted)
        peer.channel.droppedInput = { tick, data: entry.data };
    }
    if (!actedAlone || !isStoppage(thrown) || entry.id === SERVER_ID) return;
    if (peer?.guestAddress !== undefined) options.observer.overran?.(peer.guestAddress);
    this.#addOverrun(entry.id, nowMs);
  }

  #expel(peer: Peer, why: string): void {
    if (this.#roster.players.get(peer.id) === peer) this.#roster.options.observer.expelled?.(peer.id, why);
    this.#roster.expel(peer, new Refusal("faulty-input", why));
  }

  /** A sender's second overrun bans it. */
  #addOverrun(id: string, nowMs: number): void {
    const lastMs = this.#overranAtMs.get(id) ?? Number.NEGATIVE_INFINITY;
    this.#overranAtMs.delete(id);
    this.#overranAtMs.set(id, nowMs);
    const [oldest] = this.#overranAtMs.keys();
    if (this.#overranAtMs.size > MAX_OVERRUNNERS) this.#overranAtMs.delete(oldest);
    if (nowMs - lastMs >= OVERRUN_MEMORY_MS) return;
    const ban: Ban = [id, nowMs + OVERRUN_BAN_MS];
    this.#overrunBans = [...this.#overrunBans.filter(([, untilMs]) => untilMs > nowMs), ban];
    this.#roster.bans.add(...ban);
    // It may have said goodbye already, with more of the same still waiting.
    this.#roster.inbox.refuseEvents(id);
    const peer = this.#roster.players.get(id);
    if (peer)
      this.#expel(peer, "What this client sent kept making ticks run too long. It is kept out for a minute.");
  }
}

function isSendersFault({ kind }: Entry, { thrown, actedAlone }: Culprit): boolean {
  const isGamesFault = !actedAlone || (thrown instanceof TickworkError && thrown.code === "forbidden-api");
  return !isGamesFault && (kind === "event" || kind === "input");
}

/** Learns what the game's own pages send, from a frame that has run. */
export function learnShapes(shapes: Set<string>, { tick, entries }: Frame): void {
  if (tick % SAMPLE_TICKS !== 0) return;
  for (const entry of entries) if (shapes.size < MAX_SHAPES) shapes.add(shapeOf(entry));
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
