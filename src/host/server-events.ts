import { decodePayload, encodePayload } from "../core/protocol/payload.ts";
import { SERVER_ID } from "../core/simulation/frame.ts";
import type { Roster } from "./roster.ts";

/** Puts an event from `"@server"` into the next tick, or throws why the game cannot take it. */
export function queueServerEvent({ authority, inbox, options }: Roster, event: unknown, mail?: number): void {
  const json = encodePayload(event);
  const data = authority.game.validateInput("event", SERVER_ID, decodePayload(json, options.limits));
  inbox.add({ entry: { kind: "event", id: SERVER_ID, data }, mail });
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
