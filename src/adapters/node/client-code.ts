import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { SERVED_TIMELINES } from "../../client/timeline/served-name.ts";
import { isPublic, readStoredBundle } from "../../runtime/rooms/stored-bundle.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { clientModule, moduleNames } from "./loader/client-modules.ts";

/** Only a built package has it. */
const TIMELINES_FILE = new URL("../../client/timeline/served.js", import.meta.url);

/** The bundle with this hash, or its Rapier, as a module, if clients run it. Otherwise a game's code stays on the server. */
export async function moduleFor(runtime: Runtime, hash: string): Promise<string | undefined> {
  if (hash === SERVED_TIMELINES && existsSync(TIMELINES_FILE)) return readFile(TIMELINES_FILE, "utf8");
  const current = [...runtime.games.values()].find(
    ({ bundle, loaded }) => isPublic(loaded.game.settings) && moduleNames(bundle).includes(hash),
  );
  // A room that is finishing on old code, here or on another node, has its bundle in the store.
  const found = current
    ? { bundle: current.bundle, isPublic: true }
    : await readStoredBundle(runtime.services.store, hash);
  return found?.isPublic ? clientModule(found.bundle, hash) : undefined;
}
