import { overridesOf } from "../../../client/timeline/run-ahead.ts";
import type { Recording } from "../../../core/journal/recording.ts";
import type { Game } from "../../../core/simulation/game.ts";
import type { GameBundle } from "../../../game/bundle.ts";
import { openBundle } from "./open-bundle.ts";

/** The code of a recording, evaluated in this process. */
export interface RecordedGames {
  /** By hash. */
  readonly games: ReadonlyMap<string, Game>;
  /** What the code with this hash threw, with its places in the source. */
  describe(hash: string, thrown: unknown): string;
}

/**
 * Runs the code that a recording carries, so the caller must trust it. Where one of `own` has the same hash, that
 * runs in its place, whatever the file holds under that name.
 */
export async function openRecordedGames(
  { codes }: Pick<Recording, "codes">,
  own: readonly GameBundle[] = [],
): Promise<RecordedGames> {
  const games = new Map<string, Game>();
  const describers = new Map<string, (thrown: unknown) => string>();
  for (const [hash, code] of codes) {
    // Packages are looked for beside the entry, so a file must not be able to choose its folder.
    const entry = code.bundle.entry.replace(/^.*[\\/]/s, "");
    const loaded = await openBundle(
      own.find((bundle) => bundle.hash === hash) ?? { ...code.bundle, entry, files: [] },
    );
    games.set(hash, loaded.open(overridesOf(code)));
    describers.set(hash, loaded.describe);
  }
  return { games, describe: (hash, thrown) => describers.get(hash)?.(thrown) ?? "" };
}
