import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { SHELL, STARTING_LIVES, TICKS_PER_SECOND } from "../rules/state.ts";
import { WAVES } from "../rules/waves.ts";
import { player } from "./connection.ts";
import { CreepPortrait } from "./icons.tsx";
import { Seats } from "./seats.tsx";

export function Result(): ReactNode {
  const { state } = useRoom(player, ({ lives, wave, shell }, client) => ({
    lives,
    wave,
    seconds: Math.ceil((shell.phaseSince + SHELL.gameoverTicks - client.tick) / TICKS_PER_SECOND),
  }));
  if (!state) return null;
  const { lives, wave, seconds } = state;
  const stars = lives === STARTING_LIVES ? 3 : lives >= STARTING_LIVES / 2 ? 2 : 1;
  return (
    <section className="card">
      <div className="parade">
        {lives > 0 ? (
          <span className="stars" role="img" aria-label={`${stars} of 3 stars`}>
            {"★".repeat(stars)}
            <span>{"★".repeat(3 - stars)}</span>
          </span>
        ) : (
          <CreepPortrait kind="king" />
        )}
      </div>
      <h1>{lives > 0 ? "Victory!" : "The castle fell"}</h1>
      <p>
        {lives > 0
          ? `You held all ${WAVES.length} waves with ${lives} of ${STARTING_LIVES} lives left.`
          : `Overrun in wave ${wave + 1}. ${WAVES[wave].hint}`}
      </p>
      <Seats />
      <p>A new game gathers in {seconds}…</p>
    </section>
  );
}
