import type { ReactNode } from "react";
import { FULL_DECK } from "../rules/cards.ts";
import type { View } from "../rules/state.ts";
import { CardFace, Pip } from "./card-face.tsx";
import { send } from "./connection.ts";

/** The deck, the pile, and the suit to follow. */
export function Centre({ view: { shell, table, seat, pile, deckSize } }: { view: View }): ReactNode {
  const myTurn = shell.phase === "playing" && table.turn === seat;
  return (
    <section className="centre">
      <button
        type="button"
        className="deck"
        aria-label="Draw"
        disabled={!myTurn}
        onClick={() => send({ type: "draw", turnNumber: table.turnNumber })}
      >
        <span className="card back" />
        <small>{myTurn ? "Draw" : `${deckSize} left`}</small>
      </button>
      <div className="pile" data-mine={table.playedBy === seat}>
        {pile.map((card) => (
          <div key={card} style={{ rotate: `${((FULL_DECK.indexOf(card) * 17) % 31) - 15}deg` }}>
            <CardFace card={card} />
          </div>
        ))}
      </div>
      <div className="follow">
        <Pip suit={table.suit} />
        <small>{table.direction === 1 ? "Clockwise" : "Reversed"}</small>
      </div>
    </section>
  );
}
