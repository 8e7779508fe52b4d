import { useState } from "react";
import { messageOf } from "../../../core/errors.ts";
import type { RoomSummary } from "../../../runtime/runner/measurements.ts";
import type { Conditions, RerunView, RoomControls } from "../api.ts";
import { ask, queryOf, useLoaded } from "./server.ts";

const DEFAULT_RERUN_SECONDS = 5;

/** Which moment of a room the page shows, and all that moves it. */
export interface TimeTravel {
  readonly controls: RoomControls | undefined;
  /** The room's own tick. */
  readonly liveTick: number;
  /** The tick that is shown; absent for the live state. */
  readonly pastTick: number | undefined;
  readonly rerun: RerunView | undefined;
  /** Changes whenever the same tick may look otherwise. */
  readonly edition: number;
  readonly isBusy: boolean;
  readonly error: string | undefined;
  togglePause(): void;
  /** Pauses the room, and shows a tick. */
  scrub(tick: number): void;
  /** Through the past, and from the present onwards by running the room. */
  step(ticks: number): void;
  startRerun(): void;
  adoptRerun(): void;
  dismiss(): void;
  shape(conditions: Conditions, player?: string): void;
}

export function useTimeTravel(room: RoomSummary): TimeTravel {
  const [pastTick, setPastTick] = useState<number>();
  const [rerun, setRerun] = useState<RerunView>();
  const [edition, setEdition] = useState(0);
  const [busyCount, setBusyCount] = useState(0);
  const [error, setError] = useState<string>();
  const query = queryOf(room);
  const controls = useLoaded(() => ask<RoomControls>("controls", query), String(edition), 150).value;
  const liveTick = controls?.tick ?? room.tick;
  const act = async (work: () => Promise<unknown>): Promise<void> => {
    setBusyCount((count) => count + 1);
    setError(undefined);
    await work().catch((thrown) => setError(messageOf(thrown)));
    setBusyCount((count) => count - 1);
    setEdition((count) => count + 1);
  };
  const pause = (isPaused: boolean): Promise<RoomControls> => ask("pause", query, { isPaused });
  const goLive = (): void => {
    setPastTick(undefined);
    setRerun(undefined);
    setError(undefined);
  };
  const scrub = (tick: number): void => {
    if (!controls?.isPaused) void act(() => pause(true));
    setPastTick(Math.max(rerun?.startTick ?? -1, Math.min(tick, rerun?.lastTick ?? liveTick)));
  };
  return {
    controls,
    liveTick,
    pastTick,
    rerun,
    edition,
    isBusy: busyCount > 0,
    error,
    scrub,
    dismiss: goLive,
    togglePause() {
      goLive();
      void act(() => pause(!controls?.isPaused));
    },
    step(ticks) {
      const shownTick = pastTick ?? liveTick;
      if (ticks < 0 || shownTick < liveTick || rerun) return scrub(shownTick + ticks);
      goLive();
      void act(() => ask("step", query, { ticks }));
    },
    startRerun: () =>
      act(async () => {
        const { tick: lastTick } = await pause(true);
        const recent = Math.max(-1, lastTick - Math.round(DEFAULT_RERUN_SECONDS * room.tickRate));
        const tick = rerun?.startTick ?? (pastTick !== undefined && pastTick < lastTick ? pastTick : recent);
        const result = await ask<RerunView>("rerun", query, { tick });
        setRerun(result);
        setPastTick(result.lastTick);
      }),
    adoptRerun: () => act(() => ask("adopt", query, {}).then(goLive)),
    shape: (conditions, player) => act(() => ask("network", query, { conditions, player })),
  };
}
