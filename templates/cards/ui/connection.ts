import { createRoomHandle, type RoomHandle } from "tickwork/react";
import type { Move } from "../rules/moves.ts";
import type { View } from "../rules/state.ts";

export const ROOM_NAME = new URLSearchParams(location.search).get("room") || "main";

/** Each handle is one player. It is typed by the view, since no client ever has the state. */
export function newPlayer(): RoomHandle<View> {
  return createRoomHandle<View>(undefined, { room: ROOM_NAME });
}

export const player = newPlayer();

export function send(event: Move | { type: "ready" }): void {
  player.sendEvent(event);
}

const NAMES = ["Fox", "Owl", "Hare", "Bear"];

export function nameOf(seat: number, view: View): string {
  return seat === view.seat ? "You" : NAMES[seat];
}
