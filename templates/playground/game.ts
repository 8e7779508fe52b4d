import { defineWorld } from "tickwork";
import { PhysicsStep } from "tickwork/physics3d";
import { PlaygroundRunner } from "./code-gen/runner.ts";
import { MAX_PLAYERS, TICK_RATE } from "./rules/balance.ts";
import { PHYSICS } from "./rules/physics.ts";
import { CrateSystem } from "./systems/crates.ts";
import { IslandSystem } from "./systems/island.ts";
import { PlayerSystem } from "./systems/players.ts";
import { ToySystem } from "./systems/toys.ts";
import { WalkingSystem } from "./systems/walking.ts";

export default defineWorld({
  // Or `sync: "state", predict: true`. Nothing else needs to change.
  sync: "rollback",
  runner: PlaygroundRunner,
  systems: [IslandSystem, PlayerSystem, WalkingSystem, PhysicsStep, ToySystem, CrateSystem],
  config: { maxPlayers: MAX_PLAYERS, maxEntities: 256, tickRate: TICK_RATE },
  physics: PHYSICS,
});
