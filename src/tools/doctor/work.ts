/*
 * The doctor plays for an amount of work, not of time, so that a game gets the same verdict on every machine.
 * A unit is about a nanosecond of a laptop's, by figures fitted to the templates.
 */
import type { GameSettings } from "../../core/simulation/game.ts";

/** The work of a start or a hot reload. */
export const SHORT_WORK = 100e6;
/** The most work of `tickwork doctor` and `tickwork build`. */
export const FULL_WORK = 10e9;
/** One call or one turn of a loop in game code. */
export const STEP_WORK = 10;

const FIXED_WORK = 50_000;
const CODE_CHARACTER_WORK = 15;
const STATE_BYTE_WORK = { room: 40, world: 15 };

/** What it takes to run a tick twice, and to hash, compare and encode its state, beside the game's own steps. */
export function tickWork(kind: GameSettings["kind"], stateBytes: number): number {
  return FIXED_WORK + stateBytes * STATE_BYTE_WORK[kind];
}

/** What it takes to save a state and load it into a fresh realm, beside the game's own steps. */
export function reloadWork(kind: GameSettings["kind"], stateBytes: number, codeLength: number): number {
  return tickWork(kind, stateBytes) + codeLength * CODE_CHARACTER_WORK;
}
