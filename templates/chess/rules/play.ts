import { Chess, type Color } from "chess.js";
import type { Ctx } from "tickwork";
import { isDaily, timeAfterMove } from "./clocks.ts";
import { report } from "./news.ts";
import { type Draw, other, positionIn, type Result, type Seat, type State, turnOf } from "./state.ts";

/** The most that one game can change a rating by. */
const ELO_K = 32;
const COMPUTER_THINKS_MS = 500;

export interface Move {
  readonly from: string;
  readonly to: string;
  readonly promotion?: string;
}

export function startTurn(state: State, ctx: Ctx): void {
  const seat = state.seats[turnOf(state)] as Seat;
  state.turnStartedAtMs = ctx.now;
  // It fires with nobody connected, and after a restart.
  ctx.setTimer("flag", ctx.now + seat.leftMs);
  if (seat.id === null) ctx.setTimer("computer", ctx.now + COMPUTER_THINKS_MS);
  if (isDaily(state.clock) || state.moves.length === 0) report(state, ctx);
}

/** For whoever's turn it is. A move that is not legal is ignored. */
export function makeMove(state: State, { from, to, promotion }: Move, ctx: Ctx): void {
  const chess = new Chess(state.fen);
  const move = chess
    .moves({ verbose: true })
    .find((legal) => legal.from === from && legal.to === to && legal.promotion === promotion);
  if (!move) return;
  const seat = stopClock(state, ctx);
  seat.leftMs = timeAfterMove(state.clock, seat.leftMs);
  chess.move(move);
  state.fen = chess.fen();
  state.moves.push(move.san);
  if (move.captured || move.piece === "p") state.positions = [];
  state.positions.push(positionIn(state.fen));
  if (state.drawOffer !== move.color) state.drawOffer = null;

  const draw = drawIn(chess, state.positions);
  if (chess.isCheckmate()) finish(state, move.color, "checkmate", ctx);
  else if (draw) finish(state, null, draw, ctx);
  else startTurn(state, ctx);
}

export function dropFlag(state: State, ctx: Ctx): void {
  const winner = other(turnOf(state));
  const pieces = new Chess(state.fen).board().flat();
  // A bare king cannot mate, so it cannot win on time.
  const canWin = pieces.some((piece) => piece?.color === winner && piece.type !== "k");
  finish(state, canWin ? winner : null, "time", ctx);
}

/** A game that ends before both have moved counts for nothing. */
export function finish(state: State, winner: Color | null, reason: Result["reason"], ctx: Ctx): void {
  if (state.phase === "playing") stopClock(state, ctx);
  state.phase = "over";
  state.drawOffer = null;
  state.result =
    state.moves.length < 2
      ? { winner: null, reason: "aborted", whiteGain: null }
      : { winner, reason, whiteGain: whiteGainOf(state, winner) };
  for (const timer of ["flag", "computer"]) ctx.clearTimer(timer);
  report(state, ctx);
}

function stopClock(state: State, ctx: Ctx): Seat {
  const seat = state.seats[turnOf(state)] as Seat;
  seat.leftMs = Math.max(0, seat.leftMs - (ctx.now - state.turnStartedAtMs));
  state.turnStartedAtMs = ctx.now;
  return seat;
}

function drawIn(chess: Chess, positions: readonly string[]): Draw | undefined {
  if (chess.isStalemate()) return "stalemate";
  if (chess.isInsufficientMaterial()) return "material";
  if (chess.isDrawByFiftyMoves()) return "fifty-moves";
  return positions.filter((position) => position === positions.at(-1)).length >= 3 ? "repetition" : undefined;
}

/** A change, and never a new total: each player's other games may end before or after this one. */
function whiteGainOf({ seats: { w, b } }: State, winner: Color | null): number | null {
  if (!w?.id || !b?.id) return null;
  const expected = 1 / (1 + 10 ** ((b.rating - w.rating) / 400));
  const score = winner === null ? 0.5 : Number(winner === "w");
  return Math.round(ELO_K * (score - expected));
}
