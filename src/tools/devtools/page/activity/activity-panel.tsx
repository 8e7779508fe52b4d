import type { ReactElement } from "react";
import type { RoomSummary } from "../../../../runtime/runner/measurements.ts";
import type { ActivityTab, ActivityView } from "../../activity/api.ts";
import type { Loaded } from "../server.ts";
import type { TimeTravel } from "../use-time-travel.ts";
import { ProfilesPanel } from "./profiles-panel.tsx";
import { RequestsPanel } from "./requests-panel.tsx";
import { RewindsPanel } from "./rewinds-panel.tsx";
import { SleepPanel } from "./sleep-panel.tsx";
import { TimersPanel } from "./timers-panel.tsx";
import "./activity.css";

export interface ActivityPanelProps {
  readonly room: RoomSummary;
  readonly travel: TimeTravel;
  readonly tab: ActivityTab;
  readonly activity: Loaded<ActivityView>;
}

export function ActivityPanel({ room, travel, tab, activity }: ActivityPanelProps): ReactElement {
  const { value, error } = activity;
  const { tick, nowMs, timers, requests, profiles, sleep, rewinds } = value ?? {};
  const isStill = travel.pastTick !== undefined || travel.controls?.isPaused;
  const shared = { nowMs: nowMs ?? 0, onVisit: travel.scrub };
  return (
    <div className="activity" data-tick={tick}>
      {error && <pre className="banner bad">{error}</pre>}
      {travel.rerun && tab !== "Timers" && (
        <p className="note">This is what the room did, and not what the rerun would have done.</p>
      )}
      {value && nowMs === undefined ? (
        <p className="empty">
          {tick === -1 ? "No tick has run yet." : "The devtools no longer have this tick."}
        </p>
      ) : (
        <>
          {tab === "Timers" && timers && <TimersPanel view={timers} {...shared} />}
          {tab === "Requests" && requests && <RequestsPanel view={requests} {...shared} />}
          {tab === "Profiles" && profiles && <ProfilesPanel view={profiles} {...shared} />}
          {tab === "Sleep" && sleep && <SleepPanel view={sleep} {...shared} />}
          {tab === "Rewinds" && rewinds && (
            <RewindsPanel
              view={rewinds}
              room={room}
              stillTick={isStill ? tick : undefined}
              edition={travel.edition}
              {...shared}
            />
          )}
        </>
      )}
    </div>
  );
}
