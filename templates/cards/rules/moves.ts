import { type Card, FULL_DECK, SUITS, type Suit } from "./cards.ts";

/** `suit` is the one named with an eight. A move says which turn it is for, so that it cannot spill into the next. */
export type Move = ({ type: "play"; card: Card; suit?: Suit } | { type: "draw" }) & { turnNumber: number };

/** All that a page sends. */
export type Action = Move | { type: "ready" } | { type: "bots" };

/** A client can send anything at all. */
export function parseMove(data: unknown): Move | null {
  const sent = Object(data) as Record<string, unknown>;
  const { turnNumber } = sent;
  if (typeof turnNumber !== "number") return null;
  if (sent.type === "draw") return { type: "draw", turnNumber };
  const card = FULL_DECK.find((candidate) => candidate === sent.card);
  const suit = SUITS.find((candidate) => candidate === sent.suit);
  return sent.type === "play" && card ? { type: "play", card, suit, turnNumber } : null;
}
