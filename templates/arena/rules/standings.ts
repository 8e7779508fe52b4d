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

interface Scored {
  readonly Round: Round;
  readonly Result: Result;
  readonly Seat: Seat;
}

/** The scores and kills to show, by seat. During the podium they are how the round ended. */
export function tallyOf({ Round, Result, Seat }: Scored): Result | Seat {
  return Round.phase === Phase.podium ? Result : Seat;
}

/** Every seat, best first, for the player in `slot`. */
export function standingsOf(state: Scored, slot: number | undefined): Standing[] {
  const { Round, Seat } = state;
  const isOver = Round.phase === Phase.podium;
  const { score: scores, kills } = tallyOf(state);
  return Array.from(scores, (score, seat) => ({
    seat,
    place: 1 + scores.filter((other) => other > score).length,
    score,
    kills: kills[seat],
    isOwn: seat === slot && (!isOver || Seat.finishedRound[seat] === Round.number),
  })).sort((a, b) => a.place - b.place);
}
