import type { ReactElement } from "react";
import type { ActivityView } from "../../activity/api.ts";
import { Datum, type PanelProps, SpanLists, TickLink } from "./parts.tsx";
import { formatDue, formatTime } from "./times.ts";

export function TimersPanel({
  view,
  nowMs,
  onVisit,
}: PanelProps<NonNullable<ActivityView["timers"]>>): ReactElement {
  return (
    <SpanLists view={view} open="Pending timers" closed="Fired or cleared">
      {({ value: { name, data, dueAtMs }, from, to, end }) => (
        <>
          <header>
            <b>{name}</b>
            <span className={`badge ${end ?? "waiting"}`}>{end ?? formatDue(dueAtMs, nowMs)}</span>
            <time title={`${dueAtMs} ms since 1970`}>due {formatTime(dueAtMs)}</time>
          </header>
          <Datum label="data" text={data} />
          <p>
            Set in <TickLink tick={from.tick} onVisit={onVisit} />
            {to && (
              <>
                , {end} in <TickLink tick={to.tick} onVisit={onVisit} />
              </>
            )}
          </p>
        </>
      )}
    </SpanLists>
  );
}
