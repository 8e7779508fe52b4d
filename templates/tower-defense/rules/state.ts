import { initShell, type Shell, type ShellOpts } from "tickwork/lifecycle";
import type { Point } from "./map.ts";
import type { CreepKind, TowerKind } from "./units.ts";

export const TICKS_PER_SECOND = 60;
export const SHELL: ShellOpts = { seats: 2, minPlayers: 2, gameoverTicks: 8 * TICKS_PER_SECOND };
export const STARTING_GOLD = 200;
export const STARTING_LIVES = 20;
export const FIRST_WAVE_TICKS = 12 * TICKS_PER_SECOND;

// Values that stand still or change by a constant step cost almost nothing to send. So a creep has a
// distance along the road rather than x and y, and a tower a tick to wait for rather than a countdown.

export interface Creep {
  id: number;
  kind: CreepKind;
  distance: number;
  /** How far from the middle of the road it walks. */
  lane: number;
  health: number;
  maxHealth: number;
}

export interface Tower {
  /** An index into `SLOTS`. */
  slot: number;
  kind: TowerKind;
  /** From 0. */
  level: number;
  /** The seat that built it. */
  builder: number;
  /** The tick from which it may fire. */
  readyAt: number;
  /** Its latest shot: the tick at which it lands, the creep that it is for, and where on the road. */
  landsAt: number;
  targetId: number;
  targetDistance: number;
}

/** What a player sends on the latest-wins lane. */
export interface Pointer extends Point {
  bot: boolean;
}

export interface Score {
  kills: number;
  spent: number;
}

/** All that starts afresh with each game. */
export interface Board {
  gold: number;
  lives: number;
  /** The wave under way, or the one to come, from 0. */
  wave: number;
  waveStartsAt: number;
  /** How many of this wave's creeps have set out. */
  spawned: number;
  nextSpawnAt: number;
  nextCreepId: number;
  creeps: Creep[];
  towers: Tower[];
  /** By seat, so that whoever takes a seat over inherits it. */
  scores: Score[];
}

/** Someone in the room, seated or not. */
export interface Member {
  id: string;
  isBot: boolean;
  /** Their link is down, and their grace time is running. */
  isAway: boolean;
}

export interface State extends Board {
  shell: Shell;
  /** In the order in which they came. */
  members: Member[];
  /** By seat. */
  pointers: (Pointer | null)[];
}

/** What the room emits. */
export type Notice =
  { type: "cleared"; wave: number; bonus: number } | { type: "refused"; seat: number; reason: string };

export function freshBoard(tick: number): Board {
  return {
    gold: STARTING_GOLD,
    lives: STARTING_LIVES,
    wave: 0,
    waveStartsAt: tick + FIRST_WAVE_TICKS,
    spawned: 0,
    nextSpawnAt: 0,
    nextCreepId: 1,
    creeps: [],
    towers: [],
    scores: Array.from({ length: SHELL.seats }, () => ({ kills: 0, spent: 0 })),
  };
}

export function initialState(): State {
  return { shell: initShell(SHELL), members: [], pointers: Array(SHELL.seats).fill(null), ...freshBoard(0) };
}
