import type { Ctx } from "tickwork";
import { type Notice, type State, TICKS_PER_SECOND } from "./state.ts";
import { CREEPS, type CreepKind } from "./units.ts";

export interface Wave {
  readonly name: string;
  /** Advice for the players, shown before it starts. */
  readonly hint: string;
  /** Multiplies each creep's health. */
  readonly toughness: number;
  /** Gold for clearing it. */
  readonly bonus: number;
  /** Its creeps in order, each with the usual wait before the next. */
  readonly spawns: readonly Spawn[];
}

interface Spawn {
  readonly kind: CreepKind;
  readonly gapTicks: number;
}

function group(count: number, kind: CreepKind, gapTicks: number): Spawn[] {
  return Array.from({ length: count }, () => ({ kind, gapTicks }));
}

export const WAVES: readonly Wave[] = [
  {
    name: "First Ooze",
    hint: "Pick a stone slot to build. Bends reach the most road.",
    toughness: 1,
    bonus: 60,
    spawns: group(20, "slime", 36),
  },
  {
    name: "Quick Feet",
    hint: "Runners are fast. Archers never miss.",
    toughness: 1.25,
    bonus: 80,
    spawns: [group(18, "slime", 24), group(22, "runner", 18)].flat(),
  },
  {
    name: "Heavy Weather",
    hint: "Brutes lead a crowd. Time for a cannon.",
    toughness: 1.5,
    bonus: 100,
    spawns: [group(6, "brute", 60), group(24, "slime", 16), group(50, "mite", 6)].flat(),
  },
  {
    name: "The Swarm",
    hint: "Hundreds of mites. Only cannons can keep up.",
    toughness: 2.25,
    bonus: 120,
    spawns: [group(6, "brute", 40), group(220, "mite", 3), group(24, "runner", 12)].flat(),
  },
  {
    name: "The Slime King",
    hint: "Cannons for his army, upgraded archers for him.",
    toughness: 3,
    bonus: 0,
    spawns: [
      group(10, "brute", 30),
      group(1, "king", 60),
      group(40, "slime", 8),
      group(500, "mite", 1.5),
      group(30, "runner", 8),
    ].flat(),
  },
];

const BREAK_TICKS = 10 * TICKS_PER_SECOND;
const WIDEST_LANE = 15;

/** Sends out the creeps that are due, and moves on once a wave is beaten. */
export function advanceWaves(state: State, ctx: Ctx): void {
  const wave = WAVES[state.wave];
  if (state.spawned < wave.spawns.length) {
    if (ctx.tick >= Math.max(state.waveStartsAt, state.nextSpawnAt)) spawn(state, wave, ctx);
  } else if (state.creeps.length > 0) {
    return;
  } else if (state.wave === WAVES.length - 1) {
    state.shell.over = true;
  } else {
    ctx.emit({ type: "cleared", wave: state.wave, bonus: wave.bonus } satisfies Notice);
    state.gold += wave.bonus;
    state.wave += 1;
    state.spawned = 0;
    state.waveStartsAt = ctx.tick + BREAK_TICKS;
  }
}

function spawn(state: State, wave: Wave, ctx: Ctx): void {
  const { kind, gapTicks } = wave.spawns[state.spawned++];
  const health = Math.round(CREEPS[kind].health * wave.toughness);
  const lane = kind === "king" ? 0 : Math.round((ctx.random() * 2 - 1) * WIDEST_LANE);
  state.creeps.push({ id: state.nextCreepId++, kind, distance: 0, lane, health, maxHealth: health });
  state.nextSpawnAt = ctx.tick + Math.round(gapTicks * (0.5 + ctx.random()));
}

/** Whole seconds until the next wave; 0 while one is under way. */
export function secondsToWave(state: State, tick: number): number {
  return Math.max(0, Math.ceil((state.waveStartsAt - tick) / TICKS_PER_SECOND));
}
