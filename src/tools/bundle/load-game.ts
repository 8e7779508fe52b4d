import { fileURLToPath } from "node:url";
import { openBundle } from "../../adapters/node/loader/open-bundle.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { buildBundle } from "./build-bundle.ts";

/** Builds a room or a world from its source and evaluates it in a realm, as the server does. */
export async function loadGame<State = unknown, Cmd = unknown>(
  entry: string | URL,
): Promise<LoadedGame<State, Cmd>> {
  const path = typeof entry === "string" && !entry.startsWith("file:") ? entry : fileURLToPath(entry);
  return openBundle(await buildBundle(path));
}
