import { isAlive, type State } from "./state.ts";

const LEADERS = 6;

/** Ranks all who have played. A page holds only the fighters near it, so it could not. */
export function rank(state: State): void {
  const ranked = state.fighters.filter(({ name }) => name !== "").sort((a, b) => b.score - a.score);
  for (const [place, fighter] of ranked.entries()) fighter.rank = place + 1;
  const [first] = ranked;
  state.board = {
    leaders: ranked
      .slice(0, LEADERS)
      .map(({ id, name, isBot, color, score }) => ({ id, name, isBot, color, score })),
    crown: first?.score > 0 && isAlive(first) ? { x: Math.round(first.x), y: Math.round(first.y) } : null,
  };
}
