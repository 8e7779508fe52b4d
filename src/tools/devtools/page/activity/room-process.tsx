import type { ReactElement } from "react";
import type { Measurements, RoomSummary } from "../../../../runtime/runner/measurements.ts";
import { ask, queryOf, useLoaded } from "../server.ts";
import { formatCount } from "../units.ts";
import { formatTime } from "./times.ts";
import "./activity.css";

const PURPOSES = { light: "", heavy: ", for heavy rooms", suspect: ", for rooms that have ended a worker" };

/** Which process runs a room, and whether the room sleeps. */
export function RoomProcess({ room }: { readonly room: RoomSummary }): ReactElement {
  const query = { ...queryOf(room), after: Number.MAX_SAFE_INTEGER };
  const { value } = useLoaded(() => ask<Measurements>("measurements", query), room.id, 1000);
  const { worker, sleep } = value ?? {};
  return (
    <section className="process" aria-label="Process">
      {worker && (
        <p>
          <b>Worker {worker.pid}</b>
          {PURPOSES[worker.kind]}: {formatCount(worker.roomCount, "room")}, {Math.round(100 * worker.busy)}%
          busy
        </p>
      )}
      {value && !worker && <b>Main process</b>}
      {sleep && (
        <p>
          <b>Asleep</b> since {formatTime(sleep.sinceMs)}, until an input
          {sleep.timerAtMs !== undefined && ` or its timer at ${formatTime(sleep.timerAtMs)}`}
        </p>
      )}
    </section>
  );
}
