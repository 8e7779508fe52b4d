import { SILENCE_MS } from "../../core/protocol/limits.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { ListedRoom, RoomQuery } from "../../core/protocol/search.ts";
import { encodeServerPacket } from "../../core/protocol/server-packet.ts";
import type { Handshake } from "../admission/handshake.ts";
import type { Services } from "../rooms/services.ts";
import { areSameRooms, FRESH_MS, type Listing, select } from "./listing.ts";
import { poolOf } from "./search.ts";

/** Often enough that a client does not take a quiet listing for a dead link. */
const PING_MS = 2000;
/** A round tests about this many rooms against queries, some milliseconds' work. Other queries wait their turn. */
const TESTS_PER_ROUND = 100_000;
/** Encoding a room for a query counts as this many tests. */
const TESTS_PER_ROOM_SENT = 20;

interface Watcher {
  readonly handshake: Handshake;
  /** What it was last sent. */
  rooms: readonly ListedRoom[] | undefined;
}

/** Those who watch with the same query. They share its result and its packets. */
interface Group {
  readonly query: RoomQuery;
  readonly watchers: Set<Watcher>;
  /** The whole listing that `rooms` was selected from. */
  source: readonly ListedRoom[];
  rooms: readonly ListedRoom[];
  /** Its watchers, times the rounds for which they have waited. */
  urgency: number;
}

/** Pushes one game's listing to the lobbies on this node. One read of the store serves them all. */
export class Watchers {
  readonly #listing: Listing;
  readonly #services: Services;
  readonly #groups = new Map<string, Group>();
  readonly #ping = encodeServerPacket({ pingRttMs: 0 });
  #count = 0;
  #latest: readonly ListedRoom[] = [];
  #isReading = false;
  #cancelTimer: (() => void) | undefined;

  constructor(listing: Listing, services: Services) {
    this.#listing = listing;
    this.#services = services;
  }

  /** Keeps the link until either end closes it. Throws a `Refusal`. */
  async add(handshake: Handshake, query: RoomQuery): Promise<void> {
    const source = await this.#listing.read();
    const { limits, node } = this.#services;
    if (handshake.signal.aborted) return;
    if (node.isDraining) throw this.#shuttingDown();
    if (this.#count >= limits.watchers) {
      const message = `This game's listing already has ${limits.watchers} watchers on this server (limits.watchers).`;
      throw new Refusal("too-many-connections", message, 500);
    }
    this.#latest = source;
    const name = poolOf(query);
    const group = this.#groups.get(name) ?? { query, watchers: new Set(), source: [], rooms: [], urgency: 0 };
    const watcher: Watcher = { handshake, rooms: undefined };
    this.#groups.set(name, group);
    group.watchers.add(watcher);
    this.#count++;
    handshake.linger();
    handshake.signal.addEventListener("abort", () => {
      this.#count--;
      group.watchers.delete(watcher);
      if (group.watchers.size === 0) this.#groups.delete(name);
    });
    if (group.source !== source) this.#update(group);
    this.#send(group.rooms, [watcher]);
    if (!this.#cancelTimer) this.#schedule();
  }

  /** Sends them to other nodes. */
  stop(): void {
    for (const { watchers } of this.#groups.values())
      for (const { handshake } of watchers) handshake.refuse(this.#shuttingDown());
    this.#cancelTimer?.();
  }

  #schedule(): void {
    // Timers count whole milliseconds, and one that fired early would be given the last round's listing.
    this.#cancelTimer = this.#services.clock.setTimer(FRESH_MS + 1, () => {
      this.#cancelTimer = undefined;
      if (this.#count === 0) return;
      this.#schedule();
      this.#tend();
      if (!this.#isReading) void this.#refresh();
    });
  }

  async #refresh(): Promise<void> {
    this.#isReading = true;
    // The node logs a store that fails. Lobbies keep the listing that they have.
    this.#latest = await this.#listing.read().catch(() => this.#latest);
    this.#isReading = false;
    const stale = [...this.#groups.values()].filter(({ source }) => source !== this.#latest);
    for (const group of stale) group.urgency += group.watchers.size;
    let tests = 0;
    for (const group of stale.sort((a, b) => b.urgency - a.urgency)) {
      this.#update(group);
      tests += this.#latest.length + TESTS_PER_ROOM_SENT * this.#send(group.rooms, group.watchers);
      if (tests >= TESTS_PER_ROUND) break;
    }
  }

  #update(group: Group): void {
    const rooms = select(this.#latest, group.query);
    if (!areSameRooms(rooms, group.rooms)) group.rooms = rooms;
    group.source = this.#latest;
    group.urgency = 0;
  }

  /** Catches slow links up, gives up silent ones, and pings the rest. */
  #tend(): void {
    const nowMs = this.#services.clock.now();
    for (const { rooms, watchers } of this.#groups.values()) {
      this.#send(rooms, watchers);
      for (const { handshake } of watchers) {
        if (handshake.toldAtMs - handshake.heardAtMs > SILENCE_MS + PING_MS) {
          handshake.refuse(
            new Refusal("too-slow", "The server heard nothing from this client for too long.", 0),
          );
        } else if (nowMs - handshake.toldAtMs >= PING_MS) {
          handshake.toldAtMs = nowMs;
          handshake.link.send(this.#ping[0]);
        }
      }
    }
  }

  /** Sends what has changed, so that at most one update waits on any link. Returns how many rooms it encoded. */
  #send(rooms: readonly ListedRoom[], watchers: Iterable<Watcher>): number {
    const packets = new Map<Watcher["rooms"], Uint8Array[]>();
    let encoded = 0;
    for (const watcher of watchers) {
      const { link } = watcher.handshake;
      if (watcher.rooms === rooms || (watcher.rooms && link.bufferedBytes > 0)) continue;
      let parts = packets.get(watcher.rooms);
      if (!parts) {
        const places = new Map(watcher.rooms?.map((room, index) => [room, index]));
        const update = rooms.map((room) => places.get(room) ?? room);
        encoded += update.filter((room) => typeof room !== "number").length;
        parts = encodeServerPacket({ control: { rooms: update } });
        packets.set(watcher.rooms, parts);
      }
      watcher.rooms = rooms;
      for (const part of parts) link.send(part);
    }
    return encoded;
  }

  #shuttingDown(): Refusal {
    return new Refusal("unavailable", "This server is shutting down.", 0);
  }
}
