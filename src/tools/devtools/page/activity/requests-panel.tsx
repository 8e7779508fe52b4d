import type { ReactElement } from "react";
import type { ActivityView } from "../../activity/api.ts";
import { PlayerName } from "../player-names.tsx";
import { Datum, type PanelProps, SpanLists, TickLink } from "./parts.tsx";
import { formatDuration } from "./times.ts";

export function RequestsPanel({
  view,
  nowMs,
  onVisit,
}: PanelProps<NonNullable<ActivityView["requests"]>>): ReactElement {
  return (
    <SpanLists view={view} open="Waiting for a reply" closed="Finished">
      {({ value: { id, name, data, peer }, from, to, end }) => (
        <>
          <header>
            <b title={id}>{name}</b>
            <span className={`badge ${end?.state ?? "waiting"}`}>{end?.state ?? "waiting"}</span>
            <time>{formatDuration((to?.atMs ?? nowMs) - from.atMs)}</time>
          </header>
          <Datum
            label="player"
            text={typeof peer === "number" ? `slot ${peer}` : peer && <PlayerName id={peer} />}
          />
          <Datum label="data" text={data} />
          <Datum label={end?.state === "failed" ? "error" : "answer"} text={end?.text} />
          <Datum label="threw" text={end?.thrown} />
          <Datum label="id" text={id} />
          <p>
            Asked in <TickLink tick={from.tick} onVisit={onVisit} />
            {to && (
              <>
                , {end?.state} in <TickLink tick={to.tick} onVisit={onVisit} />
              </>
            )}
          </p>
        </>
      )}
    </SpanLists>
  );
}
