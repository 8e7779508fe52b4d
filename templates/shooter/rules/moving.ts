import type { Ctx } from "tickwork";
import { DASH, RADIUS, SPEED } from "./balance.ts";
import { pushOut } from "./map.ts";
import type { Command, Fighter } from "./state.ts";

/** The share of the way to the wanted velocity that one tick covers. */
const GRIP = 0.3;

export const isDashing = (fighter: Fighter, tick: number): boolean => tick < fighter.dashTick + DASH.ticks;

/** Dashes the way that it is told to run, or else the way that it aims. */
export function dash(fighter: Fighter, { moveX, moveY }: Command, ctx: Ctx): void {
  if (ctx.tick < fighter.dashTick + DASH.restTicks) return;
  const angle = moveX || moveY ? Math.atan2(moveY, moveX) : fighter.aim;
  fighter.vx = Math.cos(angle) * DASH.speed;
  fighter.vy = Math.sin(angle) * DASH.speed;
  fighter.dashTick = ctx.tick;
}

export function run(fighter: Fighter, { moveX, moveY }: Command, ctx: Ctx): void {
  if (!isDashing(fighter, ctx.tick)) {
    const speed = SPEED / Math.max(1, Math.sqrt(moveX * moveX + moveY * moveY));
    // Whole numbers travel in fewer bytes, and come to rest.
    fighter.vx = Math.trunc(fighter.vx + (moveX * speed - fighter.vx) * GRIP);
    fighter.vy = Math.trunc(fighter.vy + (moveY * speed - fighter.vy) * GRIP);
  }
  fighter.x += fighter.vx * ctx.dt;
  fighter.y += fighter.vy * ctx.dt;
  pushOut(fighter, RADIUS);
}
