import type { Color } from "chess.js";
import { type ReactNode, useEffect, useState } from "react";
import { turnOf, type View } from "../rules/state.ts";
import { COLOR_NAMES, Piece } from "./piece.tsx";
import { gainText, timeText } from "./words.ts";

interface Props {
  view: View;
  color: Color;
  place: "near" | "far";
  serverNow(): number;
}

/** A name and a clock. The page counts down by itself, so the server sends nothing while a player thinks. */
export function Player({ view, color, place, serverNow }: Props): ReactNode {
  const seat = view.seats[color];
  const isRunning = view.phase === "playing" && turnOf(view) === color;
  const [nowMs, setNowMs] = useState(serverNow);
  useEffect(() => {
    if (!isRunning) return undefined;
    const timer = setInterval(() => setNowMs(serverNow()), 100);
    return () => clearInterval(timer);
  }, [isRunning, serverNow]);
  const usedMs = isRunning ? Math.max(0, nowMs - view.turnStartedAtMs) : 0;
  const leftMs = Math.max(0, (seat?.leftMs ?? 0) - usedMs);
  const whiteGain = view.result?.whiteGain ?? null;

  return (
    <section className={`player ${place}`} aria-label={COLOR_NAMES[color]}>
      <Piece type="k" color={color} />
      <div>
        <b>{seat?.name ?? "Empty seat"}</b>
        <small>
          {seat && (seat.isComputer ? "Unrated" : seat.rating)}
          {whiteGain !== null && <em>{gainText(color === "w" ? whiteGain : -whiteGain)}</em>}
          {seat?.isOnline === false && view.phase !== "over" && <em className="offline">offline</em>}
        </small>
      </div>
      {seat && (
        <time role="timer" data-running={isRunning} data-low={leftMs < 10_000}>
          {timeText(leftMs)}
        </time>
      )}
    </section>
  );
}
