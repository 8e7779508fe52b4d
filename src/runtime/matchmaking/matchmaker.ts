import { Refusal } from "../../core/protocol/refusal.ts";
import type { Search } from "../../core/protocol/search.ts";
import type { JoinRequest, RoomRouter } from "../admission/room-router.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Services } from "../rooms/services.ts";
import { isServersKey, newCode, newMatchKey } from "./keys.ts";
import { Listing } from "./listing.ts";
import { Queue } from "./queue.ts";
import { checkQueue } from "./queue-rules.ts";
import { QuickMatch } from "./quick-match.ts";
import { reserve } from "./reservation.ts";
import { badSearch, readSearch } from "./search.ts";
import { Watchers } from "./watchers.ts";

/** Refusals which say that a room has no place for this player, though another may. */
const NO_PLACE = ["no-such-room", "ended", "room-full", "room-locked", "banned", "too-many-guesses"];
/** Quick match owes a player no room in particular, so it passes over these too. */
const NO_USE = [...NO_PLACE, "not-admitted", "room-stopped"];

/**
 * Chooses rooms for the clients of one game. A client repeats its search until it is welcomed, beside the key that it
 * was last sent to, or had before a reload. That room is tried first; so any node can take a search up at any point.
 */
export class Matchmaker {
  readonly listing: Listing;
  readonly watchers: Watchers;
  readonly queue: Queue;
  readonly #quick: QuickMatch;
  readonly #router: RoomRouter;
  readonly #services: Services;

  constructor(rooms: GameRooms, router: RoomRouter, services: Services) {
    checkQueue(rooms);
    this.listing = new Listing(services.node.store, rooms.name, services.clock);
    this.watchers = new Watchers(this.listing, services);
    this.queue = new Queue(rooms, router, services);
    this.#quick = new QuickMatch(rooms, services);
    this.#router = router;
    this.#services = services;
  }

  /** Throws a `Refusal` if there is no room for the client. */
  async serve(request: JoinRequest): Promise<void> {
    const { hello } = request;
    const search = readSearch(hello.find);
    const known = hello.room || undefined;
    if (hello.spectate || hello.create === false || (known && !isServersKey(known)))
      throw badSearch("`find` chooses the room, so it cannot go with `room`, `create: false` or `spectate`.");
    const options = await this.#router.optionsFor(request, hello.options);
    if (known && (await this.#try(request, search, known, search.kind === "quick" ? NO_USE : NO_PLACE)))
      return;
    if (search.kind === "queue") {
      // Its rating and its data in the roster are taken now.
      await this.#router.leaves.refresh(request);
      return this.queue.add(request, options, search.party, known);
    }
    if (search.kind === "quick") return this.#matchQuickly(request, search, options, known ? [known] : []);
    this.#router.countNewRoom(request);
    await this.#try(request, search, await this.#reservation(request, search.kind, options), []);
  }

  async #matchQuickly(
    request: JoinRequest,
    search: Extract<Search, { kind: "quick" }>,
    options: unknown,
    passed: string[],
  ): Promise<void> {
    const { signal } = request.handshake;
    const beforeMaking = (): void => this.#router.countNewRoom(request);
    const seeker = { id: request.user.id, options, where: search.where, passed, signal, beforeMaking };
    while (!signal.aborted) {
      const { key, isNew } = await this.#quick.hold(seeker);
      if (await this.#try(request, search, key, isNew ? NO_PLACE : NO_USE)) return;
      passed.push(key);
    }
  }

  /** Says whether the handshake is over. The refusals that are `passable` leave it going. */
  async #try(request: JoinRequest, search: Search, key: string, passable: string[]): Promise<boolean> {
    const { user, handshake } = request;
    try {
      await this.#router.seat(request, key, false);
    } catch (error) {
      if (error instanceof Refusal && passable.includes(error.code)) return false;
      throw error;
    }
    if (handshake.hasEntered && search.kind === "quick") this.#quick.arrived(user.id, key);
    // If this fails, the ticket runs out by itself.
    if (handshake.hasEntered && search.kind === "queue")
      await this.queue.arrived(user.id, key).catch(() => {});
    return true;
  }

  async #reservation(
    { rooms, user }: JoinRequest,
    find: "private" | "listed",
    options: unknown,
  ): Promise<string> {
    const { store } = this.#services.node;
    const reservation = { find, maker: user.id, creation: { options, isListed: find === "listed" } };
    for (;;) {
      const name = {
        game: rooms.name,
        key: find === "private" ? newCode(this.#services.random) : newMatchKey(this.#services.random),
      };
      // Codes are short enough to come up twice in a busy game's life.
      if (await store.readLog(name)) continue;
      const [isReserved] = await store.compareAndSet([[reserve(name, reservation)]]);
      if (isReserved) return name.key;
    }
  }
}
