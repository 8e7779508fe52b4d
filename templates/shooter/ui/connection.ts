import { type Client, connect } from "tickwork/client";
import type room from "../room.ts";
import type { Action, Command, Fighter, State } from "../rules/state.ts";

export type GameClient = Client<State, Command, Action>;

export const ownFighter = (client: GameClient): Fighter | undefined =>
  client.state.fighters.find(({ id }) => id === client.id);

/** Joins the room in the address, or else any that has a place. */
export function joinGame(signal: AbortSignal): Promise<GameClient> {
  const key = new URLSearchParams(location.search).get("room");
  return connect<typeof room>(undefined, {
    ...(key ? { room: key } : { find: { kind: "quick" } }),
    signal,
    onOutdated: () => location.reload(),
  });
}
