import type { Hello } from "../core/protocol/client-message.ts";
import type { LeaveReason } from "../core/simulation/frame.ts";

/** How many absent players' lanes are remembered, in case they return with events in doubt. */
const DEPARTED_LANES = 64;
/** An account may come back on a device that it used a moment ago, with events still in doubt there. */
const LANES_PER_PLAYER = 4;
const MAX_BANS = 1024;
/** As many as a client can have sent without word of any. */
const REJECTIONS_KEPT = 1024;
/** They are written again with each change to their lane. */
const REJECTIONS_NOTED = 16;

/** The count of one client instance's events. Both ends number them alike, so none is lost or doubled. */
export interface EventLane {
  readonly id: string;
  readonly instance: string;
  received: number;
  /** Taken by a tick, or dropped for good. */
  settled: number;
  /** Settled in ticks that a crash cannot undo. The client keeps the rest. */
  durable: number;
  unsettledBytes: number;
  /** The serials of the latest events that were settled without reaching the game, in order. */
  rejected?: number[];
}

/** A ledger, or what changed in one, as the journal holds it. */
export interface LedgerNotes {
  readonly lanes?: readonly (readonly [
    id: string,
    instance: string,
    settled: number,
    rejected?: readonly number[],
  ])[];
  readonly bans?: readonly (readonly [id: string, untilMs: number])[];
  readonly mail?: number;
  /** All of them, if any has changed. */
  readonly keptLeaves?: readonly (readonly [id: string, reason: LeaveReason])[];
}

function laneAt(id: string, instance: string, count: number): EventLane {
  return { id, instance, received: count, settled: count, durable: count, unsettledBytes: 0 };
}

/** What a host must remember of its players beyond the game's own state. */
export class Ledger {
  /** The serial of the last event from the store's mailbox that a tick has taken. */
  mail = 0;
  /** By id. Oldest first, and so is each list. */
  readonly #lanes = new Map<string, readonly EventLane[]>();
  readonly #bans = new Map<string, number>();
  readonly #unnoted = new Set<EventLane>();
  readonly #unconfirmed = new Set<EventLane>();
  #newBans: [string, number][] = [];
  #notedMail = 0;
  #keptLeaves = new Map<string, LeaveReason>();
  #areLeavesNoted = true;

  /** By id, the leaves that the game's code cannot take. To the game these players are still there. */
  get keptLeaves(): ReadonlyMap<string, LeaveReason> {
    return this.#keptLeaves;
  }

  keepLeave(id: string, reason: LeaveReason): void {
    this.#keptLeaves.set(id, reason);
    this.#areLeavesNoted = false;
  }

  releaseLeave(id: string): void {
    this.#keptLeaves.delete(id);
    this.#areLeavesNoted = false;
  }

  laneFor(id: string, { instance, firstEvent }: Pick<Hello, "instance" | "firstEvent">): EventLane {
    const known = this.#lanes.get(id)?.find((lane) => lane.instance === instance);
    return this.#keep(known && known.received >= firstEvent ? known : laneAt(id, instance, firstEvent));
  }

  /** A lane that belongs to no client, for a peer that has none yet. */
  placeholderFor(id: string): EventLane {
    return laneAt(id, "", 0);
  }

  settle(lane: EventLane, bytes: number, isRejected: boolean): void {
    if (isRejected) {
      lane.rejected ??= [];
      if (lane.rejected.push(lane.settled) > REJECTIONS_KEPT) lane.rejected.shift();
    }
    lane.settled++;
    lane.unsettledBytes -= bytes;
    this.#unnoted.add(lane);
    this.#unconfirmed.add(lane);
  }

  /** Keeps the lanes of the latest few players to depart. Even one who said goodbye comes back if a crash undoes it. */
  depart(last: EventLane, isPresent: (id: string) => boolean): void {
    const kept = this.#lanes.get(last.id)?.filter((lane) => lane.received > 0);
    this.#lanes.delete(last.id);
    if (kept?.length) this.#lanes.set(last.id, kept);
    const departed = [...this.#lanes.keys()].filter((other) => !isPresent(other));
    for (const other of departed.slice(0, -DEPARTED_LANES)) this.#lanes.delete(other);
  }

  ban(id: string, untilMs: number): void {
    // JSON has no infinity.
    const ban: [string, number] = [id, Math.min(untilMs, Number.MAX_SAFE_INTEGER)];
    this.#setBan(...ban);
    this.#newBans.push(ban);
  }

  isBanned(id: string, nowMs: number): boolean {
    return (this.#bans.get(id) ?? 0) > nowMs;
  }

  /** Everything, for a checkpoint. */
  notes(nowMs: number): LedgerNotes {
    const bans = [...this.#bans].filter(([, untilMs]) => untilMs > nowMs);
    return {
      lanes: this.#noteLanes([...this.#lanes.values()].flat()),
      bans,
      mail: this.mail,
      keptLeaves: this.#keptLeaves.size > 0 ? [...this.#keptLeaves] : undefined,
    };
  }

  /** What has changed since the last call, if anything has. */
  takeChanges(): LedgerNotes | undefined {
    if (
      this.#unnoted.size === 0 &&
      this.#newBans.length === 0 &&
      this.mail === this.#notedMail &&
      this.#areLeavesNoted
    )
      return undefined;
    const changes: LedgerNotes = {
      lanes: this.#noteLanes(this.#unnoted),
      bans: this.#newBans.length > 0 ? this.#newBans : undefined,
      mail: this.mail === this.#notedMail ? undefined : this.mail,
      keptLeaves: this.#areLeavesNoted ? undefined : [...this.#keptLeaves],
    };
    this.#areLeavesNoted = true;
    this.#unnoted.clear();
    this.#newBans = [];
    this.#notedMail = this.mail;
    return changes;
  }

  /** Returns the function to call once everything settled so far is durable, if anything new is. */
  awaitDurable(): (() => void) | undefined {
    if (this.#unconfirmed.size === 0) return undefined;
    const counts = [...this.#unconfirmed].map((lane) => [lane, lane.settled] as const);
    this.#unconfirmed.clear();
    return () => {
      for (const [lane, settled] of counts) lane.durable = settled;
    };
  }

  apply({ lanes = [], bans = [], mail = this.mail, keptLeaves }: LedgerNotes): void {
    for (const [id, instance, settled, rejected] of lanes)
      this.#keep(laneAt(id, instance, settled)).rejected = rejected?.slice();
    if (keptLeaves) this.#keptLeaves = new Map(keptLeaves);
    for (const [id, untilMs] of bans) this.#setBan(id, untilMs);
    this.mail = this.#notedMail = mail;
  }

  #keep(lane: EventLane): EventLane {
    const others = this.#lanes
      .get(lane.id)
      ?.filter(({ instance, received }) => instance !== lane.instance && received > 0);
    this.#lanes.set(lane.id, [...(others ?? []), lane].slice(-LANES_PER_PLAYER));
    return lane;
  }

  #setBan(id: string, untilMs: number): void {
    this.#bans.delete(id);
    this.#bans.set(id, untilMs);
    const [oldest] = this.#bans.keys();
    if (this.#bans.size > MAX_BANS) this.#bans.delete(oldest);
  }

  #noteLanes(lanes: Iterable<EventLane>): LedgerNotes["lanes"] {
    return [...lanes]
      .filter((lane) => lane.settled > 0 && this.#lanes.get(lane.id)?.includes(lane))
      .map(({ id, instance, settled, rejected }) =>
        rejected ? [id, instance, settled, rejected.slice(-REJECTIONS_NOTED)] : [id, instance, settled],
      );
  }
}
