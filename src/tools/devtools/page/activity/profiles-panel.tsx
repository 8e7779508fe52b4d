import type { ReactElement } from "react";
import type { ActivityView } from "../../activity/api.ts";
import { PlayerName } from "../player-names.tsx";
import { formatBytes } from "../units.ts";
import { Datum, type PanelProps, SpanLists, TickLink } from "./parts.tsx";

export function ProfilesPanel({
  view,
  onVisit,
}: PanelProps<NonNullable<ActivityView["profiles"]>>): ReactElement {
  return (
    <SpanLists view={view} open="Profiles that the room holds" closed="Given up">
      {({ value: { player, json, isSaved }, from, to }) => (
        <>
          <header>
            <b>
              <PlayerName id={player} />
            </b>
            <span className="badge">{view.name}</span>
            <data>{json === undefined ? "no record yet" : formatBytes(new Blob([json]).size)}</data>
          </header>
          <Datum label="record" text={json} />
          <p>
            {isSaved ? "Saved" : "Taken"} in <TickLink tick={from.tick} onVisit={onVisit} />
            {to && (
              <>
                , given up in <TickLink tick={to.tick} onVisit={onVisit} />
              </>
            )}
          </p>
        </>
      )}
    </SpanLists>
  );
}
