import type { CSSProperties, ReactNode } from "react";
import { SHELL, type View } from "../rules/state.ts";
import { chipsText, nameOf } from "./connection.ts";

/** The other seats, from this player's left to their right. */
export function Opponents({ view }: { view: View }): ReactNode {
  const { shell, table, result, players, handSizes } = view;
  const order = shell.seats
    .map((_, step) => (view.seat + 1 + step) % SHELL.seats)
    .filter((seat) => seat !== view.seat);
  return (
    <ul className="opponents">
      {order.map((seat) => {
        const { id, ready, abandoned } = shell.seats[seat];
        const player = players[seat];
        const size = handSizes[seat];
        const notes = {
          gathering: ready ? "Ready" : "Not ready",
          playing: ["Watching", "Last card!"][size] ?? `${size} cards`,
          gameover: result?.winner?.id === id ? "Winner" : "Good game",
        };
        const absence = abandoned ? "Left" : player?.isOnline === false && "Offline";
        return (
          <li
            key={seat}
            data-away={id === null || abandoned}
            data-turn={shell.phase === "playing" && table.turn === seat}
          >
            <span className="fan">
              {[...Array(size).keys()].map((place) => (
                <i key={place} className="card back" style={fanned(place, size)} />
              ))}
            </span>
            <span className="nameplate">
              <b>{id === null ? "Open seat" : nameOf(seat, view)}</b>
              <small>{id === null ? "Waiting…" : absence || notes[shell.phase]}</small>
              {player && !player.isBot && <small>{chipsText(player.chips)}</small>}
            </span>
          </li>
        );
      })}
    </ul>
  );
}

/** Tells the style sheet where a card is in a fan. */
export function fanned(place: number, size: number): CSSProperties {
  return { "--offset": place - (size - 1) / 2, "--size": size } as CSSProperties;
}
