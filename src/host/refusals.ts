import { Refusal } from "../core/protocol/refusal.ts";

export const roomEnded = (result?: unknown): Refusal =>
  Object.assign(new Refusal("ended", "This room has ended."), { result });

export const roomStopped = (): Refusal =>
  new Refusal(
    "room-stopped",
    "The game's code failed, and this room waits for a fix. The server's log says why.",
  );

export const roomFull = (places: number, who: "players" | "spectators"): Refusal =>
  new Refusal("room-full", `This room is full: its limit on ${who} is ${places}. Try another room.`);

export const joinFailed = (): Refusal =>
  new Refusal("join-failed", "The game threw an error when this player joined. The server's log says why.");

/** The client's next try finds the room wherever it then is. */
export function beingSaved(): Refusal {
  return new Refusal("unavailable", "This room was just being saved.", 0);
}

export function needsStateSync(): Refusal {
  return new Refusal(
    "needs-state-sync",
    'This game uses rollback, so each client must run its code. To play it over JSON, give it `sync: "state"`.',
  );
}

export function eventsTooFast(): Refusal {
  return new Refusal("rate-limit", "This client sent events faster than the game takes them.");
}
