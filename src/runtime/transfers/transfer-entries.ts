/*
 * A transfer is two commits. That of the leave holds an arrival, which waits among the reports until the other room has
 * it, and a forward for the page. That of the join holds a receipt, so that an arrival which comes twice counts once.
 */
import type { Hello } from "../../core/protocol/client-message.ts";
import type { Control } from "../../core/protocol/server-packet.ts";
import type { Account } from "../../host/peer.ts";
import { LASTING_MS } from "../rooms/seat-entries.ts";
import type { EntryWrite, RoomName } from "../store.ts";

/** How long a page that was away is still sent on, and how long a receipt outlasts its arrival. */
const LINGER_MS = 60 * 60 * 1000;

/** A player on the way to another room. The keys are a stored format. */
export interface Arrival {
  /** The transfer's. */
  readonly id: string;
  readonly to: RoomName;
  readonly player: string;
  readonly account: Account;
  readonly transfer?: unknown;
  /** Whether the other room has agreed. It has not been asked if this one ended first. */
  readonly isReserved?: boolean;
}

export type ReturningHello = Pick<Hello, "instance" | "roomId" | "parting">;

interface Forward {
  /** The page that it is for. */
  readonly instance: string;
  /** What that page may give as its `roomId`, with `null` for none. With any other it has been here since, or is on a later move. */
  readonly roomIds: readonly (string | null)[];
  readonly redirect: Control["redirect"];
}

/** With no `forward`, the player is back. Only the room's owner writes it, so it needs no version. */
export function forwardEntry({ game, key }: RoomName, player: string, forward?: Forward): EntryWrite {
  const json = JSON.stringify([0, forward]);
  return { namespace: `forwards/${game}/${key}`, id: player, json, forMs: forward ? LINGER_MS : 0 };
}

/** An ended room's forward has a copy under this id, since the player may be in a later room with the same key. */
export function lastForwardId(roomId: string, player: string): string {
  return `${roomId} ${player}`;
}

/** Where the page that says this hello has been sent, if anywhere. */
export function forwardIn(json: string | undefined, hello: ReturningHello): Control["redirect"] {
  const [, forward] = JSON.parse(json ?? "[]") as [number?, Forward?];
  const isFor =
    forward?.instance === hello.instance && forward.roomIds.includes(hello.roomId ?? null) && !hello.parting;
  return isFor ? forward.redirect : undefined;
}

export function receiptEntry(id: string, isFinished = false): EntryWrite {
  return { namespace: "receipts", id, json: "[0]", forMs: isFinished ? LINGER_MS : LASTING_MS };
}
