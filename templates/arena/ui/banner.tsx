import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { KILL_SCORE, Phase } from "../rules/balance.ts";
import { player } from "./connection.ts";
import { useStandings } from "./scores.tsx";

/** The big words in the middle: the countdown, the wait to respawn, and the podium. */
export function Banner(): ReactNode {
  const { state } = useRoom(player, ({ Round, Ship, Ships }, { slot = 0, tick, tickRate }) => {
    const { health, spawnTick } = Ship.getCursor(Ships.entities[slot]);
    const isPlaying = Round.phase === Phase.playing;
    if (isPlaying && health > 0) return undefined;
    return {
      phase: Round.phase,
      seconds: Math.ceil(((isPlaying ? spawnTick : Round.endTick) - tick) / tickRate),
    };
  });
  if (!state) return null;
  if (state.phase === Phase.podium) return <Podium seconds={state.seconds} />;
  return (
    <section className="banner">
      <h1>{state.phase === Phase.countdown ? "Afterglow" : "Destroyed"}</h1>
      <strong key={state.seconds}>{state.seconds || ""}</strong>
      <p>Shards score 1. Kills score {KILL_SCORE}.</p>
      <p className="keys">
        <kbd>WASD</kbd> fly <kbd>Mouse</kbd> aim and fire <kbd>Space</kbd> dash through bullets
      </p>
    </section>
  );
}

function Podium({ seconds }: { seconds: number }): ReactNode {
  const best = useStandings().filter(({ place }) => place <= 3);
  const winners = best.filter(({ place }) => place === 1).map(({ isOwn, name }) => (isOwn ? "You" : name));
  const verb = winners.length > 1 ? "tie" : best[0].isOwn ? "win" : "wins";
  return (
    <section className="banner">
      <h1>{`${new Intl.ListFormat("en").format(winners)} ${verb}`}</h1>
      <ol className="podium">
        {best.map(({ name, color, place, score, kills }) => (
          <li key={name} className="panel" data-place={place} style={{ color }}>
            <b>{name}</b>
            <span>{score}</span>
            <small>kills: {kills}</small>
          </li>
        ))}
      </ol>
      <p>Next round in {seconds}</p>
    </section>
  );
}
