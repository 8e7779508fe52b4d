import type { ReactNode } from "react";
import { type Card, type Rank, rankOf, type Suit, suitOf } from "../rules/cards.ts";

const SHAPES: Record<Suit, string> = {
  spades: "M10 0C6 6 0 8 1 13c1 4 6 4 8 1l-2 6h6l-2 -6c2 3 7 3 8 -1C20 8 14 6 10 0z",
  hearts: "M10 19C-7 7 5 -4 10 5C15 -4 27 7 10 19z",
  clubs: "M7 8.5a4.6 4.6 0 1 1 6 0a4.6 4.6 0 1 1 -2 5.5l2 6H7l2 -6a4.6 4.6 0 1 1 -2 -5.5z",
  diamonds: "M10 0q3 6 8 10q-5 4 -8 10q-3 -6 -8 -10q5 -4 8 -10z",
};

const POWERS: Partial<Record<Rank, string>> = { "8": "Wild", "2": "Draw 2", Q: "Skip", A: "Reverse" };

export function Pip({ suit }: { suit: Suit }): ReactNode {
  return (
    <svg className={`pip ${suit}`} viewBox="0 0 20 20" role="img" aria-label={suit}>
      <path d={SHAPES[suit]} />
    </svg>
  );
}

export function CardFace({ card }: { card: Card }): ReactNode {
  const [rank, suit] = [rankOf(card), suitOf(card)];
  return (
    <span className={`card ${suit}`} data-card={card} data-wild={rank === "8"}>
      <span className="corner">
        {rank}
        <Pip suit={suit} />
      </span>
      <Pip suit={suit} />
      {POWERS[rank] && <small>{POWERS[rank]}</small>}
    </span>
  );
}
