import { summaryOf } from "../../adapters/node/admin/admin-routes.ts";
import { TickworkError } from "../../core/errors.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Debugger } from "../../runtime/debugger.ts";
import type { RoomSummary } from "../../runtime/runner/measurements.ts";
import type { RoomDebugger } from "../../runtime/runner/room-debugger.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { RoomName } from "../../runtime/store.ts";

const MOST_FORMER_ROOMS = 50;

/** A room that the devtools can show, as it stands. */
export interface KnownRoom {
  readonly name: RoomName;
  readonly tick: number;
  /** The code that it runs, or would run. */
  readonly loaded: LoadedGame;
  /** While it is in memory. */
  readonly live?: RoomDebugger;
}

/** The rooms in memory, and the latest to have left it, whose journals can still be played. */
export class KnownRooms {
  readonly #runtime: Runtime;
  readonly #debugger: Debugger;
  /** By id, oldest first. */
  readonly #former = new Map<string, RoomSummary>();

  constructor(runtime: Runtime, debug: Debugger) {
    this.#runtime = runtime;
    this.#debugger = debug;
    for (const rooms of runtime.games.values()) {
      rooms.onGone = (room, hasEnded) => {
        this.#former.delete(room.id);
        this.#former.set(room.id, { ...summaryOf(room), peers: 0, status: hasEnded ? "ended" : "saved" });
        const [oldest] = this.#former.keys();
        if (this.#former.size > MOST_FORMER_ROOMS) this.#former.delete(oldest);
      };
    }
  }

  /** Newest first. */
  get former(): RoomSummary[] {
    return [...this.#former.values()].filter(({ id }) => !this.#runtime.services.owned.has(id)).reverse();
  }

  has(id: string): boolean {
    return this.#runtime.services.owned.has(id) || this.#former.has(id);
  }

  find(id: string): KnownRoom {
    const owned = this.#runtime.services.owned.get(id);
    if (owned) {
      const live = this.#debugger.room(id);
      return { name: owned.name, tick: live.tick, loaded: live.loaded, live };
    }
    const former = this.#former.get(id);
    if (former) return { name: former, tick: former.tick, loaded: this.#runtime.game(former.game).loaded };
    throw roomForgotten();
  }
}

export function roomForgotten(): TickworkError {
  return new TickworkError("no-such-room", "The devtools no longer have this room.");
}
