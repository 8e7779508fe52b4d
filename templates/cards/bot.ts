import type { Client } from "tickwork/client";
import { fits, rankOf, SUITS, type Suit, suitOf } from "./rules/cards.ts";
import type { Move } from "./rules/moves.ts";
import { TICK_RATE, TURN_TICKS, type View } from "./rules/state.ts";

const THINKING_TICKS = TICK_RATE;

/** Plays towards its longest suit, and saves eights. It has only a view, so it cannot cheat. */
function chooseMove({ hand, pile, table }: View): Move {
  const plain = hand.filter((card) => rankOf(card) !== "8");
  const length = (suit: Suit): number => plain.filter((card) => suitOf(card) === suit).length;
  const [card] = hand
    .filter((held) => fits(held, pile[pile.length - 1], table.suit))
    .sort(
      (a, b) =>
        Number(rankOf(a) === "8") - Number(rankOf(b) === "8") || length(suitOf(b)) - length(suitOf(a)),
    );
  const [suit] = SUITS.toSorted((a, b) => length(b) - length(a));
  return card ? { type: "play", card, suit } : { type: "draw" };
}

/** Returns what stops it. It readies only after someone else has, so that bots never start a game by themselves. */
export function playAsBot(client: Client<View>): () => void {
  let actedAt = -Infinity;
  return client.on("state", (view, tick) => {
    const { shell, table, seat } = view;
    if (seat === -1 || tick < actedAt + THINKING_TICKS) return;
    if (shell.phase === "gathering" && shell.seats.some(({ ready }) => ready)) {
      client.sendEvent({ type: "ready" });
      actedAt = tick;
    } else if (
      shell.phase === "playing" &&
      table.turn === seat &&
      tick >= table.turnEndsAt - TURN_TICKS + THINKING_TICKS
    ) {
      client.sendEvent(chooseMove(view));
      actedAt = tick;
    }
  });
}
