import type { Color } from "chess.js";
import type { Ctx } from "tickwork";
import { type ClockId, isDaily } from "./clocks.ts";
import { COLORS, other, type Seat, type State, turnOf } from "./state.ts";

/** A game as one of its players' records has it. */
export interface Summary {
  readonly clock: ClockId;
  readonly color: Color;
  /** `null` while the game waits for one. */
  readonly opponent: string | null;
  /** Grows with each report, as they may arrive out of order. */
  readonly step: number;
  readonly state: "waiting" | "playing" | "your-turn" | "won" | "lost" | "drawn" | "aborted";
  /** Of the player's rating. */
  readonly gain: number;
}

/** What the server's `onReport` is told, for one player. */
export interface News {
  readonly player: Pick<Seat, "name" | "inbox" | "isOnline"> & { readonly id: string };
  readonly summary: Summary;
}

/** One report for each player, so that trouble with one's record does not hold up the other's. */
export function report(state: State, ctx: Ctx): void {
  for (const color of COLORS) {
    const seat = state.seats[color];
    if (!seat?.id) continue;
    const { id, name, inbox, isOnline } = seat;
    const summary: Summary = {
      clock: state.clock,
      color,
      opponent: state.seats[other(color)]?.name ?? null,
      step: state.moves.length + ["waiting", "playing", "over"].indexOf(state.phase),
      state: stateFor(state, color),
      gain: (state.result?.whiteGain ?? 0) * (color === "w" ? 1 : -1),
    };
    ctx.report({ player: { id, name, inbox, isOnline }, summary } satisfies News);
  }
}

function stateFor(state: State, color: Color): Summary["state"] {
  const { phase, result, clock } = state;
  if (phase === "waiting") return "waiting";
  if (!result) return isDaily(clock) && turnOf(state) === color ? "your-turn" : "playing";
  if (result.reason === "aborted") return "aborted";
  if (result.winner === null) return "drawn";
  return result.winner === color ? "won" : "lost";
}
