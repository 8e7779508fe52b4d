import { relative } from "node:path";
import { messageOf } from "../../core/errors.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Debugger } from "../../runtime/debugger.ts";
import type { Logger } from "../../runtime/logger.ts";
import type { GameRooms } from "../../runtime/rooms/game-rooms.ts";
import type { RecentLogs } from "../../runtime/runner/reload.ts";
import { buildBundle } from "../bundle/build-bundle.ts";
import { openBuilt } from "../bundle/load-game.ts";
import { assertHealthy } from "../doctor/assert-healthy.ts";
import type { ExamineOptions } from "../doctor/examine.ts";
import { isWithin } from "../project/project.ts";

/** Keeps one running game on the latest code that passes. */
export class Reloader {
  /** Why the latest edit is not running. */
  rejection: string | undefined;
  readonly #rooms: GameRooms;
  readonly #debugger: Debugger;
  readonly #logger: Logger;
  #files: readonly string[];
  #isBuilt = true;
  #queue: Promise<void> = Promise.resolve();

  constructor(rooms: GameRooms, debug: Debugger, logger: Logger) {
    this.#debugger = debug;
    this.#rooms = rooms;
    this.#files = rooms.bundle.files;
    this.#logger = logger;
  }

  /** The files that the latest code which could be built came from. */
  get files(): readonly string[] {
    return this.#files;
  }

  /** After a failed build the files are unknown, and the fix may be a new one. */
  dependsOn(file: string): boolean {
    return !this.#isBuilt || this.#files.some((known) => isWithin(file, known));
  }

  /** Edits are tried one at a time, so that an older one never lands last. */
  reload(): Promise<void> {
    this.#queue = this.#queue.then(() => this.#tryReload());
    return this.#queue;
  }

  async #tryReload(): Promise<void> {
    const startedAtMs = performance.now();
    const running = this.#rooms.bundle;
    const name = relative(".", running.entry);
    try {
      this.#isBuilt = false;
      const bundle = await buildBundle(running.entry);
      this.#isBuilt = true;
      this.#files = bundle.files;
      const isSame = bundle.hash === running.hash && bundle.map === running.map;
      if (isSame && this.rejection === undefined) return;
      const loaded = await openBuilt(bundle);
      const verdict = this.#adopt(loaded, await this.#debugger.readRecentLogs(this.#rooms.name));
      this.rejection = undefined;
      this.#logger.info(`Reloaded ${name} in ${Math.round(performance.now() - startedAtMs)} ms. ${verdict}`);
    } catch (thrown) {
      const rejection = `The edit to ${name} was rejected, and the game goes on with the old code.\n${messageOf(thrown)}`;
      if (rejection !== this.rejection) this.#logger.error(rejection);
      this.rejection = rejection;
    }
  }

  /** Returns the doctor's verdict. */
  #adopt(loaded: LoadedGame, logs: RecentLogs): string {
    const accounts = { hasAccounts: this.#rooms.options.hooks?.authenticate !== undefined };
    let adopt: () => void;
    try {
      adopt = this.#debugger.prepareReload(this.#rooms.name, loaded, logs);
    } catch (thrown) {
      // A fault that a new game has too is the first to mend.
      assertHealthy(loaded, undefined, accounts);
      throw thrown;
    }
    const verdict = assertHealthy(loaded, this.#recentLog(), accounts);
    adopt();
    return verdict;
  }

  #recentLog(): ExamineOptions["recent"] {
    const [room] = [...this.#rooms.rooms.values()].sort(
      (a, b) => b.status.players.length - a.status.players.length,
    );
    const busiest = room && this.#debugger.room(room.id);
    // Right after a reload or a checkpoint the latest segment is nearly empty, but its state is the freshest.
    const segment = busiest?.log.latest;
    return segment && { seed: busiest.seed, saved: segment.checkpoint.saved, frames: segment.frames() };
  }
}
