import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { SEAT_COLORS } from "../draw/shapes.ts";
import type { BotSwitch } from "./bot.tsx";
import { player, sendOrder, useSeat } from "./connection.ts";

/** Who is in each seat, with whatever this player can do about it. */
export function Seats({ bot }: { bot?: BotSwitch }): ReactNode {
  const mine = useSeat();
  const { state: seats = [] } = useRoom(player, ({ shell, scores, pointers }) =>
    shell.seats.map(({ id, ready, abandoned }, seat) => ({
      seat,
      free: id === null || abandoned,
      isBot: pointers[seat]?.bot,
      note: shell.phase === "gathering" ? (ready ? "Ready ✓" : "Not ready") : `${scores[seat].kills} kills`,
      abandoned,
    })),
  );
  const full = seats.every(({ free }) => !free);
  return (
    <ul className="seats">
      {seats.map(({ seat, free, isBot, note, abandoned }) => (
        <li key={seat} className={free ? "plate free" : "plate"} data-mine={seat === mine}>
          <i style={{ background: SEAT_COLORS[seat] }}>{seat + 1}</i>
          <span>
            <b>{free ? "Open seat" : seat === mine ? "You" : isBot ? "Bot" : `Player ${seat + 1}`}</b>
            <small>{abandoned ? "Player left" : free ? "Waiting…" : note}</small>
          </span>
          {bot && free && mine === -1 && (
            <Action onClick={() => sendOrder({ type: "ready" })}>Take seat</Action>
          )}
          {bot && abandoned && mine !== -1 && !bot.on && (
            <Action onClick={() => bot.set(true)}>Add bot</Action>
          )}
          {bot?.on && isBot && (
            <button type="button" className="dismiss" onClick={() => bot.set(false)}>
              Dismiss
            </button>
          )}
        </li>
      ))}
      {bot && full && mine === -1 && (
        <li className="plate watching">
          You are watching.{" "}
          <a href={`?room=${Math.random().toString(36).slice(2, 7)}`}>Start your own game</a>
        </li>
      )}
    </ul>
  );
}

function Action({ onClick, children }: { onClick(): void; children: string }): ReactNode {
  return (
    <button type="button" className="button small" onClick={onClick}>
      {children}
    </button>
  );
}
