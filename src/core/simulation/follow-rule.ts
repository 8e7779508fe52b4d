import { copyPlain } from "../codec/plain.ts";
import { TickworkError } from "../errors.ts";
import type { Spectator } from "./game.ts";

/** A game's `mayFollow`, as it is written. */
export type FollowRule<State, Player> = (state: State, spectator: Spectator, player: Player) => unknown;

/** Asks a game's rule. A promise or an object must not pass for a yes. */
export function askFollowRule<State, Player>(
  rule: FollowRule<State, Player>,
  state: State,
  { id, data }: Spectator,
  player: Player,
): boolean {
  const answer = rule(state, { id, data: copyPlain(data) }, player);
  if (!answer || answer === true) return answer === true;
  throw new TickworkError("bad-game", "`mayFollow` must return true or false, at once.");
}
