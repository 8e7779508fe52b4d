import { type ReactNode, useEffect, useState } from "react";
import { PILOTS } from "../draw/palette.ts";
import type { ArenaClient } from "../draw/tracks.ts";
import { type Blow, Destroyed } from "../rules/signals.ts";

const LINES = 4;

/** Who destroyed whom. Words cannot be taken back as sparks can, so it waits for `Verified`. */
export function Feed({ client }: { client: ArenaClient }): ReactNode {
  const [lines, setLines] = useState<(Blow & { tick: number })[]>([]);
  useEffect(
    () =>
      client.signal(Destroyed).Verified.subscribe(({ tick, data }) => {
        setLines((earlier) => [...earlier, { ...data, tick }].slice(-LINES));
      }),
    [client],
  );
  const nameOf = (seat: number): ReactNode => (
    <b style={{ color: PILOTS[seat].color }}>{seat === client.slot ? "You" : PILOTS[seat].name}</b>
  );
  return (
    <ul className="feed">
      {lines.map(({ tick, seat, by }) => (
        <li key={`${tick} ${seat}`} className="panel">
          {nameOf(by)} destroyed {nameOf(seat)}
        </li>
      ))}
    </ul>
  );
}
