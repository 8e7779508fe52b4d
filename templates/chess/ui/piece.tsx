import type { Color, PieceSymbol } from "chess.js";
import type { ReactNode } from "react";

export const PIECE_NAMES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
export const COLOR_NAMES = { w: "White", b: "Black" };

const ball = (x: number, y: number, r: number): string =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const collar = (y: number, width: number): string =>
  `M${50 - width / 2} ${y}h${width}a3.5 3.5 0 0 1 0 7h${-width}a3.5 3.5 0 0 1 0-7z`;
const BASE = "M25 88v-4q0-7 7-7h36q7 0 7 7v4z";

/** In a square of 100: the parts from back to front, and then the lines on them. */
const SHAPES: Record<PieceSymbol, { parts: string[]; lines?: string }> = {
  p: { parts: ["M43 50h14q0 17 9 27h-32q9-10 9-27z", ball(50, 33, 12), collar(44, 22)] },
  n: {
    parts: [
      "M33 77c0-13 10-18 15-30c-5 4-10 4-14 7c-3 3-5 5-9 3c-4-2-7-5-5-10c4-7 9-13 12-19c2-3 5-5 8-6l1-10l9 8c17 2 25 22 20 57z",
    ],
    lines: "M38 33l2-1M26 49v.1M54 29c8 6 10 20 8 39",
  },
  b: {
    parts: [
      "M42 60h16q1 11 9 17h-34q8-6 9-17z",
      "M50 18c11 8 17 17 17 25c0 6-4 11-8 13h-18c-4-2-8-7-8-13c0-8 6-17 17-25z",
      ball(50, 14, 4.5),
      collar(55, 25),
    ],
    lines: "M56 32l-7 11",
  },
  r: {
    parts: ["M37 40h26l4 37h-34z", "M28 17h10v8h7v-8h10v8h7v-8h10v17l-8 7h-28l-8-7z"],
    lines: "M36 33h28",
  },
  q: {
    parts: [
      "M33 71L18 32l18 19l-3-28l12 25l5-30l5 30l12-25l-3 28l18-19l-15 39z",
      ...[ball(17, 30, 4.5), ball(33, 21, 4.5), ball(50, 16, 4.5), ball(67, 21, 4.5), ball(83, 30, 4.5)],
      collar(70, 34),
    ],
    lines: "M39 62q11-4 22 0",
  },
  k: {
    parts: [
      "M46.5 7h7v6h6v7h-6v10h-7v-10h-6v-7h6z",
      "M50 28c10 0 11 10 8 18h-16c-3-8-2-18 8-18z",
      "M33 71c-4-10-15-15-15-26c0-13 22-15 32 2c10-17 32-15 32-2c0 11-11 16-15 26z",
      collar(70, 34),
    ],
    lines: "M50 49v14",
  },
};

export function Piece({ type, color }: { type: PieceSymbol; color: Color }): ReactNode {
  const { parts, lines } = SHAPES[type];
  return (
    <svg className="piece" data-color={color} viewBox="0 0 100 100" aria-hidden="true">
      {[...parts, BASE].map((path) => (
        <path key={path} d={path} />
      ))}
      {lines && <path className="lines" d={lines} />}
    </svg>
  );
}
