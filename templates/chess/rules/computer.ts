import { Chess, type Move } from "chess.js";
import { other } from "./state.ts";

const VALUES = { p: 1, n: 3, b: 3, r: 5, q: 9, k: 0 };

/** A beginner: it mates if it can, takes what it can, and tries not to put a piece where it is taken. */
export function chooseMove(fen: string, random: () => number): Move {
  const chess = new Chess(fen);
  const scored = chess.moves({ verbose: true }).map((move) => {
    const gain = VALUES[move.captured ?? "k"] + VALUES[move.promotion ?? "k"];
    const risk = (square: Move["to"]): number =>
      chess.isAttacked(square, other(move.color)) ? VALUES[move.piece] : 0;
    const mate = move.san.endsWith("#") ? 100 : 0;
    return { move, score: mate + gain - risk(move.to) + risk(move.from) / 2 + random() / 2 };
  });
  return scored.reduce((best, next) => (next.score > best.score ? next : best)).move;
}
