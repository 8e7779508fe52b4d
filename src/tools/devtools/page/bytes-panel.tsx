import { type ReactElement, useState } from "react";
import type { RoomSummary } from "../../../runtime/runner/measurements.ts";
import type { BytesView } from "../api.ts";
import { Icon } from "./icon.tsx";
import { PlayerName } from "./player-names.tsx";
import { ask, queryOf, useLoaded } from "./server.ts";
import { formatBytes } from "./units.ts";
import type { TimeTravel } from "./use-time-travel.ts";

export function BytesPanel({
  room,
  travel,
}: {
  readonly room: RoomSummary;
  readonly travel: TimeTravel;
}): ReactElement {
  const [measurings, setMeasurings] = useState(0);
  const { pastTick: tick } = travel;
  const { value, error } = useLoaded(
    () => ask<BytesView>("bytes", queryOf(room), { tick, rerun: travel.rerun?.id }),
    `${tick} ${travel.rerun?.id} ${travel.edition} ${measurings}`,
  );
  const view = error === undefined ? value : undefined;
  const dearest = view?.paths.at(0)?.bytesPerUpdate || 1;
  return (
    <div className="bytes">
      {error && <pre className="banner bad">{error}</pre>}
      <header>
        <p>
          <b>{view ? formatBytes(view.bytesPerUpdate) : "…"}</b> an update
        </p>
        <p>
          <b>{view ? formatBytes(view.snapshotBytes) : "…"}</b> a snapshot
        </p>
        <button type="button" onClick={() => setMeasurings(measurings + 1)}>
          <Icon name="again" /> Measure again
        </button>
      </header>
      {view && (
        <p className="note">
          {room.sync === "rollback"
            ? "Under rollback only inputs travel. This is what state sync would send"
            : "What state sync sends"}{" "}
          to <PlayerName id={view.viewer} /> in ticks {view.firstTick} to {view.lastTick}, without packet
          headers. The shares are estimates.
        </p>
      )}
      <table aria-label="Bytes by state path">
        <thead>
          <tr>
            <th>Path</th>
            <th>Values</th>
            <th>An update</th>
            <th>Share</th>
          </tr>
        </thead>
        <tbody>
          {view?.paths.map(({ path, count, bytesPerUpdate }) => (
            <tr key={path} className={bytesPerUpdate === 0 ? "still" : undefined}>
              <td title={path}>{path}</td>
              <td>{count}</td>
              <td>{bytesPerUpdate === 0 ? "–" : formatBytes(bytesPerUpdate)}</td>
              <td className="share">
                <i style={{ width: `${(70 * bytesPerUpdate) / dearest}%` }} />
                {bytesPerUpdate > 0 && `${Math.round((100 * bytesPerUpdate) / view.bytesPerUpdate) || "<1"}%`}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
