import { TickworkError } from "../core/errors.ts";
import { decodePayload, encodePayload } from "../core/protocol/payload.ts";
import { SERVER_ID } from "../core/simulation/frame.ts";
import type { Roster } from "./roster.ts";

const MAX_WAITING_BYTES = 4 * 1024 * 1024;
/** What an event takes beside its JSON, so that small ones count too. */
const ENTRY_BYTES = 64;

/** Puts an event from `"@server"` into the next tick, or throws why the game cannot take it. */
export function queueServerEvent({ authority, inbox, options }: Roster, event: unknown, mail?: number): void {
  const json = encodePayload(event);
  const data = authority.game.validateInput("event", SERVER_ID, decodePayload(json, options.limits));
  // The mailbox has a bound of its own.
  const bytes = mail === undefined ? json.length + ENTRY_BYTES : 0;
  if (bytes > 0 && inbox.serverBytes >= MAX_WAITING_BYTES) {
    // Not thrown: from an author's timer that would end the process, for one room that stands still.
    const message = "An event from the server was dropped, as 4 MiB of them wait for a tick. Emit fewer.";
    options.observer.fault({ tick: authority.nextTick, thrown: new TickworkError("queue-full", message) });
    return;
  }
  inbox.serverBytes += bytes;
  inbox.bytesUntilCheckpoint -= json.length;
  inbox.add({ entry: { kind: "event", id: SERVER_ID, data }, mail, bytes });
}

/** Mail that the game cannot take keeps its place, so that it is taken out of the mailbox all the same. */
export function queueMail(roster: Roster, mail: number, event: unknown): void {
  const { authority, inbox, options } = roster;
  if (mail <= inbox.mailQueued) return;
  inbox.mailQueued = mail;
  try {
    queueServerEvent(roster, event, mail);
  } catch (thrown) {
    options.observer.fault({ tick: authority.nextTick, thrown, sender: SERVER_ID });
    inbox.add({ entry: { kind: "event", id: SERVER_ID, data: null }, mail, isRefused: true });
  }
}
