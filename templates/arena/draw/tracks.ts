import type { Client, Interpolator, Track } from "tickwork/client";
import type { ArenaCore } from "../code-gen/runner.ts";
import { SEATS } from "../rules/balance.ts";

export type ArenaClient = Client<ArenaCore>;

export interface Tracks {
  readonly ships: Track<number, "x" | "y" | "aim" | "seat" | "health" | "speed" | "spawnTick" | "dashTick">;
  readonly bullets: Track<number, "x" | "y" | "heading" | "seat" | "weapon" | "endTick">;
  readonly pickups: Track<number, "x" | "y" | "kind">;
}

export type DrawnShip = Tracks["ships"]["entities"][number];

const position = {
  x: (entity: number, { Body }: ArenaCore) => Body.unsafe.x[entity],
  y: (entity: number, { Body }: ArenaCore) => Body.unsafe.y[entity],
};

/** Says what to interpolate. The same tracks serve every kind of sync. */
export function trackArena(view: Interpolator<ArenaCore>, client: ArenaClient): Tracks {
  return {
    ships: view.track({
      entities: (core) => core.Ships,
      // Each life is a new key, so that a respawn does not slide across the arena.
      key: (ship, { Ship }) => Ship.unsafe.lives[ship] * SEATS + Ship.unsafe.seat[ship],
      values: position,
      angles: { aim: (ship, { Ship }) => Ship.unsafe.aim[ship] },
      discrete: {
        seat: (ship, { Ship }) => Ship.unsafe.seat[ship],
        health: (ship, { Ship }) => Ship.unsafe.health[ship],
        spawnTick: (ship, { Ship }) => Ship.unsafe.spawnTick[ship],
        dashTick: (ship, { Ship }) => Ship.unsafe.dashTick[ship],
        speed: (ship, { Body }) => Math.hypot(Body.unsafe.vx[ship], Body.unsafe.vy[ship]),
      },
      remote: (ship, { Ship }) => Ship.unsafe.seat[ship] !== client.slot,
      teleportDistance: Infinity,
    }),
    bullets: view.track({
      entities: (core) => core.Bullets,
      key: (bullet, core) => core.entities.ref(bullet),
      values: position,
      discrete: {
        heading: (bullet, { Body }) => Math.atan2(Body.unsafe.vy[bullet], Body.unsafe.vx[bullet]),
        seat: (bullet, { Bullet }) => Bullet.unsafe.seat[bullet],
        weapon: (bullet, { Bullet }) => Bullet.unsafe.weapon[bullet],
        endTick: (bullet, { Bullet }) => Bullet.unsafe.endTick[bullet],
      },
      remote: (bullet, { Bullet }) => Bullet.unsafe.seat[bullet] !== client.slot,
    }),
    pickups: view.track({
      entities: (core) => core.Pickups,
      key: (pickup, core) => core.entities.ref(pickup),
      values: position,
      discrete: { kind: (pickup, { Pickup }) => Pickup.unsafe.kind[pickup] },
      // Dice place them, and under state sync only the server has the dice.
      remote: () => true,
    }),
  };
}
