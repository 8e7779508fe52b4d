import { type Entry, type LeaveReason, SERVER_ID } from "../../simulation/frame.ts";
import type { EventLane, Peer } from "./peer.ts";

/** An entry that no tick has taken yet. */
export interface Waiting {
  readonly entry: Entry;
  /** Absent for the server's own events. */
  readonly peer?: Peer;
  readonly notBeforeTick?: number;
  /** For a player's event: where it is counted, and its size. */
  readonly receipt?: { readonly lane: EventLane; readonly bytes: number };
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
  #waiting: Waiting[] = [];
  #present: readonly Peer[] = [];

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

  addServerEvent(data: unknown): void {
    this.add({ entry: { kind: "event", id: SERVER_ID, data } });
  }

  addJoin(peer: Peer): void {
    this.add({ entry: { kind: "join", id: peer.id }, peer });
  }

  addLeave(peer: Peer, reason: LeaveReason): void {
    this.add({ entry: { kind: "leave", id: peer.id, reason }, peer });
  }

  discard(peer: Peer): void {
    this.#waiting = this.#waiting.filter((waiting) => waiting.peer !== peer);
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

  /** Removes a batch that a tick has dealt with. `dropped` are the senders whose entries it left out. */
  consume({ taken }: Batch, dropped: ReadonlyMap<string, unknown>): void {
    if (taken.length === 0) return;
    const gone = new Set(taken);
    this.#waiting = this.#waiting.filter((waiting) => !gone.has(waiting));
    for (const { entry, peer, receipt } of taken) {
      if (receipt) {
        receipt.lane.settled++;
        receipt.lane.unsettledBytes -= receipt.bytes;
      } else if (entry.kind === "leave") {
        this.#present = this.#present.filter((other) => other !== peer);
      } else if (entry.kind === "join" && peer && !dropped.has(peer.id)) {
        this.#present = [...this.#present, peer].sort(byId);
      }
    }
  }

  #due(tick: number, maxPeers: number): Waiting[] {
    const ids = new Set(this.#present.map((peer) => peer.id));
    const senders = new Set<Peer | undefined>();
    return this.#waiting.filter(({ entry, peer, notBeforeTick = 0 }) => {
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
