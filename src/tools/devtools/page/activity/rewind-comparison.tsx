import { type ReactElement, useState } from "react";
import type { RoomSummary } from "../../../../runtime/runner/measurements.ts";
import type { RewindComparison, RewindValue } from "../../activity/api.ts";
import { PlayerName } from "../player-names.tsx";
import { ask, queryOf, useLoaded } from "../server.ts";
import { formatMs } from "../units.ts";
import { Datum } from "./parts.tsx";
import { type Place, pointsOf, RewindPicture } from "./rewind-picture.tsx";

const NEIGHBOURS = 5;
const [ALL, NEAR] = ["All", "Near the sender"];

export type Shot = RewindValue & { readonly tick: number };

export interface ComparisonProps {
  readonly room: RoomSummary;
  readonly shot: Shot;
  readonly maxRewindMs: number | undefined;
}

/** What one input's sender saw, beside what the server rewound to. */
export function Comparison({ room, shot, maxRewindMs }: ComparisonProps): ReactElement {
  const { tick, sender, kind, data, seenTick, rewoundTick, limit } = shot;
  const query = { ...queryOf(room), tick, seenTick, rewoundTick };
  const { value, error } = useLoaded(() => ask<RewindComparison>("activity/rewind", query), "");
  const back = (to: number): string =>
    `tick ${to.toFixed(2)}, ${formatRewind(Math.abs(tick - to), room)} ${to > tick ? "ahead" : "back"}`;
  return (
    <section className="comparison" aria-label="The chosen rewind">
      <article>
        <header>
          <b>
            <PlayerName id={sender} />
          </b>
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
            It was tested {formatRewind(rewoundTick - seenTick, room)} too late.{" "}
            {limit === "link"
              ? "The sender's round trip does not explain a screen that far behind. Its page may be drawing slowly."
              : `The server goes back no further than maxRewindMs, which is ${maxRewindMs}.`}
          </p>
        )}
      </article>
      {error && <pre className="banner bad">{error}</pre>}
      {value && !value.hasSeen && (
        <p className="note">
          {seenTick > tick - 1
            ? "The sender saw its own prediction, which the server does not have."
            : "The log no longer has the tick that the sender saw."}
        </p>
      )}
      {value && <Sights comparison={value} senderId={sender} />}
    </section>
  );
}

export function formatRewind(ticks: number, { tickRate }: RoomSummary): string {
  return formatMs(Math.round((ticks * 1000) / tickRate));
}

function Sights({
  comparison: { places, axes, fields, fieldCount },
  senderId,
}: {
  readonly comparison: RewindComparison;
  readonly senderId: string;
}): ReactElement {
  const sender = places.find(({ path }) => path.split(".").some((key) => key.replace("#", "") === senderId));
  const [closeUp, setCloseUp] = useState(sender ? NEAR : ALL);
  const chosen =
    sender && closeUp === NEAR ? nearest(places, sender) : places.filter(({ path }) => path === closeUp);
  const rows = fields.filter(
    (field) => closeUp === ALL || chosen.some(({ path }) => field.path.startsWith(`${path}.`)),
  );
  return (
    <>
      {places.length > 0 && (
        <figure className="picture">
          <RewindPicture places={closeUp === ALL ? places : chosen} sender={sender} />
          <figcaption>
            <span className="seen">◯ saw</span>
            <span className="rewound">● rewound</span>
            <span className="present">● present</span>
            <span>
              {axes[0]} → {axes[1]} ↓
            </span>
            <select aria-label="Close up" value={closeUp} onChange={({ target }) => setCloseUp(target.value)}>
              {[ALL, sender && NEAR, ...places.map(({ path }) => path)].map(
                (name) => name && <option key={name}>{name}</option>,
              )}
            </select>
          </figcaption>
        </figure>
      )}
      {rows.length === 0 ? (
        <p className="note">No value changed in that time.</p>
      ) : (
        <div className="wide">
          <table aria-label="Values that differ">
            <thead>
              <tr>
                <th>{fields.length < fieldCount ? `Of the first ${fields.length}` : "Value"}</th>
                <th>Saw</th>
                <th>Rewound</th>
                <th>Present</th>
              </tr>
            </thead>
            <tbody>
              {rows.map(({ path, seen = "–", rewound, present, differs }) => (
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
      )}
    </>
  );
}

function nearest(places: readonly Place[], to: Place): Place[] {
  const [[x, y]] = pointsOf(to);
  const distanceOf = (place: Place): number =>
    Math.hypot(pointsOf(place)[0][0] - x, pointsOf(place)[0][1] - y);
  return places.toSorted((a, b) => distanceOf(a) - distanceOf(b)).slice(0, 1 + NEIGHBOURS);
}
