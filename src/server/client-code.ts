import { clientModule, moduleNames } from "../bundle/client-modules.ts";
import type { Engine } from "./engine.ts";
import { isPublic, readStoredBundle } from "./rooms/code-shelf.ts";

/** The bundle with this hash, or its Rapier, as a module, if clients run it. Otherwise a game's code stays on the server. */
export async function moduleFor(engine: Engine, hash: string): Promise<string | undefined> {
  const current = [...engine.games.values()].find(
    ({ bundle, code }) => isPublic(code) && moduleNames(bundle).includes(hash),
  );
  // A room that is finishing on old code, here or on another node, has its bundle in the store.
  const found = current
    ? { bundle: current.bundle, isPublic: true }
    : await readStoredBundle(engine.services.store, hash);
  return found?.isPublic ? clientModule(found.bundle, hash) : undefined;
}
