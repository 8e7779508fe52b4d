/*
 * What the store knows of where an account plays, so that a join on any node can wait for the account's earlier
 * leaves. Each account has a board, with a slip for each of its seats and each of its recent leaves.
 */
import type { Limits } from "../../protocol/limits.ts";
import type { Pin, RoomName } from "../store/store.ts";
import type { GameOptions } from "./game-options.ts";

/** For slips that are taken down when they are done with. Each claim of a room renews its seats. */
export const LASTING_MS = 90 * 24 * 60 * 60 * 1000;

/** The game has the account as a player, or is about to. The slip's id is the room's. */
export interface Seat extends RoomName {
  readonly state: "seated";
}

/** The slip's id is the room's, a hyphen and the leave's tick, which is how the ids of that tick's reports start. */
export interface Leave extends RoomName {
  readonly state: "saving" | "saved";
}

/** Only a game with accounts and reports can save what a later join loads. */
export function savesAccounts({ hooks }: GameOptions): boolean {
  return Boolean(hooks?.authenticate && hooks.onReport);
}

export function boardOf(account: string): string {
  return `seats/${account}`;
}

export function pinSeat(account: string, id: string, slip: Seat | Leave, forMs = LASTING_MS): Pin {
  return { board: boardOf(account), id, json: JSON.stringify(slip), forMs };
}

/** It outlasts any `authenticate` that began before the save, so that such a join knows to load again. */
export function pinSaved(account: string, id: string, { game, key }: RoomName, limits: Limits): Pin {
  return pinSeat(account, id, { state: "saved", game, key }, 2 * limits.handshakeMs);
}
