import { TickworkError } from "../../core/errors.ts";
import type { Game, GameSettings, StateLimits } from "../../core/simulation/game.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Ports } from "../ports.ts";
import type { Services } from "../rooms/services.ts";
import type { Store } from "../store.ts";

/** One version of a game, in the realm that its rooms share. */
export interface Code {
  readonly loaded: LoadedGame;
  readonly game: Game;
}

interface StoredBundle {
  readonly bundle: GameBundle;
  /** Whether clients run it, and so may fetch it. */
  readonly isPublic: boolean;
  /** So that a replay can be inspected without running it. */
  readonly settings: GameSettings;
}

export async function readStoredBundle(store: Store, hash: string): Promise<StoredBundle | undefined> {
  const json = await store.loadBundle(hash);
  return json === undefined ? undefined : JSON.parse(json);
}

export async function loadStoredCode(
  { store, loadBundle }: Pick<Ports, "store" | "loadBundle">,
  hash: string,
  limits: StateLimits,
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

export function isPublic({ game: { settings } }: Code): boolean {
  return settings.sync === "rollback" || settings.predict;
}

/** A game's current code, and any older code that its rooms' journals call for. */
export class BundleCache {
  #current: Code;
  readonly #services: Services;
  /** Only the latest older version is kept for sharing: a deploy's rooms all ask for the same. */
  #older: { readonly hash: string; readonly code: Promise<Code> } | undefined;

  constructor(loaded: LoadedGame, services: Services) {
    this.#services = services;
    this.#current = this.open(loaded);
    this.adopt(this.#current);
  }

  get current(): Code {
    return this.#current;
  }

  open(loaded: LoadedGame): Code {
    return { loaded, game: loaded.open({ limits: this.#services.limits }) };
  }

  adopt(code: Code): void {
    this.#current = code;
    const { bundle } = code.loaded;
    // A journal outlives this machine's folders.
    const entry = bundle.entry.replace(/^.*[\\/]/, "");
    const stored: StoredBundle = {
      bundle: { ...bundle, entry, files: [] },
      isPublic: isPublic(code),
      settings: code.game.settings,
    };
    this.#services.node.saveBundle(bundle.hash, JSON.stringify(stored));
  }

  async find(hash: string): Promise<Code> {
    if (hash === this.#current.loaded.bundle.hash) return this.#current;
    if (this.#older?.hash !== hash)
      this.#older = { hash, code: loadStoredCode(this.#services, hash, this.#services.limits) };
    return this.#older.code.catch((error) => {
      this.#older = undefined;
      throw error;
    });
  }
}
