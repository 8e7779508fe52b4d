import { TickworkError } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { RoomName } from "../store.ts";

const MAX_KEY_LENGTH = 128;

/** Lone surrogates are refused too: a store would keep two such keys as one. */
export function checkKey(key: string): void {
  if (
    typeof key === "string" &&
    key.length > 0 &&
    key.length <= MAX_KEY_LENGTH &&
    !/[\p{Cc}\p{Cs}]/u.test(key)
  )
    return;
  throw new Refusal(
    "bad-room-key",
    `A room's key is 1 to ${MAX_KEY_LENGTH} characters, with no control characters.`,
  );
}

export function labelOf({ game, key }: RoomName): string {
  const room = `room ${JSON.stringify(key)}`;
  // The game of a `room.ts` is named "room" by default.
  return game === "room" ? room : `${game} ${room}`;
}

export function noSuchRoom(name: RoomName): TickworkError {
  return new TickworkError("no-such-room", `There is no ${labelOf(name)}. Make it first with create().`);
}

export function unknownGame(name: string, games: readonly string[]): TickworkError {
  const message = `There is no game ${JSON.stringify(name)}. The games are: ${games.join(", ")}.`;
  return new TickworkError("unknown-game", message);
}
