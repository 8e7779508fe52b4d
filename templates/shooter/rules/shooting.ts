import type { Ctx } from "tickwork";
import { HIT_RADIUS, WEAPONS, type Weapon } from "./balance.ts";
import { hurt } from "./lives.ts";
import { blocksShots, castRay } from "./map.ts";
import { type Fighter, isAlive, type Point, type Ray, type State, type Target } from "./state.ts";

/**
 * Fires, if the weapon is ready. The rays are tested against where `see` says the others are:
 * for a player, where its screen showed them.
 */
export function shoot(state: State, shooter: Fighter, see: () => Target[], ctx: Ctx): void {
  if (ctx.tick < shooter.readyTick) return;
  const weapon: Weapon = WEAPONS[shooter.weapon];
  const targets = see();
  const damages = new Map<Fighter, number>();
  const rays = weapon.rays.map((offset): Ray => {
    const angle = shooter.aim + offset;
    const reach = castRay(shooter, angle, weapon.range, blocksShots);
    for (const { id, along } of crossed(shooter, angle, reach, targets)) {
      // It may have died or left since it was seen.
      const victim = state.fighters.find((fighter) => fighter.id === id);
      if (!victim || victim === shooter || !isAlive(victim)) continue;
      damages.set(victim, (damages.get(victim) ?? 0) + weapon.damage);
      if (!weapon.pierces) return { angle, reach: Math.round(along), struck: id };
    }
    return { angle, reach: Math.round(reach), struck: null };
  });
  for (const [victim, damage] of damages) hurt(victim, shooter, damage, ctx);

  shooter.shot = { count: shooter.shot.count + 1, weapon: shooter.weapon, rays };
  shooter.readyTick = ctx.tick + weapon.restTicks;
  shooter.shieldEndTick = 0;
  if (shooter.ammo > 0 && --shooter.ammo === 0) shooter.weapon = "blaster";
}

/** The targets on a ray, nearest first. */
function crossed(from: Point, angle: number, reach: number, targets: Target[]): Crossing[] {
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  const crossings: Crossing[] = [];
  for (const { id, x, y } of targets) {
    const along = (x - from.x) * dx + (y - from.y) * dy;
    const aside = (x - from.x) * dy - (y - from.y) * dx;
    if (along >= 0 && along <= reach && Math.abs(aside) <= HIT_RADIUS) crossings.push({ id, along });
  }
  return crossings.sort((a, b) => a.along - b.along);
}

interface Crossing {
  id: string;
  along: number;
}
