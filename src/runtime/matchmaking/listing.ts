import type { ListedRoom, RoomQuery } from "../../core/protocol/search.ts";
import type { Clock } from "../clock.ts";
import type { Store } from "../store.ts";
import { fits } from "./search.ts";

const DEFAULT_LIMIT = 50;
/** However many lobbies ask, the store is read this often at most. */
const FRESH_MS = 250;

/** A game's listed rooms on all nodes, the fullest first. */
export async function readListing(store: Store, game: string): Promise<ListedRoom[]> {
  return (await store.list(game))
    .map(({ key, listing }): ListedRoom => {
      const { peers, maxPeers, options } = JSON.parse(listing);
      return { key, peers, maxPeers, options };
    })
    .sort((a, b) => b.peers - a.peers || (a.key < b.key ? -1 : 1));
}

/** Answers lobbies' questions about one game. */
export class Listing {
  readonly #read: () => Promise<ListedRoom[]>;
  readonly #clock: Clock;
  #latest: { readonly atMs: number; readonly rooms: Promise<ListedRoom[]> } | undefined;

  constructor(store: Store, game: string, clock: Clock) {
    this.#read = () => readListing(store, game);
    this.#clock = clock;
  }

  /** Rooms with a free place come first. */
  async find({ where = {}, open = false, limit = DEFAULT_LIMIT }: RoomQuery): Promise<ListedRoom[]> {
    const atMs = this.#clock.now();
    if (!this.#latest || atMs - this.#latest.atMs > FRESH_MS) this.#latest = { atMs, rooms: this.#read() };
    const rooms = (await this.#latest.rooms).filter(({ options }) => fits(options, where));
    const full = open ? [] : rooms.filter(({ peers, maxPeers }) => peers >= maxPeers);
    return [...rooms.filter(({ peers, maxPeers }) => peers < maxPeers), ...full].slice(0, limit);
  }
}
