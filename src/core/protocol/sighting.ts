import type { GameSettings } from "../simulation/game.ts";
import { DRAWING_MS, roundSeenTick } from "./seen-tick.ts";

/** The tick that a sender says it was looking at, and how many ticks behind it is believed to be at most. */
export interface Sighting {
  readonly seenTick: number;
  readonly mostTicks: number;
}

/** `undefined` if the game has no history, or the sender no screen. */
export function sightingOf(
  seenTick: number | undefined,
  { maxRewindMs, tickRate, sendRate, inputDelayTicks = 0 }: GameSettings,
  rttMs = Infinity,
): Sighting | undefined {
  if (seenTick === undefined || maxRewindMs === undefined) return undefined;
  // A screen trails by one update, and an input waits for its tick.
  const explainedTicks = ((rttMs + DRAWING_MS) * tickRate) / 1000 + tickRate / sendRate + 1 + inputDelayTicks;
  return { seenTick, mostTicks: roundSeenTick(Math.min(explainedTicks, (maxRewindMs * tickRate) / 1000)) };
}

/** An entry as the frame of `tick` holds it. */
export function stampBehind<Sent extends object>(
  entry: Sent,
  sighting: Sighting | undefined,
  tick: number,
): Sent {
  if (!sighting) return entry;
  return { ...entry, behind: Math.max(0, Math.min(tick - sighting.seenTick, sighting.mostTicks)) };
}
