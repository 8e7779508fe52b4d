import { randomBytes } from "node:crypto";
import type { GameBundle } from "../bundle/bundle.ts";
import type { LoadedGame } from "../bundle/loaded-game.ts";
import { TickworkError } from "../errors.ts";
import type { Limits } from "../protocol/limits.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { Game } from "../simulation/game.ts";
import { DEFAULT_GRACE_MS, Host } from "../sync/host/host.ts";
import type { HostObserver } from "../sync/host/observer.ts";
import type { Guard } from "../sync/host/referee.ts";
import type { Clock } from "./clock.ts";
import { FaultLog } from "./fault-log.ts";
import { observeWithHooks, type RoomHooks } from "./hooks.ts";
import type { Logger } from "./logger.ts";
import type { Scheduler } from "./scheduler.ts";

/** How a server runs one game. */
export interface GameOptions {
  /** How long a dropped player keeps its place unseen by the game. Default 10,000. */
  readonly graceMs?: number;
  readonly hooks?: RoomHooks;
}

/** What all of a server's games share. */
export interface Services {
  readonly clock: Clock;
  readonly guard: Guard;
  readonly scheduler: Scheduler;
  readonly limits: Limits;
  readonly logger: Logger;
}

/** The rooms of one game, by key. They share one realm. */
export class GameRooms {
  readonly #name: string;
  readonly #options: GameOptions;
  readonly #services: Services;
  readonly #rooms = new Map<string, Host>();
  readonly #faults: FaultLog;
  #loaded: LoadedGame;
  #game: Game;

  constructor(name: string, loaded: LoadedGame, options: GameOptions, services: Services) {
    this.#name = name;
    this.#options = options;
    this.#services = services;
    this.#faults = new FaultLog(services.clock, (message) => services.logger.error(message));
    this.#loaded = loaded;
    this.#game = loaded.open({ limits: services.limits });
    for (const notice of this.#game.notices) services.logger.info(`${name}: ${notice}`);
  }

  get rooms(): ReadonlyMap<string, Host> {
    return this.#rooms;
  }

  get bundle(): GameBundle {
    return this.#loaded.bundle;
  }

  /** The bundle with this hash, as a module, if clients run it. Otherwise the game's code stays on the server. */
  moduleFor(hash: string): string | undefined {
    const { sync, predict } = this.#game.settings;
    const isPublic = (sync === "rollback" || predict) && hash === this.#loaded.bundle.hash;
    return isPublic ? `export default ${this.#loaded.bundle.code}` : undefined;
  }

  /** Makes a room, or throws a `Refusal`. */
  create(key: string): Host {
    const { clock, guard, limits } = this.#services;
    const options = {
      game: this.#game,
      code: this.#loaded.bundle.hash,
      start: { seed: new Uint8Array(randomBytes(16)), opening: { key, options: undefined, roster: [] } },
      graceMs: this.#options.graceMs ?? DEFAULT_GRACE_MS,
      observer: this.#observe(key),
      guard,
      limits,
    };
    try {
      const host = new Host(options, clock.now());
      this.#rooms.set(key, host);
      return host;
    } catch (thrown) {
      this.#faults.record(`${this.#label(key)} could not be made`, this.#loaded.describe(thrown));
      throw new Refusal(
        "room-failed",
        "The game threw an error as this room was made. The server's log says why.",
      );
    }
  }

  /** Moves every room to new code, or none: if any cannot be carried over, this throws why. */
  reload(loaded: LoadedGame): void {
    const game = loaded.open({ limits: this.#services.limits });
    const commits = [...this.#rooms].map(([key, host]) => {
      try {
        return host.prepareReload(game, loaded.bundle.hash);
      } catch (cause) {
        const message = `The state of ${this.#label(key)} cannot be carried over: ${loaded.describe(cause)}`;
        throw new TickworkError("migration-failed", message, { cause });
      }
    });
    this.#faults.flush();
    for (const notice of game.notices) {
      if (!this.#game.notices.includes(notice)) this.#services.logger.info(`${this.#name}: ${notice}`);
    }
    this.#loaded = loaded;
    this.#game = game;
    for (const commit of commits) commit(this.#services.clock.now());
    for (const host of this.#rooms.values()) this.#services.scheduler.wake(host);
  }

  close(refusal: Refusal): void {
    for (const host of this.#rooms.values()) host.disconnect(this.#services.clock.now(), refusal);
    this.#faults.flush();
  }

  #label(key: string): string {
    return `${this.#name} room ${JSON.stringify(key)}`;
  }

  #observe(key: string): HostObserver {
    const label = this.#label(key);
    const host = (): Host => this.#rooms.get(key) as Host;
    return {
      fault: ({ tick, thrown, sender }) =>
        this.#faults.record(
          `${label}, tick ${tick}${sender ? `, from ${sender}` : ""}`,
          this.#loaded.describe(thrown),
        ),
      stopped: (error) => this.#services.logger.error(`${label}: ${error.message}`),
      desync: (id, report) =>
        this.#faults.record(`${label}: ${id} was healed, and reports`, JSON.stringify(report)),
      ...observeWithHooks(this.#options.hooks ?? {}, {
        key,
        host,
        wake: () => this.#services.scheduler.wake(host()),
        report: (thrown) =>
          this.#faults.record(`${label}: a hook threw`, (thrown as Error | null)?.stack ?? String(thrown)),
      }),
    };
  }
}
