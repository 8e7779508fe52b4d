import type { ReactNode } from "react";
import { CardFace } from "./card-face.tsx";
import { fanned } from "./opponents.tsx";

const SHOWCASE = ["2 of clubs", "Q of diamonds", "8 of spades", "A of hearts"] as const;

export function Title(): ReactNode {
  return (
    <header>
      <div className="fan showcase">
        {SHOWCASE.map((card, place) => (
          <div key={card} style={fanned(place, SHOWCASE.length)}>
            <CardFace card={card} />
          </div>
        ))}
      </div>
      <h1>Crazy Eights</h1>
      <p>Match the suit or the rank, or draw. The first to empty their hand wins.</p>
    </header>
  );
}
