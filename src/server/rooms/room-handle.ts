import { TickworkError } from "../../errors.ts";
import { decodePayload, encodePayload } from "../../protocol/payload.ts";
import { SERVER_ID } from "../../simulation/frame.ts";
import { exportLive } from "../admin/recordings.ts";
import type { Creation, GameRooms } from "./game-rooms.ts";
import { LiveRoom, labelOf } from "./live-room.ts";
import { checkKey } from "./room-key.ts";
import type { Services } from "./services.ts";

const MOST_MAIL = 1024;

/** One room, wherever in the cluster it is. */
export interface RoomHandle {
  /**
   * Gives the game an event from `"@server"`; for a world, `[inputName, fields]`. Once this resolves the event is
   * durable, and a tick will take it exactly once unless the room ends first. The room must exist.
   */
  send(data: unknown): Promise<void>;
  /** Makes the room, unless it exists. Says whether it did. The places of the `roster` are kept for 20 s. */
  create(creation?: Creation): Promise<boolean>;
  /** Ends a room that this node has or that none has: with a `closing` tick if it can still run, and else without. */
  end(): Promise<void>;
  /** A replay file of the latest room to have had this key, ended or not. It holds all of the room's secrets. */
  recording(): Promise<Uint8Array>;
}

export function roomHandle(rooms: GameRooms, key: string, { node, limits }: Services): RoomHandle {
  checkKey(key);
  const name = { game: rooms.name, key };
  const label = labelOf(name);
  return {
    async send(data) {
      const event = rooms.code.game.screen("event", SERVER_ID, decodePayload(encodePayload(data), limits));
      const outcome = await node.store.post(name, JSON.stringify(event), MOST_MAIL);
      if (outcome === "no-such-room")
        throw new TickworkError(outcome, `There is no ${label}. Make it first with create().`);
      if (outcome === "full")
        throw new TickworkError("queue-full", `${MOST_MAIL} events are already waiting for ${label}.`);
      void node.sync(true);
    },

    async create(creation = {}) {
      if (await node.store.locate(name)) return false;
      const room = await rooms.open(key, structuredClone(creation));
      await node.sync();
      if (node.failure) throw new TickworkError("store-failed", node.failure);
      return room instanceof LiveRoom;
    },

    recording: () => exportLive(node, name),

    async end() {
      const room = await rooms.open(key).catch(() => undefined);
      if (room && "owner" in room)
        throw new TickworkError(
          "not-here",
          `${label} is on ${room.owner.url ?? "another node"}. End it there.`,
        );
      if (room?.host.phase === "running") {
        room.close();
        return room.gone;
      }
      room?.release();
      await room?.gone;
      await rooms.discard(key);
    },
  };
}
