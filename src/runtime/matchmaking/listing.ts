import type { ListedRoom, RoomQuery } from "../../core/protocol/search.ts";
import type { Clock } from "../clock.ts";
import type { Store } from "../store.ts";
import { testFor } from "./search.ts";

const DEFAULT_LIMIT = 50;
/** However many lobbies ask, the store is read this often at most. */
export const FRESH_MS = 250;

/** By key: a room as it was last read, and the text that it was read from. */
type Parsed = Map<string, { readonly listing: string; readonly room: ListedRoom }>;

/**
 * A game's listed rooms on all nodes: the open ones first, and then the fullest. A room that has not changed
 * since `parsed` was last given is the same object.
 */
export async function readListing(
  store: Store,
  game: string,
  parsed: Parsed = new Map(),
): Promise<ListedRoom[]> {
  const entries = (await store.list(game)).map(({ key, listing }) => {
    const known = parsed.get(key);
    return known?.listing === listing
      ? known
      : { listing, room: { key, ...JSON.parse(listing) } as ListedRoom };
  });
  parsed.clear();
  for (const entry of entries) parsed.set(entry.room.key, entry);
  return entries
    .map(({ room }) => room)
    .sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)) || b.peers - a.peers || (a.key < b.key ? -1 : 1));
}

/** The rooms that a query asks for, of those that `readListing` gave. */
export function select(
  rooms: readonly ListedRoom[],
  { where = {}, open = false, limit = DEFAULT_LIMIT }: RoomQuery,
): ListedRoom[] {
  const fits = testFor(where);
  const found: ListedRoom[] = [];
  for (const room of rooms) {
    if (found.length === limit || (open && !isOpen(room))) break;
    if (fits(room)) found.push(room);
  }
  return found;
}

export function areSameRooms(a: readonly ListedRoom[], b: readonly ListedRoom[]): boolean {
  return a.length === b.length && a.every((room, index) => room === b[index]);
}

function isOpen({ peers, maxPeers, isLocked }: ListedRoom): boolean {
  return peers < maxPeers && !isLocked;
}

/** One game's listed rooms, for all the lobbies of a node. */
export class Listing {
  readonly #store: Store;
  readonly #game: string;
  readonly #clock: Clock;
  readonly #parsed: Parsed = new Map();
  #rooms: readonly ListedRoom[] = [];
  #latest: { readonly atMs: number; readonly rooms: Promise<readonly ListedRoom[]> } | undefined;

  constructor(store: Store, game: string, clock: Clock) {
    this.#store = store;
    this.#game = game;
    this.#clock = clock;
  }

  /** The same array for as long as nothing in it changes. */
  read(): Promise<readonly ListedRoom[]> {
    const atMs = this.#clock.now();
    if (!this.#latest || atMs - this.#latest.atMs >= FRESH_MS)
      this.#latest = { atMs, rooms: this.#refresh() };
    return this.#latest.rooms;
  }

  async find(query: RoomQuery): Promise<ListedRoom[]> {
    return select(await this.read(), query);
  }

  async #refresh(): Promise<readonly ListedRoom[]> {
    const rooms = await readListing(this.#store, this.#game, this.#parsed);
    if (!areSameRooms(rooms, this.#rooms)) this.#rooms = rooms;
    return this.#rooms;
  }
}
