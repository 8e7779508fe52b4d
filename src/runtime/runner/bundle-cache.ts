import { TickworkError } from "../../core/errors.ts";
import type { Game, StateLimits } from "../../core/simulation/game.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Ports } from "../ports.ts";
import { readStoredBundle } from "../rooms/stored-bundle.ts";
import type { Store } from "../store.ts";
import type { RunnerServices } from "./runner-services.ts";

/** One version of a game, in the realm that its rooms share. */
export interface Code {
  readonly loaded: LoadedGame;
  readonly game: Game;
}

export async function loadStoredCode(
  store: Pick<Store, "loadBundle">,
  hash: string,
  { loadBundle, limits }: Pick<Ports, "loadBundle"> & { readonly limits: StateLimits },
): Promise<Code> {
  const stored = await readStoredBundle(store, hash);
  if (!stored) {
    throw new TickworkError(
      "damaged",
      `The store has lost the code (${hash}) that saved this room. Restore it from a backup.`,
    );
  }
  const loaded = await loadBundle(stored.bundle);
  return { loaded, game: loaded.open({ limits }) };
}

/** A game's current code, and any older code that its rooms' journals call for. */
export class BundleCache {
  current: Code;
  readonly #services: RunnerServices;
  /** Only the latest older version is kept for sharing: a deploy's rooms all ask for the same. */
  #older: { readonly hash: string; readonly code: Promise<Code> } | undefined;

  constructor(loaded: LoadedGame, services: RunnerServices) {
    this.#services = services;
    this.current = this.open(loaded);
  }

  open(loaded: LoadedGame): Code {
    return { loaded, game: loaded.open({ limits: this.#services.limits }) };
  }

  async find(hash: string): Promise<Code> {
    if (hash === this.current.loaded.bundle.hash) return this.current;
    if (this.#older?.hash !== hash)
      this.#older = { hash, code: loadStoredCode(this.#services.owner, hash, this.#services) };
    return this.#older.code.catch((error) => {
      this.#older = undefined;
      throw error;
    });
  }
}
