import { SILENCE_MS } from "../../core/protocol/limits.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Party } from "../../core/protocol/search.ts";
import type { JoinRequest, RoomRouter } from "../admission/room-router.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Services } from "../rooms/services.ts";
import type { EntryWrite } from "../store.ts";
import { newMatchKey } from "./keys.ts";
import { pair } from "./pairing.ts";
import { ratingOf, rulesOf } from "./queue-rules.ts";
import { reserve } from "./reservation.ts";
import { badSearch, poolOf } from "./search.ts";
import { type Filed, type Group, type Pool, poolsOf, readTicket, type Ticket } from "./ticket.ts";

const ROUND_MS = 250;
const NEWS_MS = 1000;
/** A waiting ticket outlives its node by no more than this. A match waits longer for a player than its room does. */
const LIFE_MS = { waiting: 4000, away: 10_000, matched: 30_000, seated: 5000 };

interface Waiter {
  readonly request: JoinRequest;
  ticket: Ticket;
  /** A match whose room has turned it away. */
  readonly passed: string | undefined;
  /** When its ticket was last written; absent until it has been. */
  filedAtMs?: number;
}

/** The entries to change together, and what to do if they were. */
interface Deal {
  readonly entryWrites: readonly EntryWrite[];
  done(): void;
}

/**
 * One game's queue, as one node sees it. Tickets are in the store and links are here. Each node with a waiting
 * link pairs the whole queue, and makes the matches whose longest waiting player is its own.
 */
export class Queue {
  readonly #rooms: GameRooms;
  readonly #services: Services;
  readonly #router: RoomRouter;
  readonly #namespace: string;
  readonly #waiters = new Map<string, Waiter>();
  #round: Promise<void> | undefined;
  #cancelTimer: (() => void) | undefined;

  constructor(rooms: GameRooms, router: RoomRouter, services: Services) {
    this.#rooms = rooms;
    this.#services = services;
    this.#router = router;
    this.#namespace = `queue/${rooms.name}`;
  }

  /** How many wait on this node. */
  get length(): number {
    return this.#waiters.size;
  }

  /** Keeps the client's link until it is sent to its match, refused or closed. */
  async add(request: JoinRequest, options: unknown, party?: Party, passed?: string): Promise<void> {
    const { user, hello, handshake } = request;
    const { size, teams } = rulesOf(this.#rooms);
    if (party && party.size > size / teams)
      throw badSearch(`A party in this game has at most ${size / teams} players.`);
    const rating = await ratingOf(this.#rooms, user, options);
    if (handshake.signal.aborted) return;
    if (this.#services.node.isDraining) throw this.#shuttingDown();
    const { instance, attempt } = hello;
    const [pool, sinceMs] = [poolOf(options), this.#services.clock.now()];
    const ticket: Ticket = {
      state: "waiting",
      instance,
      attempt,
      pool,
      sinceMs,
      rating,
      party,
      data: user.data,
    };
    const older = this.#waiters.get(user.id);
    if (older && outlives(older.ticket, ticket)) throw replaced();
    older?.request.handshake.refuse(replaced());
    const waiter = { request, ticket, passed };
    this.#waiters.set(user.id, waiter);
    handshake.linger();
    // At once, so that a player who cancels is not matched by another node in the meantime.
    handshake.signal.addEventListener("abort", () => this.#schedule(0));
    this.#schedule(ROUND_MS);
  }

  /** The player has reached its match, and may queue for another. */
  async arrived(id: string, key: string): Promise<void> {
    const { store } = this.#services.node;
    const filed = (await store.readEntries(this.#namespace, id)).map(readTicket).at(0);
    if (filed?.state === "matched" && filed.key === key)
      await store.compareAndSet([[this.#entryWrite(id, filed, { ...filed, state: "seated" })]]);
  }

  /** Sends the waiting to other nodes, where they keep their waiting time. */
  async stop(): Promise<void> {
    for (const { request } of this.#waiters.values()) request.handshake.refuse(this.#shuttingDown());
    await this.#round;
    if (this.#waiters.size > 0) await this.#run();
    this.#waiters.clear();
    this.#cancelTimer?.();
  }

  #schedule(delayMs: number): void {
    if (this.#round || (this.#cancelTimer && delayMs > 0)) return;
    this.#cancelTimer?.();
    this.#cancelTimer = this.#services.clock.setTimer(delayMs, () => void this.#run());
  }

  #run(): Promise<void> {
    this.#cancelTimer?.();
    this.#cancelTimer = undefined;
    this.#round = this.#play()
      .catch((error) => {
        // The node logs the store's failures, and the waiting go on waiting.
        if (error?.code !== "store-failed") this.#rooms.faults.recordHook("The queue failed", error);
        for (const [id, waiter] of this.#waiters) {
          if (waiter.request.handshake.signal.aborted) this.#waiters.delete(id);
          else this.#tell(waiter, undefined);
        }
      })
      .then(() => {
        this.#round = undefined;
        if (this.#waiters.size > 0) this.#schedule(ROUND_MS);
      });
    return this.#round;
  }

  async #play(): Promise<void> {
    const entries = await this.#services.node.store.readEntries(this.#namespace);
    const tickets = new Map(entries.map((entry) => [entry.id, readTicket(entry)]));
    await this.#make([...this.#waiters].flatMap(([id, waiter]) => this.#tend(id, waiter, tickets) ?? []));
    const pools = poolsOf(tickets.values(), this.#services.clock.now());
    const rules = rulesOf(this.#rooms);
    const ownPools = new Set([...this.#waiters.values()].map(({ ticket }) => ticket.pool));
    const matches = [...ownPools].flatMap((name) => pair(pools.get(name)?.groups ?? [], rules));
    await this.#make(matches.flatMap((teams) => this.#match(teams) ?? []));
    for (const waiter of this.#waiters.values()) this.#tell(waiter, pools.get(waiter.ticket.pool));
  }

  async #make(deals: readonly Deal[]): Promise<void> {
    if (deals.length === 0) return;
    const outcomes = await this.#services.node.store.compareAndSet(
      deals.map(({ entryWrites }) => entryWrites),
    );
    for (const [index, { done }] of deals.entries()) if (outcomes[index]) done();
  }

  /** Brings a link and its ticket into agreement. */
  #tend(id: string, waiter: Waiter, tickets: Map<string, Filed>): Deal | undefined {
    const { handshake } = waiter.request;
    const nowMs = this.#services.clock.now();
    const filed = tickets.get(id);
    const isOwn = filed?.instance === waiter.ticket.instance && filed.attempt === waiter.ticket.attempt;
    const change = (ticket: Ticket, done?: () => void): Deal => {
      const entryWrite = this.#entryWrite(id, filed, ticket);
      return {
        entryWrites: [entryWrite],
        done: () => {
          tickets.set(id, readTicket({ id, json: entryWrite.json }));
          waiter.filedAtMs = nowMs;
          done?.();
        },
      };
    };
    if (handshake.signal.aborted) {
      const forget = (): void => void (this.#waiters.get(id) === waiter && this.#waiters.delete(id));
      if (filed?.state === "waiting" && isOwn) return change({ ...filed, state: "away" }, forget);
      forget();
    } else if (filed && !isOwn && (waiter.filedAtMs !== undefined || outlives(filed, waiter.ticket))) {
      handshake.refuse(replaced());
    } else if (filed?.key !== undefined && (isOwn || isOwed(filed, waiter))) {
      this.#send(id, filed.key);
    } else if (!isOwn || nowMs - (waiter.filedAtMs ?? 0) >= NEWS_MS) {
      const isResumed = filed?.pool === waiter.ticket.pool && filed.key === undefined;
      if (isResumed) waiter.ticket = { ...waiter.ticket, sinceMs: filed.sinceMs };
      return change(waiter.ticket);
    }
    return undefined;
  }

  /** Takes the players out of the queue and reservations their room, all or nothing. */
  #match(teams: readonly (readonly Group[])[]): Deal | undefined {
    const players = teams.flatMap((groups, team) =>
      groups.flatMap(({ members }) =>
        members.map((filed) => ({ filed, team: teams.length > 1 ? team : undefined })),
      ),
    );
    const [first] = teams.flat().toSorted((a, b) => b.waitedMs - a.waitedMs)[0].members;
    const hasLeft = players.some(
      ({ filed }) => this.#waiters.get(filed.id)?.request.handshake.signal.aborted,
    );
    if (hasLeft || !this.#waiters.has(first.id)) return undefined;
    const key = newMatchKey(this.#services.random);
    const roster = players.map(({ filed: { id, data }, team }) => ({ id, data, team }));
    const creation = { options: JSON.parse(first.pool) ?? undefined, roster };
    return {
      entryWrites: [
        reserve({ game: this.#rooms.name, key }, { find: "queue", creation }),
        ...players.map(({ filed }) => this.#entryWrite(filed.id, filed, { ...filed, state: "matched", key })),
      ],
      done: () => {
        for (const { filed } of players)
          if (this.#waiters.get(filed.id)?.ticket.pool === filed.pool) this.#send(filed.id, key);
      },
    };
  }

  /** Even to a room on this node: a client that has its key before it enters can always get back. */
  #send(id: string, key: string): void {
    const waiter = this.#waiters.get(id);
    this.#waiters.delete(id);
    waiter?.request.handshake.redirect({ game: this.#rooms.name, room: key });
  }

  #tell({ request: { handshake, user }, ticket }: Waiter, pool: Pool | undefined): void {
    const nowMs = this.#services.clock.now();
    if (nowMs - handshake.heardAtMs > SILENCE_MS + NEWS_MS) {
      handshake.refuse(new Refusal("too-slow", "The server heard nothing from this client for too long.", 0));
    } else if (nowMs - handshake.toldAtMs >= NEWS_MS) {
      const waitedMs = Math.max(0, Math.round(nowMs - ticket.sinceMs));
      const waiting = { waitedMs, players: pool?.players ?? 1, missing: pool?.missing.get(user.id) ?? 0 };
      handshake.tell({ ...waiting, nodes: this.#router.fallbackUrls });
    }
  }

  #entryWrite(id: string, filed: Filed | undefined, ticket: Ticket): Required<EntryWrite> {
    const json = JSON.stringify({ ...ticket, id: undefined, json: undefined });
    return { namespace: this.#namespace, id, was: filed?.json ?? "", json, forMs: LIFE_MS[ticket.state] };
  }

  #shuttingDown(): Refusal {
    return new Refusal("unavailable", "This server is shutting down.", 0, this.#router.fallbackUrls);
  }
}

/** Whether a match that was made for an earlier link of this player still waits for it. */
function isOwed({ state, pool, key }: Ticket, { ticket, passed }: Waiter): boolean {
  return state === "matched" && pool === ticket.pool && key !== passed;
}

/** A slow old link of a client must not replace its newer one. */
function outlives(ticket: Ticket, other: Ticket): boolean {
  return ticket.instance === other.instance && ticket.attempt > other.attempt;
}

function replaced(): Refusal {
  return new Refusal("replaced", "This player has joined the queue again from somewhere else.");
}
