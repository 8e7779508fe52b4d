import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { PILOTS } from "../draw/palette.ts";
import { type Standing, standingsOf } from "../rules/standings.ts";
import { player } from "./connection.ts";

export interface Row extends Standing {
  readonly name: string;
  readonly color: string;
  readonly pilot: "you" | "player" | "bot";
}

/** Every seat, best first. */
export function useStandings(): Row[] {
  const { state } = useRoom(player, (core, { slot }) =>
    standingsOf(core, slot).map(
      (standing): Row => ({
        ...standing,
        ...PILOTS[standing.seat],
        pilot: standing.isOwn ? "you" : core.Seat.isHuman[standing.seat] ? "player" : "bot",
      }),
    ),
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
