import { toJson } from "../../core/codec/plain.ts";
import { TickworkError } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import { exportLive } from "../maintenance/recordings.ts";
import type { Runtime } from "../runtime.ts";
import { checkCapacity } from "./capacity.ts";
import type { Creation, Opened } from "./game-rooms.ts";
import { postMail } from "./mail.ts";
import { OwnedRoom } from "./owned-room.ts";
import { checkKey, labelOf } from "./room-key.ts";

/** One room, wherever in the cluster it is. */
export interface RoomHandle {
  /**
   * Gives the game an event from `"@server"`; for a world, `[inputName, fields]`. Once this resolves the event is
   * durable, and a tick will take it exactly once unless the room ends first. The room must exist.
   */
  send(data: unknown): Promise<void>;
  /**
   * Makes the room, unless it exists. Says whether it did. The places of the `roster` are kept for 20 s.
   * At `limits.rooms` it throws `"too-many-rooms"`.
   */
  create(creation?: Creation): Promise<boolean>;
  /** Ends a room that this node has or that none has: with a `closing` tick if it can still run, and else without. */
  end(): Promise<void>;
  /** A replay file of the latest room to have had this key, ended or not. It holds all of the room's secrets. */
  recording(): Promise<Uint8Array>;
}

export function roomHandle(runtime: Runtime, game: string, key: string): RoomHandle {
  const { services } = runtime;
  const { node, limits } = services;
  const rooms = runtime.game(game);
  checkKey(key);
  const name = { game: rooms.name, key };
  return {
    send: (data) => postMail(name, data, rooms.loaded.game, services),

    async create(creation = {}) {
      const plain: Creation = JSON.parse(toJson(creation, "creation"));
      if (await node.store.locate(name)) return false;
      let isTaker = false;
      const room = await rooms.open(key, { ...plain, isKept: true }, () => {
        checkCapacity(runtime.games, limits);
        isTaker = true;
      });
      await node.flush();
      if (node.failure) throw new TickworkError("store-failed", node.failure);
      if (!(isTaker && room instanceof OwnedRoom && room.isNew)) return false;
      // Otherwise its worker died first.
      return room.isWritten || roomHandle(runtime, game, key).create(creation);
    },

    recording: () => exportLive(node, name),

    async end() {
      const discardIfStopped = (thrown: unknown): Promise<Opened> =>
        thrown instanceof Refusal && thrown.code === "room-stopped"
          ? rooms.discard(key)
          : Promise.reject(thrown);
      for (;;) {
        const room = await rooms.open(key).catch(discardIfStopped);
        if (room && "owner" in room) {
          const where = room.owner.url ?? "another node";
          throw new TickworkError("not-here", `${labelOf(name)} is on ${where}. End it there.`);
        }
        if (!room || (await room.end())) return;
      }
    },
  };
}
