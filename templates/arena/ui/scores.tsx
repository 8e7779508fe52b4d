import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { PILOTS } from "../draw/palette.ts";
import { player } from "./connection.ts";

export interface Standing {
  readonly name: string;
  readonly color: string;
  readonly score: number;
  readonly kills: number;
  readonly pilot: "you" | "player" | "bot";
}

/** Every seat, best first. */
export function useStandings(): Standing[] {
  const { state } = useRoom(player, ({ Seat }, { slot }) =>
    PILOTS.map(
      (pilot, seat): Standing => ({
        ...pilot,
        score: Seat.score[seat],
        kills: Seat.kills[seat],
        pilot: seat === slot ? "you" : Seat.isHuman[seat] ? "player" : "bot",
      }),
    ).sort((a, b) => b.score - a.score),
  );
  return state ?? [];
}

export function Scores(): ReactNode {
  return (
    <ol className="scores panel" aria-label="Scores">
      {useStandings().map(({ name, color, score, pilot }) => (
        <li key={name} data-pilot={pilot}>
          <b style={{ color }}>{name}</b>
          <small>{pilot}</small>
          <span>{score}</span>
        </li>
      ))}
    </ol>
  );
}
