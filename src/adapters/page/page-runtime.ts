import { throwLater } from "../../client/listeners.ts";
import type { Platform } from "../../client/platform.ts";
import { followRoom } from "../../client/timeline/follow-room.ts";
import type { Classes } from "../../core/codec/kinds.ts";
import type { TickworkError } from "../../core/errors.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Clock } from "../../runtime/clock.ts";
import type { Config } from "../../runtime/config.ts";
import type { Ports } from "../../runtime/ports.ts";
import { isPublic } from "../../runtime/rooms/stored-bundle.ts";
import { LocalRunner } from "../../runtime/runner/local-runner.ts";
import { Runtime } from "../../runtime/runtime.ts";
import { loadWholeGame, openInPage, type WholeGame } from "./local-game.ts";
import { PageAcceptor } from "./page-acceptor.ts";
import { PageLinks } from "./page-links.ts";
import { openPageStore } from "./page-store.ts";
import type { SaveDatabase } from "./save-database.ts";

/** A save is read whole as it opens, so it keeps little of the past. */
const LIMITS = { logBytes: 256 * 1024, replayBytes: 1024 * 1024, unusedRoomBytes: 256 * 1024 };

export const pageClock: Clock = {
  now: () => performance.timeOrigin + performance.now(),
  date: () => Date.now(),
  setTimer(delayMs, run) {
    const timer = setTimeout(run, Math.ceil(delayMs));
    return () => clearTimeout(timer);
  },
};

/** No other node can take its rooms, and a hidden tab's timers are too slow to keep a lease. */
class SoleRunner extends LocalRunner {
  override extendLease(): void {
    super.extendLease(Infinity, []);
  }
}

/** A runtime in this thread, and the platform of its clients. */
export class PageRuntime {
  /** Why it is over, once it is. */
  ending: TickworkError | undefined;
  readonly #links = new PageLinks(
    (link) =>
      (this.#runtime as Runtime<PageAcceptor>).acceptor.accept(link, {
        address: "local",
        path: "",
        headers: {},
      }),
    pageClock,
  );
  /** By hash. A saved room that cannot be migrated plays on with its old code. */
  readonly #codes = new Map<string, LoadedGame>();
  #runtime: Runtime<PageAcceptor> | undefined;
  /** Once some version of the game needs it. */
  #whole: WholeGame | undefined;
  #hasClients = false;
  #lost: TickworkError | undefined;
  #stopped: Promise<void> | undefined;

  async start(loaded: LoadedGame, config: Config<never>, database: SaveDatabase | undefined): Promise<void> {
    await this.#add(loaded);
    const store = await openPageStore(database, (error) => this.#lose(error));
    // What a runtime says of a store that failed is for a server's operator.
    const log = (level: "info" | "warn" | "error") => (message: string) =>
      this.#lost ?? console[level](message);
    const ports: Ports = {
      clock: pageClock,
      random: (count) => crypto.getRandomValues(new Uint8Array(count)),
      store: {
        ...store,
        // Saved rooms wait for the first client, or its grace time would run out while a menu is shown.
        sweep: async (...parameters) => {
          const swept = await store.sweep(...parameters);
          return this.#hasClients ? swept : { ...swept, due: [] };
        },
      },
      // Nothing can stop code in a page's own thread.
      guard: (run) => run(),
      logger: { info: log("info"), warn: log("warn"), error: log("error") },
      loadBundle: async (bundle) => this.#add(await openInPage(bundle, loaded.engine)),
    };
    const options = {
      ...config,
      games: { game: loaded },
      options: config.options ?? ((asked: unknown) => asked),
      limits: { ...LIMITS, ...config.limits },
      onDeploy: "migrate" as const,
      createRunner: (...parts: ConstructorParameters<typeof LocalRunner>) => new SoleRunner(...parts),
    };
    this.#runtime = await Runtime.start(options, ports, PageAcceptor).catch((thrown) =>
      Promise.reject(this.#lost ?? thrown),
    );
    if (this.#lost) await this.stop(this.#lost).then(() => Promise.reject(this.#lost));
  }

  platformFor(classes: Classes | undefined): Platform {
    return {
      transport: () => "local",
      address: "this page",
      now: () => performance.now(),
      setTimer: pageClock.setTimer,
      random: Math.random,
      dial: (listener) => {
        this.#hasClients = true;
        return this.#links.dial(listener);
      },
      load: (setup) => {
        const loaded = this.#codes.get(setup.code ?? "");
        if (!loaded && setup.settings.kind === "room") return (port) => followRoom(port, classes);
        const { followWorld, overridesOf, runGameAhead } = this.#whole as WholeGame;
        return loaded
          ? runGameAhead(loaded.open({ ...overridesOf(setup), isClient: true }), setup)
          : followWorld;
      },
      report: throwLater,
    };
  }

  /** Closes its clients with `reason`, and saves its rooms. Rejects if they cannot be saved. */
  stop(reason: TickworkError): Promise<void> {
    this.#stopped ??= this.#stop(reason);
    return this.#stopped;
  }

  async #add(loaded: LoadedGame): Promise<LoadedGame> {
    const { settings } = loaded.game;
    if (settings.kind === "world" || isPublic(settings)) this.#whole ??= await loadWholeGame();
    this.#codes.set(loaded.bundle.hash, loaded);
    return loaded;
  }

  async #stop(reason: TickworkError): Promise<void> {
    this.ending = reason;
    this.#links.end(reason);
    await this.#runtime?.stop();
    if (this.#lost && this.#lost !== reason) throw this.#lost;
  }

  #lose(error: TickworkError): void {
    if (this.#lost) return;
    this.#lost = error;
    if (!this.#runtime) return;
    void this.stop(error).catch(() => {});
    for (const room of this.#runtime.rooms()) room.command({ kind: "drop" });
  }
}
