import type { Hello } from "../core/protocol/client-message.ts";
import { Refusal } from "../core/protocol/refusal.ts";
import { assert } from "./invariant.ts";

/** How many absent players are remembered, in case they return with events in doubt. */
const DEPARTED_PLAYERS = 64;
/** An account may come back on a device that it used a moment ago, with events still in doubt there. */
const EARLIER_INSTANCES = 4;
/** As many as a client can have sent without word of any. */
const REJECTIONS_KEPT = 1024;
/** They are written again with each change to their row. */
const REJECTIONS_NOTED = 16;

/** The count of one client instance's events. Both ends number them alike, so none is lost or doubled. */
export interface Acks {
  readonly id: string;
  readonly instance: string;
  received: number;
  /** Taken by a tick, or dropped for good. */
  settled: number;
  /** Settled in ticks that a crash cannot undo. The client keeps the rest. */
  durable: number;
  unsettledBytes: number;
  /** No event was settled after this tick. */
  tick: number;
  /** The serials of the latest events that were settled without reaching the game, in order. */
  rejected?: number[];
}

/** `Acks` as the journal holds them. */
export type AckRow = readonly [
  id: string,
  instance: string,
  settled: number,
  rejected?: readonly number[],
  tick?: number,
];

/** With no instance they belong to no client, for a peer that has none yet. */
export function createAcks(id: string, instance = "", count = 0): Acks {
  return { id, instance, received: count, settled: count, durable: count, unsettledBytes: 0, tick: -1 };
}

/** How far each client's events have got, so that each counts once across reconnects and restarts. */
export class AckTable {
  /** The latest `tick` of the players that it has forgotten. */
  forgottenTick = -1;
  /** By id, oldest first. */
  readonly #players = new Map<string, readonly Acks[]>();
  readonly #changed = new Set<Acks>();
  readonly #unconfirmed = new Set<Acks>();
  readonly #nextTick: () => number;

  constructor(nextTick: () => number) {
    this.#nextTick = nextTick;
  }

  get hasUnconfirmed(): boolean {
    return this.#unconfirmed.size > 0;
  }

  /** Refuses a client that may be one it has forgotten, since the game would get its events in doubt again. */
  check(id: string, { instance, sentTick = Infinity }: Hello): void {
    const kept = this.#players.get(id) ?? [];
    if (kept.some((acks) => acks.instance === instance)) return;
    const isSuperseded = kept.filter(({ tick }) => tick > sentTick).length >= EARLIER_INSTANCES;
    if (isSuperseded || sentTick < this.forgottenTick) {
      throw new Refusal(
        "away-too-long",
        "This page was away so long that the room cannot tell whether its last events arrived. Join again.",
      );
    }
  }

  open(id: string, { instance, firstEvent }: Pick<Hello, "instance" | "firstEvent">): Acks {
    const known = this.#players.get(id)?.find((acks) => acks.instance === instance);
    return this.#keep(known && known.received >= firstEvent ? known : createAcks(id, instance, firstEvent));
  }

  settle(acks: Acks, bytes: number, isRejected: boolean): void {
    assert(acks.settled < acks.received, "an event is settled once, after it was received");
    if (isRejected) {
      acks.rejected ??= [];
      if (acks.rejected.push(acks.settled) > REJECTIONS_KEPT) acks.rejected.shift();
    }
    acks.settled++;
    acks.tick = this.#nextTick();
    acks.unsettledBytes -= bytes;
    this.#changed.add(acks);
    this.#unconfirmed.add(acks);
  }

  /** How many of a client's events the game has had. Nothing, if it may have been forgotten. */
  settledOf(id: string, instance: string | undefined): number | undefined {
    const known = this.#players.get(id)?.find((acks) => acks.instance === instance);
    return known?.settled ?? (this.forgottenTick < 0 ? 0 : undefined);
  }

  /** Keeps the latest few players to depart. Even one who said goodbye comes back if a crash undoes it. */
  depart(id: string, present: ReadonlyMap<string, unknown>): void {
    const kept = this.#players.get(id)?.filter(({ received }) => received > 0);
    this.#players.delete(id);
    if (kept?.length) this.#players.set(id, kept);
    const departed = [...this.#players.keys()].filter((other) => !present.has(other));
    for (const other of departed.slice(0, -DEPARTED_PLAYERS)) {
      const pages = this.#players.get(other) ?? [];
      // `forgottenTick` would miss an event that is settled later, and the journal would miss its row.
      if (pages.some((acks) => acks.received > acks.settled || this.#changed.has(acks))) continue;
      for (const { tick } of pages) this.forgottenTick = Math.max(this.forgottenTick, tick);
      this.#players.delete(other);
    }
  }

  rows(of: Iterable<Acks> = [...this.#players.values()].flat()): AckRow[] {
    return [...of]
      .filter((acks) => acks.settled > 0 && this.#players.get(acks.id)?.includes(acks))
      .map(({ id, instance, settled, rejected = [], tick }) => [
        id,
        instance,
        settled,
        rejected.slice(-REJECTIONS_NOTED),
        tick,
      ]);
  }

  takeChanges(): AckRow[] | undefined {
    if (this.#changed.size === 0) return undefined;
    const rows = this.rows(this.#changed);
    this.#changed.clear();
    return rows;
  }

  /** Returns the function to call once everything settled so far is durable, if anything new is. */
  awaitDurable(): (() => void) | undefined {
    if (this.#unconfirmed.size === 0) return undefined;
    const counts = [...this.#unconfirmed].map((acks) => [acks, acks.settled] as const);
    this.#unconfirmed.clear();
    return () => {
      for (const [acks, settled] of counts) acks.durable = settled;
    };
  }

  restore([id, instance, settled, rejected, tick = -1]: AckRow): void {
    this.#keep({
      ...createAcks(id, instance, settled),
      rejected: rejected?.length ? [...rejected] : undefined,
      tick,
    });
  }

  #keep(acks: Acks): Acks {
    const others = (this.#players.get(acks.id) ?? [])
      .filter(({ instance, received }) => instance !== acks.instance && received > 0)
      .sort((a, b) => a.tick - b.tick);
    this.#players.set(acks.id, [...others.slice(-EARLIER_INSTANCES), acks]);
    return acks;
  }
}
