import type { Hello } from "../../core/protocol/client-message.ts";
import type { Limits } from "../../core/protocol/limits.ts";
import { asPayload } from "../../core/protocol/payload.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { FaultLog } from "../fault-log.ts";
import type { User } from "../hooks.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import { isMissedDeadline } from "../rooms/hook-deadlines.ts";
import { withServer } from "../server-handle.ts";
import { isPlayerId, MAX_ID_LENGTH } from "./player-id.ts";

/** Where a link comes from. */
export interface Arrival {
  readonly address: string;
  /** The path that it asked for. A folder in it may name a game. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /** Whether another node has passed it on. */
  readonly isRelayed?: boolean;
  /** It is the inner link of a JSON client, whose socket has been counted, and which is relayed wherever it can be. */
  readonly isJson?: boolean;
  /** Given where whoever made the link knows who it is, so that `authenticate` is not asked. */
  readonly user?: User;
}

/** Who a client is: a guest, or whoever the game's `authenticate` says. Throws a `Refusal` if it will not say. */
export async function identify(
  rooms: GameRooms,
  { guestId, token, roomId }: Pick<Hello, "token" | "roomId"> & { readonly guestId: string },
  { address, headers, user: known }: Arrival,
  limits: Limits,
  warnings: FaultLog,
): Promise<User> {
  if (known) return known;
  const authenticate = rooms.options.hooks?.authenticate;
  if (!authenticate) return { id: guestId };
  try {
    const warn = (message: string): void => warnings.record(rooms.name, String(message));
    const request = { token, guestId, game: rooms.name, address, headers, warn };
    const answer = authenticate(withServer(request, rooms.server));
    const user = await rooms.deadlines.within("authenticate", answer);
    if (user) return checked(user, limits);
  } catch (thrown) {
    if (isMissedDeadline(thrown)) throw thrown;
    rooms.faults.recordHook(
      `${rooms.name}: authenticate failed, so reconnecting players try again and others are refused`,
      thrown,
    );
    // The author's database may only have blinked, which must not end a game that is under way.
    if (roomId !== undefined)
      throw new Refusal("unavailable", "The server could not check this client's token.", 1000);
  }
  throw new Refusal("unauthenticated", "The server did not accept this client's token. Sign in again.");
}

function checked({ id, data }: User, limits: Limits): User {
  if (!isPlayerId(id)) {
    throw new Error(
      `It must return { id }: a string of 1 to ${MAX_ID_LENGTH} characters that does not start with @.`,
    );
  }
  return data === undefined ? { id } : { id, data: asPayload(data, "data", limits) };
}
