import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { WAVES } from "../rules/waves.ts";
import { player, ROOM_NAME } from "./connection.ts";
import { Coin, Heart } from "./icons.tsx";
import { NewGame } from "./new-game.tsx";

export function TopBar(): ReactNode {
  // The selector's result is compared by its contents, so this renders only when one of these changes.
  const { state } = useRoom(player, ({ lives, gold, wave, spawned, creeps, shell }) => ({
    lives,
    gold,
    wave,
    beaten: spawned - creeps.length,
    phase: shell.phase,
  }));
  if (!state) return null;
  const { lives, gold, wave, beaten, phase } = state;
  const title = {
    gathering: "Gathering",
    playing: `Wave ${wave + 1} of ${WAVES.length}`,
    gameover: "Game over",
  };
  return (
    <header>
      <div className="plate purse">
        <span key={lives} className="lives" role="status" aria-label="Lives">
          <Heart /> {lives}
        </span>
        <span className="gold" role="status" aria-live="off" aria-label="Gold">
          <Coin /> {gold}
        </span>
      </div>
      <div className="plate progress">
        <b>{title[phase]}</b>
        <div>
          {WAVES.map(({ name, spawns }, index) => (
            <progress
              key={name}
              aria-label={name}
              max={spawns.length}
              value={index < wave ? spawns.length : index === wave ? beaten : 0}
            />
          ))}
        </div>
      </div>
      <Link />
      {phase === "playing" && <NewGame />}
    </header>
  );
}

function Link(): ReactNode {
  const { state: pingMs, status } = useRoom(player, (_, client) => Math.ceil(client.stats.rttMs / 5) * 5);
  return (
    <div className="plate link" title={status}>
      <i />
      <span>{status === "connected" ? `${ROOM_NAME} · ${pingMs} ms` : status}</span>
    </div>
  );
}
