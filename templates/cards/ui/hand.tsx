import { type ReactNode, useState } from "react";
import { useRoom } from "tickwork/react";
import { type Card, fits, rankOf, SUITS, type Suit } from "../rules/cards.ts";
import { TICK_RATE, type View } from "../rules/state.ts";
import { CardFace, Pip } from "./card-face.tsx";
import { chipsText, nameOf, player, send } from "./connection.ts";
import { fanned } from "./opponents.tsx";

export function Hand({ view }: { view: View }): ReactNode {
  const { shell, table, seat, hand, pile } = view;
  const { state: seconds } = useRoom(player, ({ table }, { tick }) =>
    Math.ceil((table.turnEndsAt - tick) / TICK_RATE),
  );
  /** An eight that waits for its suit to be named. It holds for one turn. */
  const [eight, setEight] = useState<{ card: Card; turnEndsAt: number }>();
  const myTurn = table.turn === seat;
  const canPlay = (card: Card): boolean => myTurn && fits(card, pile[pile.length - 1], table.suit);

  function play(card: Card, suit?: Suit): void {
    const mustName = rankOf(card) === "8" && !suit && hand.length > 1;
    setEight(mustName ? { card, turnEndsAt: table.turnEndsAt } : undefined);
    if (!mustName) send({ type: "play", card, suit });
  }

  if (shell.phase === "gameover") {
    const winner = table.winner === seat ? "You win" : `${nameOf(table.winner ?? -1, view)} wins`;
    return <h1 className="verdict">{table.prize > 0 ? `${winner} ${chipsText(table.prize)}` : winner}</h1>;
  }
  return (
    <section className="hand" data-turn={myTurn}>
      {eight?.turnEndsAt === table.turnEndsAt ? (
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
        {seat === -1 && <p>No seat is free until this round ends, so you are watching.</p>}
      </div>
    </section>
  );
}
