import { TickworkError } from "../../core/errors.ts";
import { Refusal } from "../../core/protocol/refusal.ts";
import type { User } from "../hooks.ts";
import type { GameRooms } from "../rooms/game-rooms.ts";
import { isMissedDeadline } from "../rooms/hook-deadlines.ts";
import type { Rules } from "./pairing.ts";
import { badSearch } from "./search.ts";

/** A game's queue by rating. */
export interface QueueOptions {
  /** The players of one match. Default: the game's `maxPeers`. */
  readonly size?: number;
  /** Once a player has waited this long, a smaller match starts, and the game fills the other seats. Default: never. */
  readonly fillAfterMs?: number;
  /** The fewest players of such a match. Default 1. */
  readonly minSize?: number;
  /** Splits a match into this many equal teams, keeping each party on one. Default 1. */
  readonly teams?: number;
  /**
   * A player's rating, given the checked room options. Throwing keeps the player out of the queue.
   * Default: `user.data.rating`, or 0 for a user who has none.
   */
  readonly rating?: (user: User, options: unknown) => number | Promise<number>;
  /** How far apart the ratings of a match may be, for a player who has just come. Default 100. */
  readonly window?: number;
  /** How much that grows for each second of waiting. Default 20. */
  readonly widenPerSecond?: number;
  /** Where it stops growing. Default: nowhere. */
  readonly maxWindow?: number;
  /** Lets players who are not on a match's roster take its free places, if `admit` agrees. Default: only the roster plays. */
  readonly open?: boolean;
}

/** Throws `"bad-config"` for a queue whose matches the game cannot hold. */
export function checkQueue(rooms: GameRooms): void {
  if (!rooms.options.queue) return;
  const { size, teams, minSize, fillAfterMs } = rulesOf(rooms);
  const { maxPeers } = rooms.loaded.game.settings;
  const refuse = (flaw: string): never => {
    throw new TickworkError("bad-config", `${rooms.name}: queue.${flaw}.`);
  };
  if (size > maxPeers) refuse(`size is ${size}, but the game's maxPeers is ${maxPeers}`);
  if (size % teams !== 0) refuse(`size is ${size}, which does not make ${teams} equal teams`);
  if (minSize === undefined) return;
  if (minSize > size) refuse(`minSize is ${minSize}, but a full match has ${size} players`);
  if (fillAfterMs === undefined)
    refuse("minSize needs fillAfterMs, the wait after which a smaller match starts");
}

export function rulesOf({ options: { queue }, loaded }: GameRooms): Rules {
  if (!queue) throw badSearch("This game has no queue. Give its config a `queue`.");
  const { size = loaded.game.settings.maxPeers, teams = 1 } = queue;
  const { window = 100, widenPerSecond = 20, maxWindow = Infinity, minSize, fillAfterMs } = queue;
  return { size, teams, window, widenPerSecond, maxWindow, minSize, fillAfterMs };
}

/** From the server's own knowledge of the user, and never from the client. */
export async function ratingOf(rooms: GameRooms, user: User, options: unknown): Promise<number> {
  const rate = rooms.options.queue?.rating ?? (() => Object(user.data).rating ?? 0);
  try {
    const rating = await rooms.deadlines.within("queue.rating", rate(user, options));
    if (Number.isFinite(rating)) return rating;
    throw new Error(`A rating must be a finite number, and this is ${typeof rating} ${String(rating)}.`);
  } catch (thrown) {
    if (isMissedDeadline(thrown)) throw thrown;
    rooms.faults.recordHook(`${rooms.name}: a player has no rating, and was kept out of the queue`, thrown);
    throw new Refusal("not-admitted", "This player may not join the queue.");
  }
}
