/*
 * What the store knows of where an account plays, so that a join on any node can wait for the account's earlier
 * leaves. Each account has a namespace, with an entry for each of its seats and each of its recent leaves.
 */

import type { Limits } from "../../core/protocol/limits.ts";
import type { GamePolicy } from "../runner/room-runner.ts";
import type { EntryWrite, RoomName, RoomWrite, Store, StoredReport } from "../store.ts";

const SEATS = "seats/";
/** For entries that are taken down when they are done with. Each claim of a room renews its seats. */
export const LASTING_MS = 90 * 24 * 60 * 60 * 1000;

/** The game has the account as a player, or is about to. The entry's id is the room's. */
export interface Seat extends RoomName {
  readonly state: "seated";
}

/** The entry's id is the room's, a hyphen and the leave's tick, which is how the ids of that tick's reports start. */
export interface Leave extends RoomName {
  readonly state: "saving" | "saved";
}

/** Only a game with accounts and reports can save what a later join loads. One with a profile has that instead. */
export function savesAccounts({ hooks, profile }: GamePolicy): boolean {
  return profile === undefined && hooks.includes("authenticate") && hooks.includes("onReport");
}

export function namespaceOf(account: string): string {
  return SEATS + account;
}

export function seatEntry(account: string, id: string, entry: Seat | Leave, forMs = LASTING_MS): EntryWrite {
  return { namespace: namespaceOf(account), id, json: JSON.stringify(entry), forMs };
}

/** It outlasts any `authenticate` that began before the save, so that such a join knows to load again. */
export function savedEntry(account: string, id: string, { game, key }: RoomName, limits: Limits): EntryWrite {
  return seatEntry(account, id, { state: "saved", game, key }, 2 * limits.handshakeMs);
}

/**
 * Returns what to call with each of a write's reports once it is delivered. With a leave's last, the leave is marked
 * as saved. Failing that, the account's next join marks it.
 */
export function markingSaves(
  { entryWrites = [], reports = [] }: RoomWrite,
  store: Store,
  limits: Limits,
): (report: StoredReport) => void {
  const undelivered = new Set(reports.map(({ id }) => id));
  return ({ id }) => {
    undelivered.delete(id);
    const leaveId = id.slice(0, id.lastIndexOf("-"));
    const leaves = entryWrites.filter((entry) => entry.id === leaveId && entry.namespace.startsWith(SEATS));
    if (leaves.length === 0 || [...undelivered].some((other) => other.startsWith(`${leaveId}-`))) return;
    const saved = leaves.map(({ namespace, json = "" }) =>
      savedEntry(namespace.slice(SEATS.length), leaveId, JSON.parse(json), limits),
    );
    store.compareAndSet([saved]).catch(() => {});
  };
}
