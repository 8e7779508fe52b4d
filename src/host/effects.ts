import { messageOf, TickworkError } from "../core/errors.ts";
import { asPayload } from "../core/protocol/payload.ts";
import { effectsIn } from "../core/simulation/effect.ts";
import type { RequestEffect } from "../core/simulation/request.ts";
import type { TickResult } from "./authority.ts";
import type { Host } from "./host.ts";
import type { Waiting } from "./inbox.ts";
import type { JournalWriter } from "./journal-writer.ts";
import type { Request } from "./pending-requests.ts";
import type { Roster } from "./roster.ts";

/** Does what a tick that is in the log has asked of the server. `taken` is what that tick took from the inbox. */
export function applyEffects(
  host: Host,
  journal: JournalWriter,
  { frame: { tick }, emitted }: TickResult,
  taken: readonly Waiting[],
  nowMs: number,
): void {
  const { roster } = host;
  const { observer } = roster.options;
  for (const [index, effect] of effectsIn(emitted).entries()) {
    if (effect.kind === "report") journal.addOutput({ ...effect, serial: `${tick}-${index}` });
    else if (effect.kind === "kick") roster.kick(effect.peer, effect, nowMs);
    else if (effect.kind === "lock") roster.lock.lock(placeHolders(roster, nowMs), effect.except);
    else if (effect.kind === "unlock") roster.lock.unlock();
    else if (effect.kind === "request") {
      roster.requests.add(requestOf(effect, roster));
      observer.requested?.();
    } else if (effect.kind === "profile") {
      const id = playerOf(effect.peer, roster, taken);
      if (id !== undefined) observer.savedProfile?.(id, effect.json);
      else observer.fault({ tick, thrown: notHere(effect.peer) });
    } else if (effect.kind === "end" && host.phase !== "ended") {
      roster.announcement = effect.announce;
      host.end(effect.data);
    }
  }
}

function placeHolders({ players, inbox, places }: Roster, nowMs: number): string[] {
  return [...players.keys(), ...inbox.keptLeaves.keys(), ...places.inForce(nowMs).map(([id]) => id)];
}

/** One that cannot be made has its `error` already. */
function requestOf({ id, name, data, peer }: RequestEffect, roster: Roster): Request {
  const { requests, options } = roster;
  const most = options.limits.requestsPerRoom;
  const player = peer === undefined ? undefined : playerOf(peer, roster, []);
  const failed = (error: string): Request => ({ id, name, error });
  if (requests.size >= most)
    return failed(`${most} requests of this room wait for replies (limits.requestsPerRoom).`);
  if (peer !== undefined && !roster.players.get(player as string)?.hasJoined)
    return failed("That player is not in this room.");
  if (player !== undefined && requests.transferOf(player))
    return failed("That player is being moved already.");
  try {
    return { id, name, player, data: asPayload(data, "data", options.limits) };
  } catch (thrown) {
    return failed(messageOf(thrown));
  }
}

/** Among those whom the game has as players, or saw leave in this tick. */
function playerOf(
  who: string | number,
  { inbox, authority }: Roster,
  taken: readonly Waiting[],
): string | undefined {
  const isIt = (peer?: { id: string; slot?: number }): boolean => peer?.id === who || peer?.slot === who;
  const kept = [...inbox.keptLeaves.keys()].map((id) => ({ id, slot: authority.simulation.slotOf(id) }));
  const leaver = taken.find(({ entry, peer }) => entry.kind === "leave" && isIt(peer))?.peer;
  return (inbox.present.find(isIt) ?? leaver ?? kept.find(isIt))?.id;
}

function notHere(who: string | number): TickworkError {
  return new TickworkError(
    "bad-profile",
    `saveProfile was given ${JSON.stringify(who)}, who is not in this room, so nothing was saved. Save a profile no later than in the tick of its player's leave.`,
  );
}
