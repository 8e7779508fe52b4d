import { messageOf } from "../../core/errors.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import { asPayload } from "../../core/protocol/payload.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { Admission } from "../hooks.ts";
import { isMatchKey } from "../matchmaking/keys.ts";
import type { Reservation } from "../matchmaking/reservation.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import { isMissedDeadline } from "../rooms/hook-deadlines.ts";
import type { OwnedRoom } from "../rooms/owned-room.ts";
import { withServer } from "../server-handle.ts";
import type { JoinRequest } from "./room-router.ts";

/** A client, or a player whom another room wants to send. */
export interface Applicant extends Pick<JoinRequest, "rooms" | "user" | "address"> {
  readonly hello: Partial<JoinRequest["hello"]>;
  readonly isTransfer?: boolean;
}

/** Whether the room already has the client, linked or not, in the role that it asks for. */
export function isSeated({ user, hello }: Applicant, room: OwnedRoom | undefined): boolean {
  const { players = [], spectators = [], keptLeavers = [] } = room?.status ?? {};
  return hello.spectate
    ? spectators.includes(user.id)
    : players.includes(user.id) || keptLeavers.includes(user.id);
}

/** Throws a `Refusal` unless the client may enter the room, or make it if there is none. */
export async function askPolicy(
  request: Applicant,
  key: string,
  room: OwnedRoom | undefined,
  reservation: Reservation | undefined,
): Promise<void> {
  const { rooms, user, address, hello } = request;
  const spectating = Boolean(hello.spectate);
  const roster: Admission["roster"] = (room?.roster ?? reservation?.creation.roster ?? []).map(
    ({ id, team }) => (team === undefined ? { id } : { id, team }),
  );
  const isOnRoster = roster.some(({ id }) => id === user.id);
  const hasPlace = isOnRoster || isSeated(request, room);
  // Only the queue gives a roster to a key of this kind.
  if (roster.length > 0 && isMatchKey(key) && !hasPlace && !spectating && !rooms.options.queue?.open) {
    // A search goes on to another room.
    const code = hello.find === undefined ? "not-admitted" : "room-full";
    throw new Refusal(code, "This room is only for the players who were matched into it.");
  }

  const admit = rooms.options.hooks?.admit;
  if (!admit) return;
  // A match's room is the server's doing, whichever player comes first, and so is a transfer's.
  const creating = !room && !spectating && reservation?.find !== "queue" && !request.isTransfer;
  const find = creating ? reservation?.find : undefined;
  try {
    const answer = admit(
      withServer({ user, address, key, creating, find, game: rooms.name, spectating, roster }, rooms.server),
    );
    if (await rooms.deadlines.within("admit", answer)) return;
  } catch (thrown) {
    if (isMissedDeadline(thrown)) throw thrown;
    rooms.faults.recordHook(
      `${rooms.name}: admit threw, so players with a place try again and others are refused`,
      thrown,
    );
    // The author's database may only have blinked, which must not end a game that is under way.
    if (hasPlace || hello.roomId !== undefined)
      throw new Refusal("unavailable", "The server could not check whether this player may enter.", 1000);
  }
  throw new Refusal("not-admitted", `This player may not ${creating ? "make" : "enter"} this room.`);
}

/** What a room would be made with, given what a client asks for. */
export async function optionsFor(rooms: GameRooms, asked: unknown, limits: Limits): Promise<unknown> {
  const check = rooms.options.options;
  if (!check && asked === undefined) return undefined;
  if (!check)
    throw new Refusal("bad-options", "This game takes no room options. Give its config an `options` check.");
  const plain = (value: unknown): unknown =>
    value === undefined ? value : asPayload(value, "options", limits);
  try {
    return plain(await rooms.deadlines.within("options", check(plain(asked))));
  } catch (thrown) {
    if (isMissedDeadline(thrown)) throw thrown;
    throw new Refusal("bad-options", `The room's options were refused: ${messageOf(thrown)}`);
  }
}
