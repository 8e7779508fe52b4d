import type { GameSettings } from "../../core/simulation/game.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Store } from "../store.ts";

/** A game's code as the store keeps it. */
export interface StoredBundle {
  readonly bundle: GameBundle;
  /** Whether clients run it, and so may fetch it. */
  readonly isPublic: boolean;
  /** So that a replay can be inspected without running it. */
  readonly settings: GameSettings;
}

export function storedBundleOf({ bundle, game: { settings } }: LoadedGame): StoredBundle {
  // A journal outlives this machine's folders.
  const entry = bundle.entry.replace(/^.*[\\/]/, "");
  return { bundle: { ...bundle, entry, files: [] }, isPublic: isPublic(settings), settings };
}

export async function readStoredBundle(
  store: Pick<Store, "loadBundle">,
  hash: string,
): Promise<StoredBundle | undefined> {
  const json = await store.loadBundle(hash);
  return json === undefined ? undefined : JSON.parse(json);
}

export function isPublic({ sync, predict }: GameSettings): boolean {
  return sync === "rollback" || predict;
}
