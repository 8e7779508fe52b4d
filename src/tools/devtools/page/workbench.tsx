import { type ReactElement, useEffect, useState } from "react";
import type { RoomSummary } from "../../../runtime/runner/measurements.ts";
import type { ActivityTab } from "../activity/api.ts";
import type { IncidentEntry } from "../api.ts";
import { ActivityPanel } from "./activity/activity-panel.tsx";
import { useActivity } from "./activity/use-activity.ts";
import { BytesPanel } from "./bytes-panel.tsx";
import { ChartsPanel } from "./charts-panel.tsx";
import { IncidentsPanel } from "./incidents-panel.tsx";
import { NetworkControls } from "./network-controls.tsx";
import { RerunBanner } from "./rerun-banner.tsx";
import { type Focus, StatePanel } from "./state-panel.tsx";
import { Timeline } from "./timeline.tsx";
import { useMeasurements } from "./use-measurements.ts";
import { useTimeTravel } from "./use-time-travel.ts";

const TABS = ["State", "Charts", "Bytes", "Log"] as const;
export type Tab = (typeof TABS)[number] | ActivityTab;

export interface WorkbenchProps {
  readonly room: RoomSummary;
  readonly incidents: readonly IncidentEntry[];
  readonly tab: Tab;
  onTab(tab: Tab): void;
  /** Told the room's id for as long as its past is shown. */
  onHold(id: string | undefined): void;
}

/** All that is about one room, in development. */
export function Workbench({ room, incidents, tab: chosenTab, onTab, onHold }: WorkbenchProps): ReactElement {
  const travel = useTimeTravel(room);
  const measurements = useMeasurements(room);
  const activity = useActivity(room, travel, chosenTab);
  const activityTab = activity.value?.tabs.find((name) => name === chosenTab);
  // The chosen tab may be one that only another room has.
  const tab = activityTab ?? TABS.find((name) => name === chosenTab) ?? "State";
  const [focus, setFocus] = useState<Focus>({});
  const entries = incidents.filter(({ game = room.game }) => game === room.game);
  const problemCount = entries.filter(({ kind, isUndone }) => kind !== "verdict" && !isUndone).length;
  const faultTicks = entries.flatMap(({ kind, roomId, tick, isUndone }) =>
    kind === "fault" && roomId === room.id && !isUndone ? (tick ?? []) : [],
  );
  const heldId = travel.pastTick === undefined ? undefined : room.id;
  useEffect(() => onHold(heldId), [onHold, heldId]);
  const visit = (tick: number): void => {
    travel.scrub(tick);
    onTab("State");
  };
  return (
    <>
      {travel.controls && (
        <NetworkControls
          network={travel.controls.network}
          peers={measurements.peers}
          onChange={travel.shape}
        />
      )}
      <aside className="inspector">
        <div className="bar tabs" role="tablist">
          {[...TABS, ...(activity.value?.tabs ?? [])].map((name) => (
            <button
              type="button"
              role="tab"
              key={name}
              aria-selected={name === tab}
              onClick={() => onTab(name)}
            >
              {name}
              {name === "Log" && problemCount > 0 && <span className="badge bad">{problemCount}</span>}
            </button>
          ))}
        </div>
        <RerunBanner travel={travel} faultTicks={faultTicks} />
        <div className="scroll" role="tabpanel" aria-label={tab}>
          {tab === "State" && <StatePanel room={room} travel={travel} focus={focus} onFocus={setFocus} />}
          {tab === "Charts" && <ChartsPanel room={room} measurements={measurements} />}
          {tab === "Bytes" && <BytesPanel room={room} travel={travel} />}
          {tab === "Log" && <IncidentsPanel entries={entries} roomId={room.id} onVisit={visit} />}
          {activityTab && <ActivityPanel room={room} travel={travel} tab={activityTab} activity={activity} />}
        </div>
      </aside>
      <Timeline room={room} travel={travel} entries={entries} />
    </>
  );
}
