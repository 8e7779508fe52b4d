import {
  type Entry,
  type JoinParts,
  type LeaveReason,
  mapJoinParts,
  presentAfter,
} from "../core/simulation/frame.ts";
import type { GameSettings } from "../core/simulation/game.ts";
import type { Acks, AckTable } from "./ack-table.ts";
import type { Verdict } from "./blame.ts";
import { assert } from "./invariant.ts";
import type { Peer, StampListener } from "./peer.ts";
import type { HostNotes } from "./resumption.ts";
import { Timers } from "./timers.ts";

/** An entry that no tick has taken yet. */
export interface Waiting {
  readonly entry: Entry;
  /** Absent for the server's own events. */
  readonly peer?: Peer;
  readonly notBeforeTick?: number;
  /** For a player's event: where it is counted. */
  readonly acks?: Acks;
  readonly bytes?: number;
  /** For an event from the store's mailbox: its serial there. */
  readonly mail?: number;
  /** An event that was refused keeps its place, so that events are settled in the order sent. */
  readonly isRefused?: boolean;
}

/** What one tick is offered. */
export interface Batch {
  readonly entries: readonly Entry[];
  readonly taken: readonly Waiting[];
  /** The entries that say that a held input has stopped. */
  readonly stops?: readonly Entry[];
}

const byId = (a: { id: string }, b: { id: string }): number => (a.id < b.id ? -1 : 1);

/** Who the game knows to be present, and everything that waits to enter it. Puts each tick's batch in order. */
export class Inbox {
  /** The serials of the last events from the store's mailbox to be queued, and to be taken by a tick. */
  mailQueued = 0;
  mailTaken = 0;
  /** How much more JSON may arrive before a checkpoint is due, however few ticks have passed. */
  bytesUntilCheckpoint = 0;
  /** The size of the server's own events that wait. */
  serverBytes = 0;
  timers = new Timers();
  /** Set in a room that is not ticking, so that it runs a tick. */
  isTimerDue = false;
  onAdd: ((entry: Entry) => void) | undefined;
  /** A debugger's. */
  onStamp: StampListener | undefined;
  readonly #acks: AckTable;
  #keptLeaves = new Map<string, LeaveReason>();
  /** In a world: the players whose held input it may still be acting on. */
  readonly #holders = new Set<string>();
  #notedMail = 0;
  #areLeavesNoted = true;
  #waiting: Waiting[] = [];
  #present: readonly Peer[] = [];
  /** The batch of a tick that is waiting for blame. Nothing in it can be taken back. */
  locked: Batch | undefined;

  constructor(acks: AckTable) {
    this.#acks = acks;
  }

  /** Peers whose join the game has seen, and not their leave. By id. */
  get present(): readonly Peer[] {
    return this.#present;
  }

  /** By id, the leaves that the game's code cannot take. To the game these players are still there. */
  get keptLeaves(): ReadonlyMap<string, LeaveReason> {
    return this.#keptLeaves;
  }

  get isIdle(): boolean {
    return this.#present.length === 0 && this.#waiting.length === 0 && !this.isTimerDue;
  }

  hasPlayer(id: string): boolean {
    return this.#present.some((peer) => peer.id === id);
  }

  get hasWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  add(waiting: Waiting): void {
    this.onAdd?.(waiting.entry);
    this.#waiting.push(waiting);
  }

  /** Takes in a peer that the game already knows, in a room that is being resumed. */
  addPresent(peer: Peer, mayHaveHeld = true): void {
    if (mayHaveHeld) this.#holders.add(peer.id);
    this.#present = [...this.#present, peer].sort(byId);
  }

  addJoin(peer: Peer, parts: JoinParts): void {
    this.add({ entry: { kind: "join", id: peer.id, ...mapJoinParts(parts, (part) => part) }, peer });
  }

  /** What waits that nobody would send again to another host: the server's own events, and those of leavers. */
  unrepeatable(isLeaving: (peer: Peer) => boolean): Entry[] {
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

  releaseLeave(id: string): void {
    this.#keptLeaves.delete(id);
    this.#areLeavesNoted = false;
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
    for (const { acks, bytes = 0 } of this.#waiting.filter(isDiscarded)) {
      if (!acks) continue;
      // If the peer returns, it sends them again.
      acks.received--;
      acks.unsettledBytes -= bytes;
    }
    this.#waiting = this.#waiting.filter((waiting) => !isDiscarded(waiting));
  }

  /** Nothing leaves the inbox until `consume`, so a tick that is skipped loses nothing. */
  batch(tick: number, { maxPeers, inputs }: GameSettings, nowMs: number): Batch {
    const taken = this.#waiting.length === 0 ? [] : this.#due(tick, maxPeers);
    const entries: Entry[] = this.timers.nextAtMs <= nowMs ? this.timers.due(nowMs) : [];
    this.isTimerDue = false;
    if (taken.length > 0) {
      const offered = taken.filter((waiting) => !waiting.isRefused).map((waiting) => waiting.entry);
      const leaves = offered.filter((entry) => entry.kind === "leave").sort(byId);
      for (const entry of offered) if (entry.kind === "join") entries.push(entry);
      entries.push(...leaves);
      for (const entry of offered) if (entry.kind === "event" || entry.kind === "reply") entries.push(entry);
      for (const entry of offered) if (entry.kind === "closing") entries.push(entry);
    }
    let stops: Entry[] | undefined;
    for (const peer of this.#present) {
      const held = peer.heldAt(tick, this.onStamp);
      if (held) entries.push(held);
      // A world's systems see only the inputs that come, so one that has stopped must come once more.
      if (!inputs) continue;
      if (held) this.#holders.add(peer.id);
      else if (
        this.#holders.has(peer.id) &&
        !taken.some(({ entry }) => entry.kind === "leave" && entry.id === peer.id)
      ) {
        const stop: Entry = { kind: "input", id: peer.id, data: null };
        entries.push(stop);
        stops = [...(stops ?? []), stop];
      }
    }
    return { entries, taken, stops };
  }

  /** The ids that are present, or will be once these entries have run. */
  presentIds(after: readonly Entry[] = []): string[] {
    return presentAfter(
      this.#present.map((peer) => peer.id),
      after,
    );
  }

  /** Removes and returns what a tick has dealt with. */
  consume(batch: Batch, { culprits, postponed }: Verdict): readonly Waiting[] {
    if (batch.stops) for (const stop of batch.stops) if (!postponed.has(stop)) this.#holders.delete(stop.id);
    if (batch.taken.length === 0) return batch.taken;
    const taken = postponed.size === 0 ? batch.taken : withoutPostponed(batch.taken, postponed);
    const gone = new Set(taken);
    this.#waiting = this.#waiting.filter((waiting) => !gone.has(waiting));
    for (const { entry, peer, acks, bytes = 0, mail, isRefused = false } of taken) {
      if (acks) {
        this.#acks.settle(acks, bytes, isRefused || culprits.has(entry));
      } else if (mail !== undefined) {
        assert(mail > this.mailTaken, "mail is taken once, in order");
        this.mailTaken = mail;
      } else if (entry.kind === "event") {
        this.serverBytes -= bytes;
      } else if (entry.kind === "leave") {
        this.#present = this.#present.filter((other) => other !== peer);
        this.#holders.delete(entry.id);
        if (!culprits.has(entry)) continue;
        this.#keptLeaves.set(entry.id, entry.reason);
        this.#areLeavesNoted = false;
      } else if (entry.kind === "join" && peer && !culprits.has(entry)) {
        assert(!this.hasPlayer(entry.id), "a player who joins is not there already");
        this.addPresent(peer, false);
      }
    }
    return taken;
  }

  takeChanges(): HostNotes | undefined {
    const mail = this.mailTaken === this.#notedMail ? undefined : this.mailTaken;
    if (mail === undefined && this.#areLeavesNoted) return undefined;
    const keptLeaves = this.#areLeavesNoted ? undefined : [...this.#keptLeaves];
    this.#notedMail = this.mailTaken;
    this.#areLeavesNoted = true;
    return { mail, keptLeaves };
  }

  restore({ mail = this.mailTaken, keptLeaves }: HostNotes): void {
    if (keptLeaves) this.#keptLeaves = new Map(keptLeaves);
    this.mailQueued = this.mailTaken = this.#notedMail = mail;
  }

  #due(tick: number, maxPeers: number): Waiting[] {
    const ids = new Set(this.#present.map((peer) => peer.id));
    for (const id of this.#keptLeaves.keys()) ids.add(id);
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
