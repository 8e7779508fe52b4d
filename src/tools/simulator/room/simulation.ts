import type { SeededSimulation } from "../check-seed.ts";
import * as blame from "./checkers/blame.ts";
import * as events from "./checkers/events.ts";
import * as presence from "./checkers/presence.ts";
import * as state from "./checkers/state.ts";
import { loadSampleGames } from "./games.ts";
import { playScenario, settingsOf } from "./scenario.ts";
import type { Trace } from "./trace.ts";

/** One room in the test kit, under bad links and bad input. `source` is the simulator's folder. */
export async function loadRoomSimulation(source: URL): Promise<SeededSimulation<Trace>> {
  const games = await loadSampleGames(new URL("room/fixtures/", source));
  return {
    name: "room",
    checkers: { ...state, ...presence, ...events, ...blame },
    play: (seed) => playScenario(seed, games),
    describe(seed) {
      const { game, mode } = settingsOf(seed, games);
      return `${game.kind}${game.versions[0].game.settings.maxRewindMs ? " with a history" : ""}${game.hashFor ? " with interest" : ""}, ${mode}`;
    },
  };
}
