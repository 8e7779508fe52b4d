// Only code behind `import.meta.server` uses this file, so no page is sent any of it.
import type { Ctx } from "tickwork";
import { RADIUS, RESPAWN_TICKS, WEAPONS } from "../rules/balance.ts";
import { addFighter, maySpawn, spawn } from "../rules/lives.ts";
import { blocksFeet, blocksShots, castRay } from "../rules/map.ts";
import { canUse } from "../rules/pickups.ts";
import { angleTo, type Command, clamp, distance, type Fighter, isAlive, type State } from "../rules/state.ts";
import { FAIRNESS } from "./fairness.ts";

const MOODS = "Sly,Wee,Mad,Shy,Big,Old,Odd,Zippy,Fuzzy,Lucky".split(",");
const SNACKS = "Radish,Pickle,Waffle,Turnip,Noodle,Muffin,Pretzel,Olive,Bagel,Truffle,Crumpet".split(",");

export interface Mind {
  /** From 0 to 1. */
  skill: number;
  enemy: string | null;
  fireTick: number;
  wantedAim: number;
  isFiring: boolean;
  heading: number;
  /** Which way it circles an enemy: 1 or -1. */
  side: number;
}

function addBots(state: State, ctx: Ctx): void {
  for (let index = Object.keys(state.minds).length; index < state.bots; index++) {
    const bot = addFighter(state, `@bot${index}`, true, ctx);
    bot.name = `${MOODS[index % MOODS.length]} ${SNACKS[index % SNACKS.length]}`;
    const [skill, heading] = [ctx.random(), ctx.random() * 2 * Math.PI];
    state.minds[bot.id] = {
      skill,
      enemy: null,
      fireTick: 0,
      wantedAim: 0,
      isFiring: false,
      heading,
      side: 1,
    };
    spawn(state, bot, ctx);
  }
}

/** Puts what each bot wants to do among the players' commands. */
export function commandBots(state: State, commands: Map<string, Command>, ctx: Ctx): void {
  addBots(state, ctx);
  for (const [index, bot] of state.fighters.entries()) {
    if (!bot.isBot) continue;
    if (maySpawn(bot, ctx.tick - RESPAWN_TICKS)) spawn(state, bot, ctx);
    const mind = state.minds[bot.id];
    // They take turns to look, which spreads the work over the ticks.
    if ((ctx.tick + index) % FAIRNESS.lookEveryTicks === 0) look(state, bot, mind, ctx);
    const turn = clamp(wrap(mind.wantedAim - bot.aim), -FAIRNESS.turnPerTick, FAIRNESS.turnPerTick);
    commands.set(bot.id, {
      moveX: Math.cos(mind.heading) * FAIRNESS.pace,
      moveY: Math.sin(mind.heading) * FAIRNESS.pace,
      aim: wrap(bot.aim + turn),
      isFiring: mind.isFiring && Math.abs(turn) < FAIRNESS.turnPerTick,
    });
  }
}

function look(state: State, bot: Fighter, mind: Mind, ctx: Ctx): void {
  const enemy = isAlive(bot) ? chooseEnemy(state, bot, mind, ctx.tick) : undefined;
  if (enemy && enemy.id !== mind.enemy) mind.fireTick = ctx.tick + FAIRNESS.reactionTicks * (2 - mind.skill);
  mind.enemy = enemy?.id ?? null;
  mind.isFiring = false;
  if (ctx.random() < 0.1) mind.side = -mind.side;
  if (enemy) fight(bot, mind, enemy, ctx);
  else roam(state, bot, mind, ctx);
  // It turns until its way is clear.
  for (let turns = 0; turns < 8 && !isClear(bot, mind.heading, 50); turns++) mind.heading += mind.side * 0.7;
  mind.heading = wrap(mind.heading);
  if (!enemy) mind.wantedAim = mind.heading;
}

function chooseEnemy(state: State, bot: Fighter, mind: Mind, tick: number): Fighter | undefined {
  const isCrowded = ({ id }: Fighter): boolean =>
    Object.values(state.minds).filter(({ enemy }) => enemy === id).length >= FAIRNESS.mostOnOneEnemy;
  const inSight = state.fighters.filter((other) => {
    const gap = distance(bot, other);
    if (other === bot || gap > FAIRNESS.noticeRange || !isAlive(other) || tick < other.shieldEndTick)
      return false;
    return castRay(bot, angleTo(bot, other), gap, blocksShots) === gap;
  });
  return (
    inSight.find(({ id }) => id === mind.enemy) ??
    inSight.sort((a, b) => distance(bot, a) - distance(bot, b)).find((other) => !isCrowded(other))
  );
}

function fight(bot: Fighter, mind: Mind, enemy: Fighter, ctx: Ctx): void {
  const [gap, bearing] = [distance(bot, enemy), angleTo(bot, enemy)];
  const range = Math.min(FAIRNESS.fireRange, WEAPONS[bot.weapon].range);
  mind.wantedAim = bearing + (2 * ctx.random() - 1) * FAIRNESS.wobble * (1 - mind.skill / 2);
  // It fires in bursts, with a pause in each second and a half.
  mind.isFiring = gap < range && ctx.tick >= mind.fireTick && (ctx.tick - mind.fireTick) % 90 < 55;
  // Straight at the enemy is 0, round it is a quarter turn, and away from it a half.
  const offset = gap > range * 0.85 ? 0.5 : gap < range * 0.55 || bot.health < 30 ? 2.3 : Math.PI / 2;
  mind.heading = bearing + mind.side * offset;
}

function roam(state: State, bot: Fighter, mind: Mind, ctx: Ctx): void {
  // It goes only for what is close, which leaves some for the players.
  const prize = state.pickups.find(
    (pickup) =>
      distance(bot, pickup) < 200 &&
      canUse(bot, pickup, ctx.tick) &&
      isClear(bot, angleTo(bot, pickup), distance(bot, pickup)),
  );
  mind.heading = prize ? angleTo(bot, prize) : mind.heading + (ctx.random() - 0.5) * 0.5;
}

function isClear(bot: Fighter, angle: number, length: number): boolean {
  return castRay(bot, angle, length + RADIUS, blocksFeet) === length + RADIUS;
}

function wrap(angle: number): number {
  return angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
}
