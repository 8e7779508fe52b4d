import type { Game, GameOverrides } from "../core/simulation/game.ts";
import { REVISION_EXPORT } from "../core/simulation/revision.ts";
import * as tickwork from "./index.ts";
import { openRoomRealm, roomIn } from "./open-room.ts";
import type { RealmOptions } from "./realm/open-realm.ts";
import type { Program, Realm } from "./realm/realm.ts";
import { ViewFeed } from "./room/view-feed.ts";
import type { PhysicsEngine } from "./world/state/physics-port.ts";
import { createWorldGame, isWorldDefinition } from "./world/world-game.ts";

/** Evaluates a program in a fresh realm and checks its default export, a room or a world. */
export function openGame<State = unknown>(
  program: Program,
  overrides?: GameOverrides,
  engine?: PhysicsEngine,
): Game<State> {
  return gameIn<State>(openGameRealm(program, engine), overrides, engine);
}

/** A fresh realm that supplies the entries which game code may import. */
export function openGameRealm(program: Program, engine?: PhysicsEngine, options?: RealmOptions): Realm {
  // Plain copies, as the members of a namespace are slower to read.
  const modules: Record<string, object> = { tickwork: { ...tickwork } };
  if (engine) modules[`tickwork/${engine.type}`] = { ...engine.exports };
  return openRoomRealm(program, modules, options);
}

/** The game that a realm exports. */
export function gameIn<State = unknown>(
  realm: Realm,
  overrides: GameOverrides = {},
  engine?: PhysicsEngine,
): Game<State> {
  const definition = realm.exports.default;
  const revision = Number(realm.exports[REVISION_EXPORT] ?? 1);
  const game: Game = isWorldDefinition(definition)
    ? createWorldGame(definition, overrides, engine, revision, realm.packages)
    : roomIn(realm, overrides, ViewFeed);
  return game as Game<State>;
}
