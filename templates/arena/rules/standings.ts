import type { Result, Round, Seat } from "../code-gen/core.ts";
import { Phase } from "./balance.ts";

export interface Standing {
  readonly seat: number;
  /** From 1. Equal scores share a place. */
  readonly place: number;
  readonly score: number;
  readonly kills: number;
  readonly isOwn: boolean;
}

/** Every seat, best first, for the player in `slot`. During the podium it is how the round ended. */
export function standingsOf(
  { Round, Result, Seat }: { Round: Round; Result: Result; Seat: Seat },
  slot: number | undefined,
): Standing[] {
  const isOver = Round.phase === Phase.podium;
  const { score: scores, kills } = isOver ? Result : Seat;
  return Array.from(scores, (score, seat) => ({
    seat,
    place: 1 + scores.filter((other) => other > score).length,
    score,
    kills: kills[seat],
    isOwn: seat === slot && (!isOver || Seat.finishedRound[seat] === Round.number),
  })).sort((a, b) => a.place - b.place);
}
