import type { SeededSimulation } from "../check-seed.ts";
import * as deploys from "./checkers/deploys.ts";
import * as events from "./checkers/events.ts";
import * as lobbies from "./checkers/lobbies.ts";
import * as outside from "./checkers/outside.ts";
import * as ownership from "./checkers/ownership.ts";
import * as presence from "./checkers/presence.ts";
import * as recovery from "./checkers/recovery.ts";
import * as reports from "./checkers/reports.ts";
import * as secrets from "./checkers/secrets.ts";
import * as timers from "./checkers/timers.ts";
import type { Sabotage } from "./faulty-store.ts";
import { loadSampleGames } from "./games.ts";
import { playScenario, settingsOf } from "./scenario.ts";
import type { Trace } from "./trace.ts";

/** One to three whole nodes, with their store and hooks, under crashes and deploys. `source` is the simulator's folder. */
export async function loadServerSimulation(
  source: URL,
  sabotage?: Sabotage,
): Promise<SeededSimulation<Trace>> {
  const games = await loadSampleGames(new URL("server/fixtures/", source));
  return {
    name: "server",
    checkers: {
      ...events,
      ...reports,
      ...ownership,
      ...deploys,
      ...secrets,
      ...presence,
      ...recovery,
      ...outside,
      ...timers,
      ...lobbies,
    },
    play: (seed) => playScenario(seed, games, sabotage),
    describe(seed) {
      const { kind, mode, nodes } = settingsOf(seed);
      return `${kind}, ${mode}, ${nodes} ${nodes === 1 ? "node" : "nodes"}`;
    },
  };
}
