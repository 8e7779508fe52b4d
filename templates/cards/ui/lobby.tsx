import type { ReactNode } from "react";
import type { View } from "../rules/state.ts";
import { CardFace } from "./card-face.tsx";
import { send } from "./connection.ts";
import { fanned } from "./opponents.tsx";

const SHOWCASE = ["2 of clubs", "Q of diamonds", "8 of spades", "A of hearts"] as const;

export function Lobby({
  view,
  bots,
  setBots,
}: {
  view: View;
  bots: number;
  setBots(count: number): void;
}): ReactNode {
  const { seats } = view.shell;
  const open = seats.filter(({ id }) => id === null).length;
  const ready = seats[view.seat]?.ready;

  function readyWith(moreBots: number): void {
    setBots(bots + moreBots);
    send({ type: "ready" });
  }

  return (
    <section className="lobby">
      <div className="fan showcase">
        {SHOWCASE.map((card, place) => (
          <div key={card} style={fanned(place, SHOWCASE.length)}>
            <CardFace card={card} />
          </div>
        ))}
      </div>
      <h1>Crazy Eights</h1>
      <p>Match the suit or the rank, or draw. The first to empty their hand wins.</p>
      <div className="actions">
        {open === seats.length - 1 && view.seat !== -1 && (
          <button type="button" onClick={() => readyWith(2)}>
            Play with bots
          </button>
        )}
        <button
          type="button"
          disabled={ready || (view.seat === -1 && open === 0)}
          onClick={() => readyWith(0)}
        >
          {ready ? "Waiting for another player…" : "Ready"}
        </button>
        {bots > 0 && (
          <button type="button" onClick={() => setBots(0)}>
            Dismiss bots
          </button>
        )}
      </div>
      <p>
        Send friends this page’s address, or{" "}
        <a href={location.href} target="_blank" rel="noopener">
          open a second player
        </a>
        .
      </p>
    </section>
  );
}
