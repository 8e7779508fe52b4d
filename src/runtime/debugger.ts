import type { Seed } from "../core/simulation/game.ts";
import type { LoadedGame } from "../game/loaded-game.ts";
import { randomId } from "./random.ts";
import { checkProfileSync } from "./rooms/game-options.ts";
import { type Creation, creationOf } from "./rooms/game-rooms.ts";
import type { HostedRoom } from "./runner/hosted-room.ts";
import { LocalRunner } from "./runner/local-runner.ts";
import { prepareReload, type RecentLogs } from "./runner/reload.ts";
import { RoomDebugger } from "./runner/room-debugger.ts";
import { RoomTap } from "./runner/room-tap.ts";
import type { Scheduler } from "./runner/scheduler.ts";
import { RECENT_RECORDS } from "./runner/stored-play.ts";
import type { Runtime } from "./runtime.ts";
import type { RoomName } from "./store.ts";

/** What `dev` and the test kit do to a runtime whose rooms run in their own thread, and that no message could. */
export class Debugger {
  readonly #runtime: Runtime;
  readonly #runner: LocalRunner;
  readonly #rooms = new WeakMap<HostedRoom, RoomDebugger>();

  constructor(runtime: Runtime) {
    const { runner } = runtime.services;
    if (!(runner instanceof LocalRunner)) throw new TypeError("These rooms run in another thread.");
    this.#runtime = runtime;
    this.#runner = runner;
  }

  get scheduler(): Scheduler {
    return this.#runner.services.scheduler;
  }

  /** A room that is in memory. */
  room(id: string): RoomDebugger {
    const room = this.#runner.rooms.get(id) as HostedRoom;
    const debug = this.#rooms.get(room) ?? new RoomDebugger(room, () => this.#runner.services.clock.now());
    this.#rooms.set(room, debug);
    return debug;
  }

  /** Gives `open` a tap on each room that comes into memory from now on. */
  tapRooms(open: (tap: RoomTap) => void): void {
    this.#runner.onOpen = (room) => open(new RoomTap(room, this.#runner.game(room.name.game).policy));
  }

  /** Makes a room at once, in a store that is this runtime's alone and takes each call as it is made. Throws what `init` does. */
  create(name: RoomName, creation: Creation, seed: Seed): RoomDebugger {
    const { store, node, random } = this.#runtime.services;
    const claimed = { id: randomId(random), epoch: 1, nextSeq: 0, records: [] };
    void store.claim(name, node.id, claimed.id);
    const spec = { name, claimed };
    const opened = this.#runner.create(spec, creationOf(name, { ...creation, isKept: true }, seed));
    return this.room(this.#runtime.game(name.game).add(spec, opened).id);
  }

  /** For `prepareReload`. */
  async readRecentLogs(game: string): Promise<RecentLogs> {
    const { node, store } = this.#runtime.services;
    await node.sync();
    const logs = new Map<string, Uint8Array[]>();
    for (const { id } of [...this.#runtime.game(game).rooms.values()])
      logs.set(id, (await store.readLog(id, RECENT_RECORDS)) ?? []);
    return logs;
  }

  /**
   * Tries new code on a game's rooms in memory, and throws why if any fails. Nothing changes until the result is
   * called, which must be before the next tick.
   */
  prepareReload(game: string, loaded: LoadedGame, logs: RecentLogs = new Map()): () => void {
    checkProfileSync(game, this.#runtime.game(game).options, loaded.game.settings.sync);
    const moveRooms = prepareReload(this.#runner, game, loaded, logs);
    return () => {
      this.#runtime.game(game).adopt(loaded);
      moveRooms();
    };
  }
}
