import type { RoomSummary } from "../../../../runtime/runner/measurements.ts";
import { ACTIVITY_TABS, type ActivityView } from "../../activity/api.ts";
import { ask, type Loaded, useLoaded } from "../server.ts";
import type { TimeTravel } from "../use-time-travel.ts";

/** Which of the activity's tabs a room has, and what the chosen one shows at the timeline's tick. */
export function useActivity(room: RoomSummary, travel: TimeTravel, chosen: string): Loaded<ActivityView> {
  const tab = ACTIVITY_TABS.find((name) => name === chosen);
  const tick = travel.pastTick;
  const moment = { ...(tick !== undefined && { tick }), ...(travel.rerun && { rerun: travel.rerun.id }) };
  const query = { id: room.id, ...(tab && { tab, ...moment }) };
  return useLoaded(
    () => ask<ActivityView>("activity", query),
    JSON.stringify([query, travel.edition]),
    tab ? 250 : 1000,
  );
}
