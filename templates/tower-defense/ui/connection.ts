import { seatOf } from "tickwork/lifecycle";
import { createRoomHandle, useRoom } from "tickwork/react";
import type room from "../room.ts";
import type { Order } from "../rules/orders.ts";

export const ROOM_NAME = new URLSearchParams(location.search).get("room") || "main";
/** A room that nobody else knows of. */
export const OWN_ROOM_URL = `?room=${Math.random().toString(36).slice(2, 8)}`;

/** This page's player. Every component that uses the handle shares its one connection. */
export const player = createRoomHandle<typeof room>(undefined, {
  room: ROOM_NAME,
  onOutdated: () => location.reload(),
});

/** A second handle is a second player. */
export const bot = createRoomHandle<typeof room>(undefined, { room: ROOM_NAME });

export function sendOrder(order: Order | { type: "ready" | "restart" }): void {
  player.sendEvent(order);
}

/** This player's seat, or -1 while watching. */
export function useSeat(): number {
  return useRoom(player, (state, client) => seatOf(state.shell, client.id)).state ?? -1;
}
