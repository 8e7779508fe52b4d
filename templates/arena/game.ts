import { defineWorld } from "tickwork";
import { ArenaRunner } from "./code-gen/runner.ts";
import { SEATS } from "./rules/balance.ts";
import { Collected, Destroyed, Hit } from "./rules/signals.ts";
import { BotSystem } from "./systems/bots.ts";
import { BulletSystem } from "./systems/bullets.ts";
import { FlightSystem } from "./systems/flight.ts";
import { GunSystem } from "./systems/guns.ts";
import { PickupSystem } from "./systems/pickups.ts";
import { PlayerSystem } from "./systems/players.ts";
import { RoundSystem } from "./systems/rounds.ts";

export default defineWorld({
  // Or `sync: "state", predict: true`. Nothing else needs to change.
  sync: "rollback",
  runner: ArenaRunner,
  systems: [RoundSystem, PlayerSystem, BotSystem, FlightSystem, GunSystem, BulletSystem, PickupSystem],
  signals: [Hit, Destroyed, Collected],
  config: { maxPlayers: SEATS, maxEntities: 2048 },
});
