import { SHIP } from "./balance.ts";

/** `spawnTick` is when a ship last appeared, or when a wreck will. */
export function isShielded(spawnTick: number, tick: number): boolean {
  return tick < spawnTick + SHIP.shieldTicks;
}

/** `dashTick` is when the ship may next dash. */
export function isDashing(dashTick: number, tick: number): boolean {
  return tick < dashTick - SHIP.dashRestTicks + SHIP.dashTicks;
}
