import { fileURLToPath } from "node:url";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { openBuilt } from "../doctor/open-built.ts";
import { buildBundle } from "./build-bundle.ts";

/** Builds a room or a world from its source and evaluates it in a realm, as the server does. */
export async function loadGame<State = unknown, Cmd = unknown>(
  entry: string | URL,
): Promise<LoadedGame<State, Cmd>> {
  const path = typeof entry === "string" && !entry.startsWith("file:") ? entry : fileURLToPath(entry);
  return openBuilt(await buildBundle(path));
}
