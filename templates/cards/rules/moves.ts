import { type Card, FULL_DECK, SUITS, type Suit } from "./cards.ts";

/** What a player sends, besides the shell's `{ type: "ready" }`. `suit` is the one named with an eight. */
export type Move = { type: "play"; card: Card; suit?: Suit } | { type: "draw" };

/** A client can send anything at all. */
export function parseMove(data: unknown): Move | null {
  const sent = Object(data) as Record<string, unknown>;
  if (sent.type === "draw") return { type: "draw" };
  const card = FULL_DECK.find((candidate) => candidate === sent.card);
  const suit = SUITS.find((candidate) => candidate === sent.suit);
  return sent.type === "play" && card ? { type: "play", card, suit } : null;
}
