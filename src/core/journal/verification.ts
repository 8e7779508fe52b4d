import { TickworkError } from "../errors.ts";
import type { Game } from "../simulation/game.ts";
import type { ReplaySegment } from "./recording.ts";
import { ReplayCursor } from "./replay-cursor.ts";

/** Where a replay first came out otherwise than it was recorded. */
export interface Divergence {
  /** The first tick whose hash differs, or that threw. */
  readonly tick: number;
  /** The last that is known to agree. The cause lies between the two. */
  readonly agreedTick: number;
  /** The hash of the code that was running. */
  readonly code: string;
  /** Present if the tick threw. */
  readonly failure?: { readonly thrown: unknown };
  /** How the state differs at the next checkpoint, if the same code saved one. */
  readonly difference?: { readonly tick: number; readonly text: string };
}

export interface Verification {
  /** How many recorded hashes came out the same. */
  readonly matched: number;
  /** The last tick that is known to agree. A live room's last second may have no hash yet. */
  readonly agreedTick: number;
  readonly divergence?: Divergence;
}

/** Runs a whole recording, and compares each hash that it holds. */
export function verify(segments: readonly ReplaySegment[], games: ReadonlyMap<string, Game>): Verification {
  const cursor = new ReplayCursor(segments, games);
  let matched = 0;
  let agreedTick = cursor.tick;
  const diverged = (tick: number, rest: Partial<Divergence>): Verification => {
    const { code, firstTick } = cursor.segment;
    const divergence = { tick, agreedTick: Math.max(agreedTick, firstTick - 1), code };
    return { matched, agreedTick, divergence: { ...divergence, ...rest } };
  };
  try {
    while (cursor.tick < cursor.lastTick) {
      cursor.passSleep();
      const { matches } = cursor.step();
      if (matches === false) return diverged(cursor.tick, { difference: findDifference(cursor, segments) });
      if (!matches) continue;
      matched++;
      agreedTick = cursor.tick;
    }
    return { matched, agreedTick };
  } catch (error) {
    if (!hasDiverged(error)) throw error;
    return diverged(cursor.tick + 1, { failure: { thrown: error.cause } });
  } finally {
    cursor.dispose();
  }
}

function findDifference(cursor: ReplayCursor, segments: readonly ReplaySegment[]): Divergence["difference"] {
  const { segment } = cursor;
  const next = segments.at(segments.indexOf(segment) + 1);
  if (next?.code !== segment.code) return undefined;
  const recorded = cursor.game.restore(next.seed, next.saved);
  try {
    cursor.seek(segment.endTick - 1);
    const text = cursor.simulation.describeDifference(recorded);
    return text === undefined ? undefined : { tick: cursor.tick, text };
  } catch (error) {
    // A game that has gone astray may well throw later on.
    if (hasDiverged(error)) return undefined;
    throw error;
  } finally {
    recorded.dispose();
  }
}

function hasDiverged(error: unknown): error is TickworkError<"diverged"> {
  return error instanceof TickworkError && error.code === "diverged";
}
