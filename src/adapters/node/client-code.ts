import { isPublic, readStoredBundle } from "../../runtime/rooms/stored-bundle.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { clientModule, moduleNames } from "./loader/client-modules.ts";

/** The bundle with this hash, or its Rapier, as a module, if clients run it. Otherwise a game's code stays on the server. */
export async function moduleFor(runtime: Runtime, hash: string): Promise<string | undefined> {
  const current = [...runtime.games.values()].find(
    ({ bundle, loaded }) => isPublic(loaded.game.settings) && moduleNames(bundle).includes(hash),
  );
  // A room that is finishing on old code, here or on another node, has its bundle in the store.
  const found = current
    ? { bundle: current.bundle, isPublic: true }
    : await readStoredBundle(runtime.services.store, hash);
  return found?.isPublic ? clientModule(found.bundle, hash) : undefined;
}
