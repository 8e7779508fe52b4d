import type { Ctx, Input } from "tickwork";
import { openRound, seatOf } from "tickwork/lifecycle";
import { fits, rankOf, SUITS, type Suit, suitOf } from "./cards.ts";
import type { Move } from "./moves.ts";
import { type Outside, SHELL, type State, TICK_RATE, TURN_TICKS, type View, viewFor } from "./state.ts";
import { makeMove } from "./turns.ts";

/** No client's id starts with @. */
const BOTS = [
  { id: "@fox", name: "Fox (bot)" },
  { id: "@owl", name: "Owl (bot)" },
];
const THINKING_TICKS = TICK_RATE;

/** Plays towards its longest suit, and saves eights. It has only a view, so it cannot cheat. */
export function chooseMove({ hand, pile, table }: View): Move {
  const { turnNumber } = table;
  const plain = hand.filter((card) => rankOf(card) !== "8");
  const length = (suit: Suit): number => plain.filter((card) => suitOf(card) === suit).length;
  const [card] = hand
    .filter((held) => fits(held, pile[pile.length - 1], table.suit))
    .sort(
      (a, b) =>
        Number(rankOf(a) === "8") - Number(rankOf(b) === "8") || length(suitOf(b)) - length(suitOf(a)),
    );
  const [suit] = SUITS.toSorted((a, b) => length(b) - length(a));
  return card ? { type: "play", card, suit, turnNumber } : { type: "draw", turnNumber };
}

/** If a player who sits alone asks for bots, returns the events with which they sit down and start a hand. */
export function inviteBots({ shell, players }: State, inputs: readonly Input<unknown>[]): Input<unknown>[] {
  const isAsked = inputs.some(
    (input) =>
      input.kind === "event" && Object(input.data).type === "bots" && seatOf(shell, input.from) !== -1,
  );
  const seated = shell.seats.filter(({ id }) => id !== null);
  if (!isAsked || shell.phase !== "gathering" || seated.length !== 1) return [];
  for (const { id, name } of BOTS)
    players[id] = { name, chips: 0, isBot: true, isOnline: true, isHere: false };
  return BOTS.map(({ id }) => ({ kind: "event", from: id, data: { type: "ready" } }));
}

export function playBot(state: State, ctx: Ctx<Outside>): void {
  const { shell, table, players } = state;
  const { id } = shell.seats[table.turn];
  if (id !== null && players[id].isBot && ctx.tick >= table.turnEndsAt - TURN_TICKS + THINKING_TICKS)
    makeMove(state, table.turn, chooseMove(viewFor(state, id)), ctx);
}

/** Bots stay for one hand, so that they never keep a person from a seat. */
export function dismissBots({ shell }: State, ctx: Ctx): void {
  const leaves = BOTS.map(({ id }): Input<unknown> => ({ kind: "leave", id, reason: "left" }));
  openRound(shell, leaves, ctx, SHELL);
}
