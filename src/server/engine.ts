import { setTimeout as sleep } from "node:timers/promises";
import { clientModule, moduleNames } from "../bundle/client-modules.ts";
import type { LoadedGame } from "../bundle/loaded-game.ts";
import { EncoderScratch } from "../codec/tree-encoder.ts";
import { TickworkError } from "../errors.ts";
import { RecordCodec } from "../journal/record.ts";
import { resolveLimits } from "../protocol/limits.ts";
import { refuseStranded, StrandedWatch } from "./admin/stranded.ts";
import { Doorway } from "./admission/doorway.ts";
import { realClock } from "./clock.ts";
import { Courier } from "./cluster/courier.ts";
import { ClusterNode, COMMIT_MS } from "./cluster/node.ts";
import { eligibleNodes } from "./cluster/placement.ts";
import { type Config, gamesOf } from "./config.ts";
import type { Logger } from "./logger.ts";
import { isPublic, readStoredBundle } from "./rooms/code-shelf.ts";
import { dispatch } from "./rooms/dispatch.ts";
import { GameRooms } from "./rooms/game-rooms.ts";
import type { LiveRoom } from "./rooms/live-room.ts";
import { readLocks } from "./rooms/restore-locks.ts";
import type { Services } from "./rooms/services.ts";
import { BATCH_MS, Scheduler } from "./scheduler.ts";
import { DEFAULT_DATA, openSqliteStore } from "./store/sqlite-store.ts";
import type { Chores, Store } from "./store/store.ts";
import { createGuard } from "./tick-guard.ts";

/** Process managers commonly kill 10 s after they ask. */
const SAVE_TIMEOUT_MS = 7000;
const REPORTS_TIMEOUT_MS = 2000;

export interface EngineOptions extends Config<LoadedGame> {
  readonly logger?: Logger;
  /** Games that other servers run on this store. This one starts even while none of those is up. */
  readonly otherGames?: readonly string[];
  /** For development: clients that run the game's code take on new code, and are not told to reload. */
  readonly clientsFollowCode?: boolean;
}

/** A server without its sockets: the games, their rooms, the store, and the way in for any link. */
export class Engine {
  readonly games = new Map<string, GameRooms>();
  readonly services: Services;
  readonly doorway: Doorway;
  readonly isCluster: boolean;
  readonly #stranded: StrandedWatch;

  static async start(options: EngineOptions): Promise<Engine> {
    const { redis, data = DEFAULT_DATA } = options;
    const store = await (redis === undefined
      ? openSqliteStore(data)
      : import("./store/redis-store.ts").then(({ openRedisStore }) => openRedisStore(redis)));
    try {
      await refuseStranded(store, realClock, [...gamesOf(options).keys()], options.otherGames);
      const engine = new Engine(store, options);
      const { node } = engine.services;
      await (options.publicUrl === undefined ? node.sync(true) : node.announce(options.publicUrl));
      if (node.failure === undefined) return engine;
      await node.stop();
      throw new TickworkError("store-failed", node.failure);
    } catch (error) {
      await store.close().catch(() => {});
      throw error;
    }
  }

  private constructor(store: Store, options: EngineOptions) {
    const { logger = console, clientsFollowCode = false } = options;
    const clock = realClock;
    const limits = resolveLimits(options.limits);
    const guard = createGuard(limits.tickMs, BATCH_MS);
    const node = new ClusterNode(store, clock, logger, {
      describe: () => ({
        load: this.rooms().filter(({ host }) => host.isActive).length,
        codes: Object.fromEntries([...this.games].map(([name, { bundle }]) => [name, bundle.hash])),
      }),
      deliver: (mail) => this.games.get(mail.game)?.deliver(mail),
      attend: (chores) => this.#attend(chores),
    });
    const courier = new Courier(store, clock, (report) => dispatch(this.game(report.game), report));
    const scheduler = new Scheduler(clock, guard);
    scheduler.onWake = () => node.expectWrites();
    const [records, scratch] = [new RecordCodec(), new EncoderScratch()];
    this.services = { clock, guard, limits, logger, node, courier, scheduler, records, scratch };
    for (const [name, game] of gamesOf(options))
      this.games.set(name, new GameRooms(name, game.entry, game, this.services));
    this.#stranded = new StrandedWatch(store, logger, [...this.games.keys()], options.otherGames);
    this.isCluster = options.redis !== undefined;
    this.doorway = new Doorway(this.games, this.services, { isCluster: this.isCluster, clientsFollowCode });
  }

  game(name: string): GameRooms {
    const game = this.games.get(name);
    if (game) return game;
    throw new TickworkError(
      "unknown-game",
      `There is no game ${JSON.stringify(name)}. The games are: ${[...this.games.keys()].join(", ")}.`,
    );
  }

  /** Every room in memory. */
  rooms(): LiveRoom[] {
    return [...this.games.values()].flatMap(({ rooms }) => [...rooms.values()]);
  }

  /** The bundle with this hash, or its Rapier, as a module, if clients run it. Otherwise a game's code stays on the server. */
  async moduleFor(hash: string): Promise<string | undefined> {
    const current = [...this.games.values()].find(
      ({ bundle, code }) => isPublic(code) && moduleNames(bundle).includes(hash),
    );
    // A room that is finishing on old code, here or on another node, has its bundle in the store.
    const found = current
      ? { bundle: current.bundle, isPublic: true }
      : await readStoredBundle(this.services.node.store, hash);
    return found?.isPublic ? clientModule(found.bundle, hash) : undefined;
  }

  /** Saves every room and hands it over. Throws, once all is shut, if the store would not take them. */
  async stop(): Promise<void> {
    const { node, courier, scheduler, clock } = this.services;
    const deadlineMs = clock.now() + SAVE_TIMEOUT_MS;
    node.isDraining = true;
    await Promise.all([this.doorway.stop(), ...[...this.games.values()].map((game) => game.settle())]);
    scheduler.stop();
    for (const room of this.rooms()) room.release();
    // The beat goes first, so that no node sends these rooms' players back here.
    await node.sync(true);
    while (this.rooms().length > 0 && clock.now() < deadlineMs) await sleep(COMMIT_MS);
    const unsaved = this.rooms();
    for (const room of unsaved) room.leave(clock.now());
    const patience = new AbortController();
    await Promise.race([courier.stop(), sleep(REPORTS_TIMEOUT_MS, undefined, patience)]);
    patience.abort();
    await node.stop();
    for (const game of this.games.values()) game.faults.flush();
    if (unsaved.length > 0) {
      throw new TickworkError(
        "store-failed",
        `${unsaved.length} rooms lost what they did after their last commit. ${node.failure ?? ""}`,
      );
    }
  }

  async #yieldToRestores(): Promise<void> {
    const locks = await readLocks(this.services.node.store);
    for (const [name, rooms] of this.games)
      rooms.lock(locks.flatMap(({ game, key }) => (game === name ? key : [])));
  }

  #attend({ due, reports }: Chores): void {
    const { node, courier, limits } = this.services;
    // The node logs a store that fails, and the next sweep tries again.
    this.#stranded.check(node.nodes).catch(() => {});
    this.#yieldToRestores().catch(() => {});
    for (const report of reports) courier.carry(report);
    for (const { game, key } of due.slice(0, Math.max(0, limits.rooms - this.rooms().length))) {
      const eligible = this.isCluster ? eligibleNodes(node.nodes, game) : [];
      if (eligible.length === 0 || eligible.some(({ id }) => id === node.id)) this.games.get(game)?.wake(key);
    }
  }
}
