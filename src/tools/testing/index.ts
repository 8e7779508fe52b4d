import type { ActionOf, CmdOf, StateOf, ViewOf } from "../../client/game-types.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { loadGame as loadUntyped } from "../bundle/load-game.ts";

export type { NetworkConditions } from "../../adapters/simulated/route.ts";
export type { Client } from "../../client/client.ts";
export { createCtx, inputs, type TestCtx } from "./builders.ts";
export type { JoinOptions, Match, MatchOptions, TickFault } from "./match.ts";
export { createMatch } from "./virtual-match.ts";
export type { LoadedGame };

/**
 * Builds a room or a world from its source and evaluates it in a realm, as the server does.
 * A relative path starts from the working folder. `loadGame<typeof room>(…)` types the match.
 * @example const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));
 */
export function loadGame<Game = unknown, Cmd = CmdOf<Game>>(
  entry: string | URL,
): Promise<LoadedGame<StateOf<Game>, Cmd, ViewOf<Game>, ActionOf<Game>>> {
  return loadUntyped(entry) as Promise<LoadedGame<StateOf<Game>, Cmd, ViewOf<Game>, ActionOf<Game>>>;
}
