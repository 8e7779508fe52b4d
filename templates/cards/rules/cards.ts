export const SUITS = ["spades", "hearts", "clubs", "diamonds"] as const;
const RANKS = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"] as const;

export type Suit = (typeof SUITS)[number];
export type Rank = (typeof RANKS)[number];
export type Card = `${Rank} of ${Suit}`;

/** In the order in which a hand is held. */
export const FULL_DECK: readonly Card[] = SUITS.flatMap((suit) =>
  RANKS.map((rank): Card => `${rank} of ${suit}`),
);

export function rankOf(card: Card): Rank {
  return card.split(" of ")[0] as Rank;
}

export function suitOf(card: Card): Suit {
  return card.split(" of ")[1] as Suit;
}

/** Whether a card may go on `top`, when `suit` is the one to follow. */
export function fits(card: Card, top: Card, suit: Suit): boolean {
  return rankOf(card) === "8" || rankOf(card) === rankOf(top) || suitOf(card) === suit;
}

/** Give it `ctx.random`, whose past draws say nothing of later ones. */
export function shuffled(cards: readonly Card[], random: () => number): Card[] {
  const result = [...cards];
  for (let last = result.length - 1; last > 0; last--) {
    const pick = Math.floor(random() * (last + 1));
    [result[last], result[pick]] = [result[pick], result[last]];
  }
  return result;
}
