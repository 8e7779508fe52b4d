import type { Ctx } from "tickwork";
import { HEALTH, KIT_HEALS, RADIUS, RESTOCK_TICKS, WEAPONS } from "./balance.ts";
import { heal, tell } from "./lives.ts";
import { PICKUP_SPOTS } from "./map.ts";
import { distance, type Fighter, type Pickup, type PickupKind, type State } from "./state.ts";

export const PICKUP_KINDS: readonly PickupKind[] = ["health", "rapid", "scatter", "rail"];
const REACH = RADIUS + 20;

export function placePickups(): Pickup[] {
  return PICKUP_SPOTS.map(({ id, name, x, y }) => {
    const kind = PICKUP_KINDS.find((known) => known === name);
    if (!kind) throw new Error(`Name the map's pickup ${id} one of: ${PICKUP_KINDS.join(", ")}.`);
    return { id, kind, x, y, readyTick: 0 };
  });
}

export function canUse(fighter: Fighter, pickup: Pickup, tick: number): boolean {
  return tick >= pickup.readyTick && (pickup.kind !== "health" || fighter.health < HEALTH);
}

export function collect(state: State, fighter: Fighter, ctx: Ctx): void {
  for (const pickup of state.pickups) {
    if (Math.abs(pickup.x - fighter.x) > REACH || distance(pickup, fighter) > REACH) continue;
    if (!canUse(fighter, pickup, ctx.tick)) continue;
    const { kind } = pickup;
    if (kind === "health") heal(fighter, KIT_HEALS);
    else Object.assign(fighter, { weapon: kind, ammo: WEAPONS[kind].ammo });
    pickup.readyTick = ctx.tick + RESTOCK_TICKS;
    tell(fighter, { type: "pickup", kind }, ctx);
  }
}
