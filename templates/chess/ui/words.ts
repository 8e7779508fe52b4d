import { other, type Result, turnOf, type View } from "../rules/state.ts";
import { COLOR_NAMES } from "./piece.tsx";

const REASONS: Record<Result["reason"], string> = {
  checkmate: "by checkmate",
  time: "on time",
  resignation: "by resignation",
  aborted: "before both had moved",
  stalemate: "by stalemate",
  repetition: "by repetition",
  "fifty-moves": "by the fifty-move rule",
  material: "with too few pieces to mate",
  agreement: "by agreement",
};

/** How the game stands, in a few words and a few more. */
export function headlineOf(view: View): [string, string] {
  const { you, result, seats, drawOffer, moves } = view;
  if (view.phase === "waiting") return ["Waiting for an opponent", ""];
  if (result) {
    const { winner, reason } = result;
    if (winner === null) return [reason === "aborted" ? "Called off" : "Drawn", REASONS[reason]];
    if (you === null) return [`${COLOR_NAMES[winner]} wins`, REASONS[reason]];
    return [winner === you ? "You win" : "You lose", REASONS[reason]];
  }
  const check = moves.at(-1)?.endsWith("+") ? "Check" : "";
  if (you === null) return [`${COLOR_NAMES[turnOf(view)]} to move`, check];
  const headline = turnOf(view) === you ? "Your turn" : "Their turn";
  if (drawOffer === other(you)) return [headline, "Your opponent offers a draw"];
  return [headline, seats[other(you)]?.isOnline ? check : "Your opponent is offline"];
}

export function timeText(leftMs: number): string {
  if (leftMs < 10_000) return `0:0${(Math.floor(leftMs / 100) / 10).toFixed(1)}`;
  const seconds = Math.floor(leftMs / 1000);
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (hours >= 24) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  if (hours >= 1) return `${hours}h ${minutes % 60}m`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
}

export function gainText(gain: number): string {
  return gain < 0 ? `−${-gain}` : `+${gain}`;
}
