import { TickworkError } from "../../core/errors.ts";
import { asPayload } from "../../core/protocol/payload.ts";
import { SERVER_ID } from "../../core/simulation/frame.ts";
import type { Game } from "../../core/simulation/game.ts";
import { COMMIT_MS, LEASE_MS } from "../cluster/node.ts";
import type { RoomName } from "../store.ts";
import { sleep } from "../timers.ts";
import { labelOf, noSuchRoom } from "./room-key.ts";
import type { Services } from "./services.ts";

const MOST_MAIL = 1024;

/** Leaves an event from `"@server"` in the store, for whichever node has the room or takes it up. */
export async function postMail(name: RoomName, data: unknown, game: Game, services: Services): Promise<void> {
  const { node, limits } = services;
  const event = game.validateInput("event", SERVER_ID, asPayload(data, "event", limits));
  const outcome = await node.store.post(name, JSON.stringify(event), MOST_MAIL);
  if (outcome === "no-such-room") throw noSuchRoom(name);
  if (outcome === "full")
    throw new TickworkError("queue-full", `${MOST_MAIL} events are already waiting for ${labelOf(name)}.`);
  void node.sync(true);
  if (outcome !== "posted") await untilMade(name, outcome.unwritten, services);
}

/** Mail is only as durable as its room. */
async function untilMade(name: RoomName, id: string, { store, clock }: Services): Promise<void> {
  for (const untilMs = clock.now() + 2 * LEASE_MS; clock.now() < untilMs; await sleep(clock, COMMIT_MS)) {
    const log = await store.readLog(id, 1);
    if (!log) throw noSuchRoom(name);
    if (log.length > 0) return;
  }
  const message = `The node that was making ${labelOf(name)} has not saved it. The event arrives only if the room is made after all.`;
  throw new TickworkError("unavailable", message);
}
