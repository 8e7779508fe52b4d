import { createRoomHandle } from "tickwork/react";
import type { Action } from "../rules/moves.ts";
import type { View } from "../rules/state.ts";
import { NAME, token } from "./account.ts";

// The menu is a plain form, so the address says what it asked for.
const asked = new URLSearchParams(location.search);
const SEARCHES = [{ kind: "quick", where: { "status.isOpen": true } }, { kind: "private" }] as const;
const find = SEARCHES.find(({ kind }) => kind === asked.get("find"));
export const TYPED_CODE = asked.get("room") ?? "";
export const WANTS_TABLE = Boolean(NAME && (find || TYPED_CODE));

/** A handle is one player, and connects once it is used. It is typed by the view, since no client ever has the state. */
export const player = createRoomHandle<View>(undefined, {
  token,
  onOutdated: () => location.reload(),
  ...(find ? { find } : { room: TYPED_CODE, create: false }),
});

export function addressOf(room: string): string {
  return `?${new URLSearchParams({ room })}`;
}

export function send(event: Action): void {
  player.sendEvent(event);
}

export function nameOf(seat: number, view: View): string {
  return seat === view.seat && seat !== -1 ? "You" : (view.players[seat]?.name ?? "Nobody");
}

export function chipsText(chips: number): string {
  return chips === 1 ? "1 chip" : `${chips} chips`;
}
