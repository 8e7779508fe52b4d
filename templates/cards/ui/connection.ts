import { createRoomHandle, type RoomHandle } from "tickwork/react";
import type { Move } from "../rules/moves.ts";
import type { View } from "../rules/state.ts";
import { keyOf, NAME } from "./account.ts";

// The menu is a plain form, so the address says what it asked for.
const asked = new URLSearchParams(location.search);
const kind = (["quick", "private"] as const).find((known) => known === asked.get("find"));
export const TYPED_CODE = asked.get("room") ?? "";
export const WANTS_TABLE = Boolean(NAME && (kind || TYPED_CODE));

/** A handle is one player, and connects once it is used. It is typed by the view, since no client ever has the state. */
export const player = createRoomHandle<View>(undefined, {
  token: () => `${keyOf(NAME ?? "")} ${NAME}`,
  onOutdated: () => location.reload(),
  ...(kind ? { find: { kind } } : { room: TYPED_CODE, create: false }),
});

export function newBot(name: string, room: string): RoomHandle<View> {
  const token = `${keyOf(`${NAME}'s ${name}`)} ${name} (bot)`;
  return createRoomHandle<View>(undefined, { token, room, create: false });
}

export function addressOf(room: string): string {
  return `?${new URLSearchParams({ room })}`;
}

export function send(event: Move | { type: "ready" }): void {
  player.sendEvent(event);
}

export function nameOf(seat: number, view: View): string {
  return seat === view.seat && seat !== -1 ? "You" : (view.players[seat]?.name ?? "Nobody");
}

export function chipsText(chips: number): string {
  return chips === 1 ? "1 chip" : `${chips} chips`;
}
