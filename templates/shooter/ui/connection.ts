import { type Client, connect, TickworkError } from "tickwork/client";
import type room from "../room.ts";
import type { Action, Command, Fighter, State } from "../rules/state.ts";
import { element, setText } from "./dom.ts";

export type GameClient = Client<State, Command, Action>;

export const ownFighter = (client: GameClient): Fighter | undefined =>
  client.state.fighters.find(({ id }) => id === client.id);

/** Joins the room in the address, or else any that has a place. */
export function joinGame(): Promise<GameClient> {
  const key = new URLSearchParams(location.search).get("room");
  return connect<typeof room>(undefined, {
    ...(key ? { room: key } : { find: { kind: "quick" } }),
    onOutdated: () => location.reload(),
  });
}

export function showStatus({ status, error }: GameClient): void {
  if (status === "connected") element("#notice").hidden = true;
  else showNotice(error);
}

/** Says what is wrong, with a way on: another room if this one is full, and otherwise a reload. */
export function showNotice(error: Error | undefined): void {
  const isFull = error instanceof TickworkError && error.code === "room-full";
  const link = element<HTMLAnchorElement>("#notice a");
  link.search = isFull ? "" : location.search;
  setText(link, isFull ? "Find another game" : "Try again");
  const words = error instanceof TickworkError ? error.message : "The game could not be loaded.";
  setText(element("#notice p"), error ? words : "Reconnecting…");
  if (error && !(error instanceof TickworkError)) console.error(error);
  element("#notice").hidden = false;
}
