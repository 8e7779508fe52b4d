import type { Limits } from "../../core/protocol/limits.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { GameRooms } from "./game-rooms.ts";

/** Throws unless this node has space for another room. Rooms that nobody is in then make way, for the next try. */
export function checkCapacity(games: ReadonlyMap<string, GameRooms>, limits: Limits): void {
  if ([...games.values()].reduce((sum, { roomCount }) => sum + roomCount, 0) < limits.rooms) return;
  for (const { rooms } of games.values()) {
    for (const room of rooms.values())
      if (!room.status.isActive && room.status.players.length === 0) room.release();
  }
  throw new Refusal("too-many-rooms", `This server already holds ${limits.rooms} rooms (limits.rooms).`, 500);
}
