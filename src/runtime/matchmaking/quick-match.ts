import type { Filter, ListedRoom } from "../../core/protocol/search.ts";
import { COMMIT_MS } from "../cluster/node.ts";
import { randomId } from "../random.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import type { Services } from "../rooms/services.ts";
import type { EntryWrite } from "../store.ts";
import { newMatchKey } from "./keys.ts";
import { readListing } from "./listing.ts";
import { reserve } from "./reservation.ts";
import { poolOf, testFor } from "./search.ts";

/** How long a place waits for a client that is on its way to another node. */
const HOLD_MS = 5000;
/** After this many rooms have turned a player away, it gets a new one. */
const MOST_PASSED = 8;
/** The entry that each round changes, so that no two nodes give away the same place. No player's id starts with @. */
const TURN = "@turn";

/** A player who wants a place. */
export interface Seeker {
  readonly id: string;
  readonly options: unknown;
  readonly where: Filter | undefined;
  /** The keys of the rooms that have turned it away. */
  readonly passed: readonly string[];
  readonly signal: AbortSignal;
  /** Throws if it may not have a room made for it. */
  beforeMaking(): void;
}

export interface Offer {
  readonly key: string;
  /** The room was planned for this player, so there is no other to try. */
  readonly isNew: boolean;
}

/** A place that is kept for a player until the room's listing counts it. */
interface Hold extends Pick<ListedRoom, "key" | "maxPeers" | "options"> {
  /** How many the room will have with this player in it. */
  readonly place: number;
  readonly passed: readonly string[];
}

interface Vacancy extends Pick<ListedRoom, "key" | "maxPeers" | "options" | "status"> {
  /** It is too young to have a status, and somebody is on the way to it. */
  readonly isStarting: boolean;
  readonly pool: string;
  taken: number;
}

interface Request extends Seeker {
  hasPaid: boolean;
  resolve(offer: Offer): void;
  reject(reason: unknown): void;
}

/** Gives out the free places of one game's listed rooms. All who ask during one round share the next. */
export class QuickMatch {
  readonly #rooms: GameRooms;
  readonly #services: Services;
  readonly #namespace: string;
  #requests: Request[] = [];
  #isRunning = false;
  /** The key of the room that each player has entered, until its hold is dropped. */
  #arrivals = new Map<string, string>();

  constructor(rooms: GameRooms, services: Services) {
    this.#rooms = rooms;
    this.#services = services;
    this.#namespace = `holds/${rooms.name}`;
  }

  hold(seeker: Seeker): Promise<Offer> {
    return new Promise((resolve, reject) => {
      this.#requests.push({ ...seeker, hasPaid: false, resolve, reject });
      if (!this.#isRunning) void this.#run();
    });
  }

  /** The player is in the room, whose listing will soon say so. */
  arrived(id: string, key: string): void {
    // If this fails, the holds run out by themselves.
    if (this.#arrivals.size === 0)
      this.#services.clock.setTimer(COMMIT_MS, () => void this.#dropHolds().catch(() => {}));
    this.#arrivals.set(id, key);
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#requests.length > 0) {
      const requests = this.#requests.splice(0);
      try {
        this.#requests = [...(await this.#round(requests)), ...this.#requests];
      } catch (error) {
        for (const { reject } of requests) reject(error);
      }
    }
    this.#isRunning = false;
  }

  /** Returns the requests that must be tried again, as another node went first. */
  async #round(requests: readonly Request[]): Promise<Request[]> {
    const { store } = this.#services.node;
    const [namespace, game] = [this.#namespace, this.#rooms.name];
    // In this order, since a hold is dropped only once the listing counts its player.
    const entries = await store.readEntries(namespace);
    const listed = await readListing(store, game);
    const holds = new Map<string, Hold>(
      entries.flatMap(({ id, json }) => (id === TURN ? [] : [[id, JSON.parse(json)]])),
    );
    const asking = new Set(requests.map(({ id }) => id));
    const vacancies = vacanciesIn(listed, holds, asking);
    const was = entries.find(({ id }) => id === TURN)?.json ?? "";
    const entryWrites: EntryWrite[] = [
      { namespace, id: TURN, was, json: randomId(this.#services.random), forMs: HOLD_MS },
    ];
    const offers = new Map<Request, Offer>();
    for (const request of requests) {
      try {
        request.signal.throwIfAborted();
        const passed = [...new Set([...(holds.get(request.id)?.passed ?? []), ...request.passed])];
        const found = passed.length < MOST_PASSED ? choose(vacancies, request, passed) : undefined;
        const vacancy = found ?? this.#reservation(request, vacancies, entryWrites);
        const { key, maxPeers, options } = vacancy;
        const hold: Hold = { key, maxPeers, options, place: ++vacancy.taken, passed: found ? passed : [] };
        if (vacancy.taken >= maxPeers) vacancies.delete(vacancy);
        entryWrites.push({ namespace, id: request.id, json: JSON.stringify(hold), forMs: HOLD_MS });
        offers.set(request, { key, isNew: !found });
      } catch (refusal) {
        request.reject(refusal);
      }
    }
    if (offers.size === 0) return [];
    const [isWritten] = await store.compareAndSet([entryWrites]);
    if (!isWritten) return [...offers.keys()];
    for (const [{ resolve }, offer] of offers) resolve(offer);
    return [];
  }

  #reservation(request: Request, vacancies: Set<Vacancy>, entryWrites: EntryWrite[]): Vacancy {
    if (!request.hasPaid) request.beforeMaking();
    request.hasPaid = true;
    const [key, { options }, { name: game, loaded }] = [
      newMatchKey(this.#services.random),
      request,
      this.#rooms,
    ];
    const vacancy = {
      key,
      options,
      pool: poolOf(options),
      maxPeers: loaded.game.settings.maxPeers,
      isStarting: true,
      taken: 0,
    };
    vacancies.add(vacancy);
    entryWrites.push(reserve({ game, key }, { find: "quick", creation: { options, isListed: true } }));
    return vacancy;
  }

  async #dropHolds(): Promise<void> {
    const { node } = this.#services;
    const arrivals = this.#arrivals;
    this.#arrivals = new Map();
    await node.flush();
    const namespace = this.#namespace;
    const spent = (await node.store.readEntries(namespace)).filter(
      ({ id, json }) => arrivals.has(id) && JSON.parse(json).key === arrivals.get(id),
    );
    if (spent.length > 0)
      await node.store.compareAndSet(spent.map(({ id, json }) => [{ namespace, id, was: json }]));
  }
}

/** The rooms that will have a free place when all who are on their way have come, planned rooms included. */
function vacanciesIn(
  listed: readonly ListedRoom[],
  holds: ReadonlyMap<string, Hold>,
  asking: ReadonlySet<string>,
): Set<Vacancy> {
  const rooms = new Map(listed.map((room) => [room.key, { ...room, held: 0, lastPlace: 0 }]));
  const sought = new Set([...holds.values()].map(({ key }) => key));
  for (const [id, { key, maxPeers, options, place }] of holds) {
    const room = rooms.get(key) ?? { key, maxPeers, options, peers: 0, held: 0, lastPlace: 0 };
    rooms.set(key, room);
    // One who asks again gives its place up, but must still find that room before it is listed.
    if (asking.has(id)) continue;
    room.held++;
    room.lastPlace = Math.max(room.lastPlace, place);
  }
  return new Set(
    [...rooms.values()].flatMap(({ key, maxPeers, options, status, isLocked, peers, held, lastPlace }) => {
      // For a moment a player is both listed and held, so the sum alone would count it twice.
      const taken = Math.min(peers + held, Math.max(peers, lastPlace));
      if (taken >= maxPeers || isLocked) return [];
      const isStarting = status === undefined && sought.has(key);
      return { key, maxPeers, options, status, pool: poolOf(options), isStarting, taken };
    }),
  );
}

/** The fullest, so that games start soon. */
function choose(
  vacancies: ReadonlySet<Vacancy>,
  { options, where }: Seeker,
  passed: readonly string[],
): Vacancy | undefined {
  const pool = poolOf(options);
  const [fitsOptions, fitsStatus] = [where && testFor(where, "options"), testFor(where ?? {}, "status")];
  let best: Vacancy | undefined;
  for (const vacancy of vacancies) {
    if (vacancy.taken <= (best?.taken ?? -1) || passed.includes(vacancy.key)) continue;
    if (!vacancy.isStarting && !fitsStatus(vacancy)) continue;
    if (vacancy.pool === pool || fitsOptions?.(vacancy)) best = vacancy;
  }
  return best;
}
