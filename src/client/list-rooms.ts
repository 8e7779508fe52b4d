import { messageOf, TickworkError } from "../core/errors.ts";
import type { ListedRoom, RoomQuery } from "../core/protocol/search.ts";
import type { Opening } from "../core/simulation/game.ts";
import { type ConnectOptions, endpointOf } from "./connect.ts";

const TIMEOUT_MS = 10_000;

export interface ListOptions extends RoomQuery, Pick<ConnectOptions, "game" | "token"> {}

/** A room in a listing, given `typeof room`, `typeof world`, or the type of the room's options. */
export type ListedRoomOf<Game> = Game extends { tick: unknown } | { runner: unknown }
  ? ListedRoom<
      Game extends { init(opening: Opening<infer Options>): unknown } ? Options : unknown,
      Game extends { listing?(state: never): infer Status } ? Status : unknown
    >
  : ListedRoom<Game>;

/**
 * A game's listed rooms on all nodes: the open ones first, and among them the fullest. Join one with
 * `connect(url, { room: key, create: false })`. Rejects with a `TickworkError`.
 * @example draw(await listRooms(url, { open: true, limit: 20 }));
 */
export async function listRooms<Game = unknown>(
  url?: string | URL,
  { game, token, where, open, limit }: ListOptions = {},
): Promise<ListedRoomOf<Game>[]> {
  const address = endpointOf(url);
  address.pathname += "/rooms";
  for (const [name, value] of Object.entries({ game, where: JSON.stringify(where), open, limit }))
    if (value !== undefined) address.searchParams.set(name, String(value));
  const bearer = typeof token === "function" ? await token() : token;
  const headers =
    bearer === undefined ? undefined : { Authorization: `Bearer ${encodeURIComponent(bearer)}` };
  const { rooms, error } = await fetch(address, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) })
    .then((response) => response.json())
    .then(Object, (cause) => ({
      error: { message: `${address.origin} gave no list of rooms: ${messageOf(cause)}` },
    }));
  if (Array.isArray(rooms)) return rooms;
  throw new TickworkError(
    error?.code ?? "unreachable",
    error?.message ?? `${address.origin} is no Tickwork server.`,
  );
}
