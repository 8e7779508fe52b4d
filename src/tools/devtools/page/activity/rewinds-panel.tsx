import { type ReactElement, useState } from "react";
import type { RoomSummary } from "../../../../runtime/runner/measurements.ts";
import type { ActivityView } from "../../activity/api.ts";
import { PlayerName } from "../player-names.tsx";
import { type PanelProps, TickLink } from "./parts.tsx";
import { Comparison, formatRewind, type Shot } from "./rewind-comparison.tsx";

interface RewindsPanelProps extends PanelProps<NonNullable<ActivityView["rewinds"]>> {
  readonly room: RoomSummary;
  /** The tick that is shown, unless the room is running on. */
  readonly stillTick: number | undefined;
  /** Changes whenever the same tick may look otherwise. */
  readonly edition: string;
}

export function RewindsPanel({ view, room, stillTick, edition, onVisit }: RewindsPanelProps): ReactElement {
  const [chosen, choose] = useState<Shot>();
  const shots = view.closed.map(({ value, from }): Shot => ({ ...value, tick: from.tick }));
  const isChosen = (shot: Shot): boolean => shot.tick === chosen?.tick && shot.index === chosen.index;
  // Comparing plays the log, which is too dear to do for each shot of a running room.
  const shown =
    stillTick === undefined
      ? undefined
      : (shots.find((shot) => shot.tick === stillTick && isChosen(shot)) ?? shots.at(0));
  const visit = (shot: Shot): void => {
    choose(shot);
    onVisit(shot.tick);
  };
  return (
    <>
      {view.isPartial && <p className="banner">The devtools no longer have this tick's rewinds.</p>}
      {shown && (
        <Comparison
          key={`${shown.tick} ${shown.index} ${edition}`}
          room={room}
          shot={shown}
          maxRewindMs={view.maxRewindMs}
        />
      )}
      <h2>
        Rewound inputs <small>newest first</small>
        {view.nextTick !== undefined && (
          <small className="next">
            The next is in <TickLink tick={view.nextTick} onVisit={onVisit} />
          </small>
        )}
      </h2>
      {!shown && (
        <p className="note">
          {shots.length === 0
            ? "The game has not yet called seenBy for a page's input."
            : "Choose one to see what its sender saw beside what the server rewound to."}
        </p>
      )}
      {shots.length > 0 && (
        <table className="shots" aria-label="Rewinds">
          <thead>
            <tr>
              <th>Tick</th>
              <th>Sender</th>
              <th>Saw</th>
              <th>Rewound</th>
              <th>By</th>
            </tr>
          </thead>
          <tbody>
            {shots.map((shot) => (
              <tr key={`${shot.tick} ${shot.index}`} aria-current={shot === shown}>
                <td>
                  <button type="button" className="link" onClick={() => visit(shot)}>
                    {shot.tick}
                  </button>
                </td>
                <td>
                  <PlayerName id={shot.sender} />
                </td>
                <td>{shot.seenTick.toFixed(1)}</td>
                <td>{shot.rewoundTick.toFixed(1)}</td>
                <td className={shot.limit && "differs"}>
                  {shot.limit && <small>clamped </small>}
                  {formatRewind(shot.tick - shot.rewoundTick, room)}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}
