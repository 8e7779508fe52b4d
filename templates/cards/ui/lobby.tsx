import type { ReactNode } from "react";
import type { View } from "../rules/state.ts";
import { addressOf, send } from "./connection.ts";
import { Title } from "./title.tsx";

export function Lobby({
  view,
  room,
  bots,
  setBots,
}: {
  view: View;
  room: string;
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
      <Title />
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
      {/* The keys of quick match's tables are not meant to be typed. */}
      {!room.startsWith("match-") && (
        <p>
          The table’s code is <output className="code">{room}</output>
        </p>
      )}
      <p>
        Send friends this page’s address, or{" "}
        <a href={addressOf(room)} target="_blank" rel="noopener">
          open a second player
        </a>
        .
      </p>
    </section>
  );
}
