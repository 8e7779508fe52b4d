import { type ReactNode, useState } from "react";
import { useRoom } from "tickwork/react";
import { type Card, fits, rankOf, SUITS, type Suit } from "../rules/cards.ts";
import { TICK_RATE, type View } from "../rules/state.ts";
import { CardFace, Pip } from "./card-face.tsx";
import { nameOf, player, send } from "./connection.ts";
import { fanned } from "./opponents.tsx";

export function Hand({ view }: { view: View }): ReactNode {
  const { table, seat, hand, pile } = view;
  const { turnNumber } = table;
  const { state: seconds } = useRoom(player, ({ table }, { tick }) =>
    Math.ceil((table.turnEndsAt - tick) / TICK_RATE),
  );
  /** An eight that waits for its suit to be named. It holds for one turn. */
  const [eight, setEight] = useState<{ card: Card; turnNumber: number }>();
  const myTurn = table.turn === seat;
  const canPlay = (card: Card): boolean => myTurn && fits(card, pile[pile.length - 1], table.suit);

  function play(card: Card, suit?: Suit): void {
    const mustName = rankOf(card) === "8" && !suit && hand.length > 1;
    setEight(mustName ? { card, turnNumber } : undefined);
    if (!mustName) send({ type: "play", card, suit, turnNumber });
  }

  return (
    <section className="hand" data-turn={myTurn}>
      {eight?.turnNumber === turnNumber ? (
        <p className="prompt">
          Name a suit
          {SUITS.map((suit) => (
            <button key={suit} type="button" onClick={() => play(eight.card, suit)}>
              <Pip suit={suit} />
            </button>
          ))}
        </p>
      ) : (
        <p className="prompt">
          {myTurn
            ? hand.some(canPlay)
              ? "Your turn"
              : "Nothing fits: draw"
            : `${nameOf(table.turn, view)}’s turn`}
          <small>{seconds} s</small>
        </p>
      )}
      <div className="fan">
        {hand.map((card, place) => (
          <button
            key={card}
            type="button"
            aria-label={card}
            disabled={!canPlay(card)}
            style={fanned(place, hand.length)}
            onClick={() => play(card)}
          >
            <CardFace card={card} />
          </button>
        ))}
        {hand.length === 0 && <p>You are watching until this hand ends.</p>}
      </div>
    </section>
  );
}
