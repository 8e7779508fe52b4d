import type { ReactNode } from "react";
import { useRoom } from "tickwork/react";
import { SEAT_COLORS } from "../draw/shapes.ts";
import { waitingPeople } from "../rules/seating.ts";
import type { State } from "../rules/state.ts";
import type { BotSwitch } from "./bot.tsx";
import { OWN_ROOM_URL, player, useSeat } from "./connection.ts";

/** Who is in each seat, with whatever this player can do about it. */
export function Seats({ bot }: { bot?: BotSwitch }): ReactNode {
  const mine = useSeat();
  const { state: seats = [] } = useRoom(player, (state) =>
    state.shell.seats.map((_, seat) => describeSeat(state, seat)),
  );
  return (
    <ul className="seats">
      {seats.map(({ seat, name, note, free, abandoned, isBot }) => (
        <li key={seat} className={free ? "plate free" : "plate"} data-mine={seat === mine}>
          <i style={{ background: SEAT_COLORS[seat] }}>{seat + 1}</i>
          <span>
            <b>{seat === mine ? "You" : name}</b>
            <small>{note}</small>
          </span>
          {bot && abandoned && mine !== -1 && !bot.on && (
            <button type="button" className="button small" onClick={() => bot.set(true)}>
              Add bot
            </button>
          )}
          {bot?.on && isBot && (
            <button type="button" className="dismiss" onClick={() => bot.set(false)}>
              Dismiss
            </button>
          )}
        </li>
      ))}
      {bot && mine === -1 && (
        <li className="plate watching">
          You are watching until you get a seat. <a href={OWN_ROOM_URL}>Start your own game</a>
        </li>
      )}
    </ul>
  );
}

interface SeatLabel {
  seat: number;
  name: string;
  note: string;
  free?: boolean;
  abandoned?: boolean;
  isBot?: boolean;
}

function describeSeat(state: State, seat: number): SeatLabel {
  const { id, ready, abandoned } = state.shell.seats[seat];
  const holder = state.members.find((member) => member.id === id);
  if (!holder)
    return { seat, name: "Open seat", note: abandoned ? "Player left" : "Waiting…", free: true, abandoned };
  const { isBot, isAway } = holder;
  const label = { seat, name: isBot ? "Bot" : `Player ${seat + 1}`, isBot };
  if (isAway) return { ...label, note: "Away" };
  if (state.shell.phase === "gathering") return { ...label, note: ready ? "Ready ✓" : "Not ready" };
  const waiting = waitingPeople(state).length;
  if (isBot && waiting > 0) return { ...label, note: `${waiting} waiting` };
  const { kills } = state.scores[seat];
  return { ...label, note: kills === 1 ? "1 kill" : `${kills} kills` };
}
