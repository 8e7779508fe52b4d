import { TickworkError } from "../core/errors.ts";
import type { Acceptor } from "./admission/acceptor.ts";
import { exportLive } from "./maintenance/recordings.ts";
import { type ProfileHandle, profileHandle } from "./profiles/profile-handle.ts";
import { type RoomHandle, roomHandle } from "./rooms/room-handle.ts";
import type { Runtime } from "./runtime.ts";

export interface RoomInfo {
  readonly game: string;
  readonly key: string;
  /** The last tick run. */
  readonly tick: number;
  readonly peers: number;
  readonly status: "playing" | "paused" | "stopped";
}

/** What your own code can do to a running server. `setup`, each hook and each request's handler is given one. */
export interface ServerHandle {
  /**
   * The rooms in this node's memory.
   * @example const players = server.rooms().reduce((sum, { peers }) => sum + peers, 0);
   */
  rooms(): RoomInfo[];
  /**
   * One room of a game, on whichever node it is.
   * @example const { score } = await server.room<typeof room>("duel", "final").state();
   */
  room<Game = unknown>(game: string, key: string): RoomHandle<Game>;
  /**
   * One player's lasting record under a name.
   * @example await server.profile<Hero>("hero", id).update((hero) => ({ ...hero, isBanned: true }));
   */
  profile<Data = unknown>(name: string, id: string): ProfileHandle<Data>;
  /**
   * A replay file of the room with this id, as reports and results give it. An ended room is kept for 7 days.
   * @example await writeFile("match.replay", await server.recording(roomId));
   */
  recording(roomId: string): Promise<Uint8Array>;
}

/** For whatever is asked of a server that has stopped. */
export function serverClosed(): TickworkError {
  return new TickworkError(
    "server-closed",
    "This server has been closed. Await your calls before server.close(), or make a new one with createServer.",
  );
}

export function serverHandle(runtime: Runtime<Acceptor>): ServerHandle {
  // Hooks still use it while the server drains, so it works until the store is closed.
  const whileOpen = async (call: () => Promise<unknown>): Promise<unknown> => {
    const { node } = runtime.services;
    if (node.isStopped) throw serverClosed();
    return call().catch((thrown) =>
      Promise.reject(node.isStopped && thrown instanceof TickworkError ? serverClosed() : thrown),
    );
  };
  const guarded = <Handle extends object>(handle: Handle): Handle =>
    Object.fromEntries(
      Object.entries(handle).map(([name, method]) => [
        name,
        (...given: unknown[]) => whileOpen(() => method(...given)),
      ]),
    ) as Handle;
  return {
    rooms: () =>
      runtime.rooms().map(({ name, tick, status }) => ({
        ...name,
        tick,
        peers: status.players.length,
        status: status.state,
      })),
    room: (game, key) => guarded(roomHandle(runtime, game, key)),
    profile: (name, id) => guarded(profileHandle(runtime.services, name, id)),
    ...guarded({ recording: (roomId: string) => exportLive(runtime.services.node, String(roomId)) }),
  };
}

/** It is not enumerable, so that what a hook is given can still be logged, stored or compared whole. */
export function withServer<Given extends object>(
  given: Given,
  server: ServerHandle,
): Given & { readonly server: ServerHandle } {
  return Object.defineProperty(given, "server", { value: server }) as Given & {
    readonly server: ServerHandle;
  };
}
