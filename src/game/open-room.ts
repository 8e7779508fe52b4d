// All that a room needs to be opened, so that a page with no server can leave out worlds, and views.
import type { Game, GameOverrides } from "../core/simulation/game.ts";
import { badGame } from "../core/simulation/settings.ts";
import { openRealm, type RealmOptions } from "./realm/open-realm.ts";
import type { Program, Realm } from "./realm/realm.ts";
import * as lifecycle from "./room/lifecycle.ts";
import { createRoomGame } from "./room/room-game.ts";
import type { ViewFeed } from "./room/view-feed.ts";

/** A fresh realm that supplies `tickwork/lifecycle`, and any other `modules`. */
export function openRoomRealm(
  program: Program,
  modules?: Record<string, object>,
  options?: RealmOptions,
): Realm {
  // A plain copy, as the members of a namespace are slower to read.
  return openRealm(program, { "tickwork/lifecycle": { ...lifecycle }, ...modules }, options);
}

/** The room that a realm exports. */
export function roomIn(realm: Realm, overrides?: GameOverrides, Views?: typeof ViewFeed): Game {
  const definition = realm.exports.default;
  if (definition === undefined) {
    throw badGame(
      "The game's entry module has no default export. End it with `export default { tick }` for a room, or `export default defineWorld({ … })` for a world.",
    );
  }
  return createRoomGame(definition, realm, overrides, Views);
}
