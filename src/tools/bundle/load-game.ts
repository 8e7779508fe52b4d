import { fileURLToPath } from "node:url";
import { openBundle } from "../../adapters/node/loader/open-bundle.ts";
import { messageOf, TickworkError } from "../../core/errors.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { buildBundle } from "./build-bundle.ts";

/** Builds a room or a world from its source and evaluates it in a realm, as the server does. */
export async function loadGame<State = unknown, Cmd = unknown>(
  entry: string | URL,
): Promise<LoadedGame<State, Cmd>> {
  const path = typeof entry === "string" && !entry.startsWith("file:") ? entry : fileURLToPath(entry);
  return openBuilt(await buildBundle(path));
}

/** Opens a bundle that has just been built from source. If its modules never end loading, the error has the loop's place. */
export async function openBuilt<State, Cmd>(bundle: GameBundle): Promise<LoadedGame<State, Cmd>> {
  try {
    return await openBundle<State, Cmd>(bundle);
  } catch (thrown) {
    const place =
      /was still loading/.test(messageOf(thrown)) &&
      (await import("../doctor/load-hang.ts")).placeOfLoadHang(bundle);
    throw place ? new TickworkError("load-failed", `${messageOf(thrown)}\n    at ${place}`) : thrown;
  }
}
