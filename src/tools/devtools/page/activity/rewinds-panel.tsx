import { type ReactElement, useState } from "react";
import type { RoomSummary } from "../../../../runtime/runner/measurements.ts";
import type { ActivityView, RewindComparison, RewindValue } from "../../activity/api.ts";
import { ask, queryOf, useLoaded } from "../server.ts";
import { formatMs } from "../units.ts";
import { Datum, type PanelProps } from "./parts.tsx";
import { RewindPicture } from "./rewind-picture.tsx";

type Shot = RewindValue & { readonly tick: number };

interface RewindsPanelProps extends PanelProps<NonNullable<ActivityView["rewinds"]>> {
  readonly room: RoomSummary;
  /** The tick that is shown, unless the room is running on. */
  readonly stillTick: number | undefined;
  /** Changes whenever the same tick may look otherwise. */
  readonly edition: number | string;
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
        Calls of seenBy <small>newest first</small>
      </h2>
      {!shown && (
        <p className="note">
          {shots.length === 0
            ? "None yet for an input from a page."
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
                <td title={shot.sender}>{shot.sender}</td>
                <td>{shot.seenTick.toFixed(1)}</td>
                <td>{shot.rewoundTick.toFixed(1)}</td>
                <td className={shot.limit && "differs"}>
                  {shot.limit && <small>clamped </small>}
                  {formatMs(msOf(shot.tick - shot.rewoundTick, room))}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </>
  );
}

function Comparison({
  room,
  shot,
  maxRewindMs,
}: {
  readonly room: RoomSummary;
  readonly shot: Shot;
  readonly maxRewindMs: number | undefined;
}): ReactElement {
  const { tick, sender, kind, data, seenTick, rewoundTick, limit } = shot;
  const query = { ...queryOf(room), tick, seenTick, rewoundTick };
  const { value, error } = useLoaded(() => ask<RewindComparison>("activity/rewind", query), "");
  const back = (to: number): string => `tick ${to.toFixed(2)}, ${formatMs(msOf(tick - to, room))} back`;
  return (
    <section className="comparison" aria-label="The chosen rewind">
      <article>
        <header>
          <b>{sender}</b>
          <span className={`badge ${limit ? "clamped" : "answered"}`}>
            {limit ? "clamped" : "not clamped"}
          </span>
          <data>tick {tick}</data>
        </header>
        <Datum label={kind} text={data} />
        <Datum label="saw" text={back(seenTick)} />
        <Datum label="rewound" text={back(rewoundTick)} />
        {limit && (
          <p>
            It was tested {formatMs(msOf(rewoundTick - seenTick, room))} too late.{" "}
            {limit === "link"
              ? "The sender's round trip does not explain a screen that far behind. Its page may be drawing slowly."
              : `The server goes back no further than maxRewindMs, which is ${maxRewindMs}.`}
          </p>
        )}
      </article>
      {error && <pre className="banner bad">{error}</pre>}
      {value && !value.hasSeen && <p className="note">The log does not have the tick that the sender saw.</p>}
      {value && value.places.length > 0 && <RewindPicture places={value.places} axes={value.axes} />}
      {value && <Fields comparison={value} tick={tick} />}
    </section>
  );
}

function Fields({
  comparison: { fields, fieldCount },
  tick,
}: {
  readonly comparison: RewindComparison;
  readonly tick: number;
}): ReactElement {
  if (fieldCount === 0) return <p className="note">Nothing in the history changed in that time.</p>;
  return (
    <div className="wide">
      <table aria-label="Values that differ">
        <thead>
          <tr>
            <th>{fields.length < fieldCount ? `${fields.length} of ${fieldCount}` : "Value"}</th>
            <th>Saw</th>
            <th>Rewound</th>
            <th>Tick {tick - 1}</th>
          </tr>
        </thead>
        <tbody>
          {fields.map(({ path, seen = "–", rewound, present, differs }) => (
            <tr key={path} className={differs ? "differs" : undefined}>
              <td title={path}>{path}</td>
              <td>{seen}</td>
              <td>{rewound}</td>
              <td>{present}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function msOf(ticks: number, { tickRate }: RoomSummary): number {
  return Math.round((ticks * 1000) / tickRate);
}
