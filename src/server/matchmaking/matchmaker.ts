import { Refusal } from "../../protocol/refusal.ts";
import type { Search } from "../../protocol/search.ts";
import type { Applicant, Usher } from "../admission/usher.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Services } from "../rooms/services.ts";
import { isServersKey, newCode, newMatchKey } from "./keys.ts";
import { Listing } from "./listing.ts";
import { pinPlan } from "./plan.ts";
import { Queue } from "./queue.ts";
import { checkQueue } from "./queue-rules.ts";
import { QuickMatch } from "./quick-match.ts";
import { badSearch, readSearch } from "./search.ts";

/** Refusals which say that a room has no place for this player, though another may. */
const NO_PLACE = ["no-such-room", "ended", "room-full", "banned", "too-many-guesses"];
/** Quick match owes a player no room in particular, so it passes over these too. */
const NO_USE = [...NO_PLACE, "not-admitted", "room-stopped"];

/**
 * Chooses rooms for the clients of one game. A client repeats its search until it is welcomed, beside the key that it
 * was last sent to, or had before a reload. That room is tried first; so any node can take a search up at any point.
 */
export class Matchmaker {
  readonly listing: Listing;
  readonly queue: Queue;
  readonly #quick: QuickMatch;
  readonly #usher: Usher;
  readonly #services: Services;

  constructor(rooms: GameRooms, usher: Usher, services: Services) {
    checkQueue(rooms);
    this.listing = new Listing(services.node.store, rooms.name, services.clock);
    this.queue = new Queue(rooms, usher, services);
    this.#quick = new QuickMatch(rooms, services);
    this.#usher = usher;
    this.#services = services;
  }

  /** Throws a `Refusal` if there is no room for the applicant. */
  async serve(applicant: Applicant): Promise<void> {
    const { hello } = applicant;
    const search = readSearch(hello.find);
    const known = hello.room || undefined;
    if (hello.spectate || hello.create === false || (known && !isServersKey(known)))
      throw badSearch("`find` chooses the room, so it cannot go with `room`, `create: false` or `spectate`.");
    const options = await this.#usher.optionsFor(applicant, hello.options);
    if (known && (await this.#try(applicant, search, known, search.kind === "quick" ? NO_USE : NO_PLACE)))
      return;
    if (search.kind === "queue") {
      // Its rating and its data in the roster are taken now.
      await this.#usher.leaves.refresh(applicant);
      return this.queue.add(applicant, options, search.party, known);
    }
    if (search.kind === "quick") return this.#matchQuickly(applicant, search, options, known ? [known] : []);
    this.#usher.countNewRoom(applicant);
    await this.#try(applicant, search, await this.#plan(applicant, search.kind, options), []);
  }

  async #matchQuickly(
    applicant: Applicant,
    search: Extract<Search, { kind: "quick" }>,
    options: unknown,
    passed: string[],
  ): Promise<void> {
    const { signal } = applicant.visit;
    const beforeMaking = (): void => this.#usher.countNewRoom(applicant);
    const seeker = { id: applicant.user.id, options, where: search.where, passed, signal, beforeMaking };
    while (!signal.aborted) {
      const { key, isNew } = await this.#quick.hold(seeker);
      if (await this.#try(applicant, search, key, isNew ? NO_PLACE : NO_USE)) return;
      passed.push(key);
    }
  }

  /** Says whether the visit is over. The refusals that are `passable` leave it going. */
  async #try(applicant: Applicant, search: Search, key: string, passable: string[]): Promise<boolean> {
    const { user, visit } = applicant;
    try {
      await this.#usher.seat(applicant, key, false);
    } catch (error) {
      if (error instanceof Refusal && passable.includes(error.code)) return false;
      throw error;
    }
    if (visit.hasEntered && search.kind === "quick") this.#quick.arrived(user.id, key);
    // If this fails, the ticket runs out by itself.
    if (visit.hasEntered && search.kind === "queue") await this.queue.arrived(user.id, key).catch(() => {});
    return true;
  }

  async #plan({ rooms, user }: Applicant, find: "private" | "listed", options: unknown): Promise<string> {
    const { store } = this.#services.node;
    const plan = { find, maker: user.id, creation: { options, isListed: find === "listed" } };
    for (;;) {
      const name = {
        game: rooms.name,
        key: find === "private" ? newCode(this.#services.random) : newMatchKey(this.#services.random),
      };
      // Codes are short enough to come up twice in a busy game's life.
      if (await store.readLog(name)) continue;
      const [isPlanned] = await store.pinSlips([[pinPlan(name, plan)]]);
      if (isPlanned) return name.key;
    }
  }
}
