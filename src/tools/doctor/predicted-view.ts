import type { Game, Seed } from "../../core/simulation/game.ts";
import { RoomReplica } from "../../game/room/room-replica.ts";
import { compareInits, keysLacking } from "../../host/init-changes.ts";
import type { Problem } from "./verdict.ts";

/** A client that predicts runs `tick` on its view and says nothing if that throws, so a misshapen view only feels slow. */
export function checkPredictedView(
  game: Game,
  seed: Seed,
  state: unknown,
  snapshot: Uint8Array,
): Problem | undefined {
  const view = new RoomReplica();
  view.apply(snapshot);
  // Only what `init` gives counts as shape: a key that play adds may be a player's id.
  const { members } = compareInits(game, game, seed, (work) => work());
  const changedByPlay = keysLacking(state, members);
  const lacking = keysLacking(view.state, members).filter((member) => !changedByPlay.includes(member));
  if (lacking.length === 0) return undefined;
  const keys = lacking.map(([key]) => `\`${key}\``).join(", ");
  return {
    message: `With \`predict\`, clients run \`tick\` on their view, but \`view\` leaves out or changes the type of ${keys}. Return a complete state, with the secret parts empty.`,
  };
}
