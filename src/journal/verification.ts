import { TickworkError } from "../errors.ts";
import type { Game } from "../simulation/game.ts";
import type { Chapter } from "./recording.ts";
import { Reel } from "./reel.ts";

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
export function verify(chapters: readonly Chapter[], games: ReadonlyMap<string, Game>): Verification {
  const reel = new Reel(chapters, games);
  let matched = 0;
  let agreedTick = reel.tick;
  const diverged = (tick: number, rest: Partial<Divergence>): Verification => {
    const { code, firstTick } = reel.chapter;
    const divergence = { tick, agreedTick: Math.max(agreedTick, firstTick - 1), code };
    return { matched, agreedTick, divergence: { ...divergence, ...rest } };
  };
  try {
    while (reel.tick < reel.lastTick) {
      const { matches } = reel.step();
      if (matches === false) return diverged(reel.tick, { difference: findDifference(reel, chapters) });
      if (!matches) continue;
      matched++;
      agreedTick = reel.tick;
    }
    return { matched, agreedTick };
  } catch (error) {
    if (!hasDiverged(error)) throw error;
    return diverged(reel.tick + 1, { failure: { thrown: error.cause } });
  } finally {
    reel.dispose();
  }
}

function findDifference(reel: Reel, chapters: readonly Chapter[]): Divergence["difference"] {
  const { chapter } = reel;
  const next = chapters.at(chapters.indexOf(chapter) + 1);
  if (next?.code !== chapter.code) return undefined;
  const recorded = reel.game.restore(next.seed, next.saved);
  try {
    while (reel.tick < chapter.endTick - 1) reel.step();
    const text = reel.simulation.describeDifference(recorded);
    return text === undefined ? undefined : { tick: reel.tick, text };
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
