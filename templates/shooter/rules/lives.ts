import type { Ctx } from "tickwork";
import {
  BOUNTY_SHARE,
  COLORS,
  DASH,
  HEALTH,
  KILL_HEALS,
  KILL_POINTS,
  RECOVERY,
  RESPAWN_TICKS,
  SHIELD_TICKS,
} from "./balance.ts";
import { OPEN_SPOTS } from "./map.ts";
import { distance, type Fighter, isAlive, type News, type Point, type State } from "./state.ts";

/** People start within this distance of each other, so that friends meet. */
const COMPANY = 800;
const SPOTS_TRIED = 12;

export function tell(fighter: Fighter, news: News, ctx: Ctx): void {
  if (!fighter.isBot) ctx.emitTo(fighter.id, news);
}

/** Adds a fighter, which watches until it spawns. */
export function addFighter(state: State, id: string, isBot: boolean, ctx: Ctx): Fighter {
  const fighter: Fighter = {
    id,
    name: "",
    isBot,
    color: Math.floor(ctx.random() * COLORS),
    ...findSpot(state, isBot, ctx),
    vx: 0,
    vy: 0,
    aim: 0,
    health: 0,
    weapon: "blaster",
    ammo: 0,
    shot: { count: 0, weapon: "blaster", rays: [] },
    readyTick: 0,
    dashTick: -DASH.restTicks,
    hurtTick: 0,
    shieldEndTick: 0,
    score: 0,
    rank: 0,
    streak: 0,
    death: null,
  };
  state.fighters.push(fighter);
  return fighter;
}

export function maySpawn(fighter: Fighter, tick: number): boolean {
  return !isAlive(fighter) && (!fighter.death || tick >= fighter.death.tick + RESPAWN_TICKS);
}

export function spawn(state: State, fighter: Fighter, ctx: Ctx): void {
  Object.assign(fighter, findSpot(state, fighter.isBot, ctx), {
    vx: 0,
    vy: 0,
    health: HEALTH,
    weapon: "blaster",
    ammo: 0,
    shieldEndTick: ctx.tick + SHIELD_TICKS,
    streak: 0,
    death: null,
  } satisfies Partial<Fighter>);
}

/** The loneliest of a few random spots. */
function findSpot(state: State, isBot: boolean, ctx: Ctx): Point {
  const living = state.fighters.filter(isAlive);
  const friend = isBot ? undefined : living.find((fighter) => !fighter.isBot);
  const spots = friend ? OPEN_SPOTS.filter((spot) => distance(spot, friend) < COMPANY) : OPEN_SPOTS;
  let best = { spot: OPEN_SPOTS[0], room: -1 };
  for (let tried = 0; tried < SPOTS_TRIED; tried++) {
    const spot = spots[Math.floor(ctx.random() * spots.length)];
    const room = living.reduce((least, other) => Math.min(least, distance(spot, other)), Infinity);
    if (room > best.room) best = { spot, room };
  }
  return best.spot;
}

export function heal(fighter: Fighter, health: number): void {
  fighter.health = Math.min(HEALTH, fighter.health + health);
}

export function recover(fighter: Fighter, ctx: Ctx): void {
  if (ctx.tick >= fighter.hurtTick + RECOVERY.afterTicks && ctx.tick % RECOVERY.everyTicks === 0)
    heal(fighter, 1);
}

export function hurt(victim: Fighter, shooter: Fighter, damage: number, ctx: Ctx): void {
  if (ctx.tick < victim.shieldEndTick) return;
  // A page foresees its hits, so they show at once. Only the server says who is hurt, and who dies.
  tell(shooter, { type: "hit", victim: victim.id, damage }, ctx);
  if (import.meta.server) {
    victim.health = Math.max(0, victim.health - damage);
    victim.hurtTick = ctx.tick;
    if (!isAlive(victim)) settleKill(victim, shooter, ctx);
  }
}

function settleKill(victim: Fighter, killer: Fighter, ctx: Ctx): void {
  const points = KILL_POINTS + Math.round(victim.score * BOUNTY_SHARE);
  killer.score += points;
  killer.streak++;
  heal(killer, KILL_HEALS);
  victim.score = Math.round(victim.score / 2);
  victim.death = { tick: ctx.tick, by: killer.id, name: killer.name, weapon: killer.weapon };
  tell(killer, { type: "kill", name: victim.name, points, streak: killer.streak }, ctx);
}
