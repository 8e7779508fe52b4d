import type { Entry, LeaveReason } from "../core/simulation/frame.ts";
import type { Verdict } from "./blame.ts";
import type { EventLane, Ledger } from "./ledger.ts";
import type { Peer } from "./peer.ts";

/** An entry that no tick has taken yet. */
export interface Waiting {
  readonly entry: Entry;
  /** Absent for the server's own events. */
  readonly peer?: Peer;
  readonly notBeforeTick?: number;
  /** For a player's event: where it is counted, and its size. */
  readonly receipt?: { readonly lane: EventLane; readonly bytes: number };
  /** For an event from the store's mailbox: its serial there. */
  readonly mail?: number;
  /** An event that was refused keeps its place, so that events are settled in the order sent. */
  readonly isRefused?: boolean;
}

/** What one tick is offered. */
export interface Batch {
  readonly entries: readonly Entry[];
  readonly taken: readonly Waiting[];
}

const byId = (a: { id: string }, b: { id: string }): number => (a.id < b.id ? -1 : 1);

/** Who the game knows to be present, and everything that waits to enter it. Puts each tick's batch in order. */
export class Inbox {
  readonly #ledger: Ledger;
  #waiting: Waiting[] = [];
  #present: readonly Peer[] = [];
  /** The batch of a tick that is waiting for blame. Nothing in it can be taken back. */
  locked: Batch | undefined;

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** Peers whose join the game has seen, and not their leave. By id. */
  get present(): readonly Peer[] {
    return this.#present;
  }

  get isIdle(): boolean {
    return this.#present.length === 0 && this.#waiting.length === 0;
  }

  add(waiting: Waiting): void {
    this.#waiting.push(waiting);
  }

  /** Takes in a peer that the game already knows, in a room that is being resumed. */
  addPresent(peer: Peer): void {
    this.#present = [...this.#present, peer].sort(byId);
  }

  addJoin(peer: Peer, data: unknown): void {
    this.add({ entry: { kind: "join", id: peer.id, ...(data === undefined ? {} : { data }) }, peer });
  }

  /** What waits that nobody would send again to another host: the server's own events, and leavers' last words. */
  orphans(isLeaving: (peer: Peer) => boolean): Entry[] {
    return this.#waiting
      .filter(
        ({ entry, peer, mail, isRefused }) =>
          !isRefused &&
          (peer ? peer.hasJoined && isLeaving(peer) : entry.kind === "event" && mail === undefined),
      )
      .map(({ entry }) => entry);
  }

  addLeave(peer: Peer, reason: LeaveReason): void {
    this.add({ entry: { kind: "leave", id: peer.id, reason }, peer });
  }

  /** Lets none of a peer's waiting events reach the game. */
  refuseEvents(id: string): void {
    this.#waiting = this.#waiting.map((waiting) =>
      waiting.entry.kind === "event" && waiting.entry.id === id ? { ...waiting, isRefused: true } : waiting,
    );
  }

  discard(peer: Peer): void {
    const locked = new Set(this.locked?.taken);
    const isDiscarded = (waiting: Waiting): boolean => waiting.peer === peer && !locked.has(waiting);
    for (const { receipt } of this.#waiting.filter(isDiscarded)) {
      if (!receipt) continue;
      // If the peer returns, it sends them again.
      receipt.lane.received--;
      receipt.lane.unsettledBytes -= receipt.bytes;
    }
    this.#waiting = this.#waiting.filter((waiting) => !isDiscarded(waiting));
  }

  /** Nothing leaves the inbox until `consume`, so a tick that is skipped loses nothing. */
  batch(tick: number, maxPeers: number): Batch {
    const taken = this.#waiting.length === 0 ? [] : this.#due(tick, maxPeers);
    const entries: Entry[] = [];
    if (taken.length > 0) {
      const offered = taken.filter((waiting) => !waiting.isRefused).map((waiting) => waiting.entry);
      const leaves = offered.filter((entry) => entry.kind === "leave").sort(byId);
      for (const entry of offered) if (entry.kind === "join") entries.push(entry);
      entries.push(...leaves);
      for (const entry of offered) if (entry.kind === "event") entries.push(entry);
      for (const entry of offered) if (entry.kind === "closing") entries.push(entry);
    }
    for (const peer of this.#present) {
      const held = peer.heldAt(tick);
      if (held) entries.push(held);
    }
    return { entries, taken };
  }

  /** The ids that will be present once these entries have run. */
  presentAfter(entries: readonly Entry[]): string[] {
    let ids = this.#present.map((peer) => peer.id);
    for (const { kind, id } of entries) {
      if (kind === "join") ids.push(id);
      else if (kind === "leave") ids = ids.filter((other) => other !== id);
      else break;
    }
    return ids;
  }

  /** Removes and returns what a tick has dealt with. */
  consume(batch: Batch, { culprits, postponed }: Verdict): readonly Waiting[] {
    if (batch.taken.length === 0) return batch.taken;
    const taken = postponed.size === 0 ? batch.taken : withoutPostponed(batch.taken, postponed);
    const gone = new Set(taken);
    this.#waiting = this.#waiting.filter((waiting) => !gone.has(waiting));
    for (const { entry, peer, receipt, mail, isRefused = false } of taken) {
      if (receipt) {
        this.#ledger.settle(receipt.lane, receipt.bytes, isRefused || culprits.has(entry));
      } else if (mail !== undefined) {
        this.#ledger.mail = mail;
      } else if (entry.kind === "leave") {
        this.#present = this.#present.filter((other) => other !== peer);
        if (culprits.has(entry)) this.#ledger.keepLeave(entry.id, entry.reason);
      } else if (entry.kind === "join" && peer && !culprits.has(entry)) {
        this.addPresent(peer);
      }
    }
    return taken;
  }

  #due(tick: number, maxPeers: number): Waiting[] {
    const ids = new Set(this.#present.map((peer) => peer.id));
    for (const id of this.#ledger.keptLeaves.keys()) ids.add(id);
    const senders = new Set<Peer>();
    return this.#waiting.filter(({ entry, peer, notBeforeTick = 0 }) => {
      if (!peer) return true;
      if (entry.kind === "event") {
        senders.add(peer);
        return notBeforeTick <= tick;
      }
      // A leave waits for the peer's last events, so that the game never hears from someone absent.
      if (entry.kind === "leave") return !senders.has(peer);
      // A join waits for the leave that frees its id or its place.
      if (ids.has(entry.id) || ids.size >= maxPeers) return false;
      ids.add(entry.id);
      return true;
    });
  }
}

/** A refused event waits with those before it, so that events are settled in the order sent. */
function withoutPostponed(taken: readonly Waiting[], postponed: ReadonlySet<Entry>): Waiting[] {
  const behind = new Set<Peer | undefined>();
  return taken.filter(({ entry, peer }) => {
    if (postponed.has(entry)) behind.add(peer);
    return !behind.has(peer);
  });
}
