import type { ReactElement } from "react";
import type { RoomSummary } from "../../../runtime/runner/measurements.ts";
import type { IncidentEntry, TimelineView } from "../api.ts";
import { Icon, IconButton } from "./icon.tsx";
import { ask, queryOf, useLoaded } from "./server.ts";
import { formatTicks } from "./units.ts";
import { useShortcuts } from "./use-shortcuts.ts";
import type { TimeTravel } from "./use-time-travel.ts";

export interface TimelineProps {
  readonly room: RoomSummary;
  readonly travel: TimeTravel;
  readonly entries: readonly IncidentEntry[];
}

export function Timeline({ room, travel, entries }: TimelineProps): ReactElement {
  const { controls, liveTick, pastTick, rerun } = travel;
  const isPaused = controls?.isPaused ?? false;
  const log = useLoaded(
    () => ask<TimelineView>("timeline", queryOf(room)),
    `${isPaused} ${controls?.code} ${controls?.applyCount}`,
  ).value;
  const startTick = log?.startTick ?? -1;
  const tick = Math.max(startTick, pastTick ?? liveTick);
  const placeOf = (at: number): string => `${(100 * (at - startTick)) / Math.max(1, liveTick - startTick)}%`;
  useShortcuts(travel, Math.round(room.tickRate));
  const marks = [
    ...(log?.versions.slice(1) ?? []).map(({ firstTick }) => ({
      key: `code ${firstTick}`,
      kind: "code",
      tick: firstTick,
      title: "New code",
    })),
    ...entries.flatMap(({ id, kind, roomId, tick, text, isUndone }) =>
      roomId === room.id && !isUndone && tick !== undefined && tick > startTick
        ? { key: id, kind, tick, title: text }
        : [],
    ),
  ];
  const mode = modeOf(room, travel);
  return (
    <footer className="timeline">
      <IconButton icon="back" label="Step back" shortcut="←" onClick={() => travel.step(-1)} />
      <IconButton
        icon={isPaused ? "play" : "pause"}
        label={isPaused ? "Resume" : "Pause"}
        shortcut="space"
        disabled={!travel.isInMemory}
        onClick={travel.togglePause}
      />
      <IconButton icon="forward" label="Step" shortcut="→" onClick={() => travel.step(1)} />
      <span className={`badge mode ${mode}`}>{mode}</span>
      <div className="track">
        <div className="marks">
          {rerun && <span className="span" style={{ left: placeOf(rerun.startTick) }} />}
          {marks.map((mark) => (
            <button
              type="button"
              key={mark.key}
              className={mark.kind}
              style={{ left: placeOf(Math.min(mark.tick, liveTick)) }}
              title={`Tick ${mark.tick}: ${mark.title}`}
              onClick={() => travel.scrub(mark.tick)}
            />
          ))}
        </div>
        <input
          type="range"
          aria-label="Timeline"
          min={startTick}
          max={liveTick}
          value={tick}
          onChange={({ target }) => travel.scrub(target.valueAsNumber)}
        />
      </div>
      <span className="clock">
        tick <b data-testid="tick">{tick}</b> <small>{formatTicks(tick, room.tickRate)}</small>
      </span>
      <button
        type="button"
        disabled={travel.isBusy}
        onClick={() => travel.startRerun()}
        title="Run the recorded inputs again under the current code: from the tick shown, or else the last five seconds"
      >
        <Icon name="again" /> Rerun
      </button>
    </footer>
  );
}

function modeOf(
  { status }: RoomSummary,
  { isOffline, rerun, pastTick, liveTick, controls }: TimeTravel,
): string {
  if (isOffline) return "offline";
  if (rerun) return "rerun";
  if (pastTick !== undefined && pastTick < liveTick) return "past";
  if (status !== "playing" && status !== "paused") return status;
  if (controls?.isPaused) return "paused";
  return status === "playing" ? "live" : "empty";
}
