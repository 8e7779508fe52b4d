import { TickworkError } from "../../core/errors.ts";
import { asPayload } from "../../core/protocol/payload.ts";
import { SERVER_ID } from "../../core/simulation/frame.ts";
import type { Game } from "../../core/simulation/game.ts";
import type { RoomName } from "../store.ts";
import { labelOf, noSuchRoom } from "./room-key.ts";
import type { Services } from "./services.ts";

const MOST_MAIL = 1024;

/** Leaves an event from `"@server"` in the store, for whichever node has the room or takes it up. */
export async function postMail(
  name: RoomName,
  data: unknown,
  game: Game,
  { node, limits }: Services,
): Promise<void> {
  const event = game.validateInput("event", SERVER_ID, asPayload(data, "event", limits));
  const outcome = await node.store.post(name, JSON.stringify(event), MOST_MAIL);
  if (outcome === "no-such-room") throw noSuchRoom(name);
  if (outcome === "full")
    throw new TickworkError("queue-full", `${MOST_MAIL} events are already waiting for ${labelOf(name)}.`);
  void node.sync(true);
}
