import { defineWorld } from "tickwork";
import { PhysicsStep } from "tickwork/physics2d";
import { FootballRunner } from "./code-gen/runner.ts";
import { SEATS, TICK_RATE } from "./rules/balance.ts";
import { Dropped, Kicked, Scored } from "./rules/signals.ts";
import { BotSystem } from "./systems/bots.ts";
import { DeadBallSystem } from "./systems/dead-ball.ts";
import { PlayerSystem } from "./systems/players.ts";
import { RefereeSystem } from "./systems/referee.ts";
import { RunningSystem } from "./systems/running.ts";
import { StadiumSystem } from "./systems/stadium.ts";

export default defineWorld({
  // Or `sync: "state", predict: true`. Nothing else needs to change.
  sync: "rollback",
  runner: FootballRunner,
  systems: [
    StadiumSystem,
    PlayerSystem,
    BotSystem,
    RunningSystem,
    PhysicsStep,
    RefereeSystem,
    DeadBallSystem,
  ],
  signals: [Kicked, Scored, Dropped],
  config: { maxPlayers: SEATS, maxEntities: 64, tickRate: TICK_RATE },
  // The pitch is seen from above.
  physics: { gravity: { x: 0, y: 0 }, layers: ["ball"] },
});
