import { useEffect, useRef, useState } from "react";
import { messageOf } from "../../../core/errors.ts";
import type { RoomSummary } from "../../../runtime/runner/measurements.ts";
import type { Conditions, RerunView, RoomControls } from "../api.ts";
import { ask, isInMemory, queryOf, useLoaded } from "./server.ts";

const DEFAULT_RERUN_SECONDS = 5;

/** Which moment of a room the page shows, and all that moves it. */
export interface TimeTravel {
  readonly controls: RoomControls | undefined;
  /** Whether the last look at the controls failed, so that they may be out of date. */
  readonly isOffline: boolean;
  /** If not, it has only a past. */
  readonly isInMemory: boolean;
  /** The room's own tick. */
  readonly liveTick: number;
  /** The tick that is shown; absent for the live state. */
  readonly pastTick: number | undefined;
  readonly rerun: RerunView | undefined;
  /** Changes whenever the same tick may look otherwise. */
  readonly edition: string;
  readonly isBusy: boolean;
  readonly error: string | undefined;
  togglePause(): void;
  /** Pauses the room, and shows a tick. */
  scrub(tick: number): void;
  /** Through the past, and from the present onwards by running the room. */
  step(ticks: number): void;
  /** By default from where the last one started, the tick shown, or five seconds back. */
  startRerun(afterTick?: number): void;
  applyRerun(): void;
  dismiss(): void;
  shape(conditions: Conditions, player?: string): void;
}

export function useTimeTravel(room: RoomSummary): TimeTravel {
  const [pastTick, setPastTick] = useState<number>();
  const [rerun, setRerun] = useState<RerunView>();
  /** The code that the last rerun was started under, whether or not it got through. */
  const [triedCode, setTriedCode] = useState<string>();
  const [commandCount, setCommandCount] = useState(0);
  const [busyCount, setBusyCount] = useState(0);
  const [error, setError] = useState<string>();
  /** So that a rerun which was closed while it ran stays closed. */
  const dismissals = useRef(0);
  const query = queryOf(room);
  const loaded = useLoaded(() => ask<RoomControls>("controls", query), String(commandCount), 150);
  const controls = loaded.value;
  const liveTick = controls?.tick ?? room.tick;
  const canRun = isInMemory(room);
  const act = async (work: () => Promise<unknown>): Promise<void> => {
    setBusyCount((count) => count + 1);
    setError(undefined);
    await work().catch((thrown) => setError(messageOf(thrown)));
    setBusyCount((count) => count - 1);
    setCommandCount((count) => count + 1);
  };
  const pause = (isPaused: boolean): Promise<RoomControls> => ask("pause", query, { isPaused });
  const goLive = (): void => {
    dismissals.current++;
    setPastTick(undefined);
    setRerun(undefined);
    setError(undefined);
  };
  const scrub = (tick: number): void => {
    if (!controls?.isPaused) void act(() => pause(true));
    // A panel may link to a tick that is newer than `liveTick`, which is only as new as the last poll.
    setPastTick(Math.max(rerun?.startTick ?? -1, Math.min(tick, rerun?.lastTick ?? tick)));
  };
  const startRerun = (afterTick?: number): Promise<void> =>
    act(async () => {
      const dismissed = dismissals.current;
      setTriedCode(controls?.code);
      const { tick: lastTick } = await pause(true);
      const recent = Math.max(-1, lastTick - Math.round(DEFAULT_RERUN_SECONDS * room.tickRate));
      const shownTick = pastTick !== undefined && pastTick < lastTick ? pastTick : undefined;
      const tick = afterTick ?? rerun?.startTick ?? shownTick ?? recent;
      const result = await ask<RerunView>("rerun", query, { tick });
      if (dismissals.current !== dismissed) return;
      setRerun(result);
      setPastTick(result.lastTick);
    });
  // While a rerun is shown, each edit runs it again.
  useEffect(() => {
    if (rerun && busyCount === 0 && controls?.code !== triedCode) void startRerun();
  });
  return {
    controls,
    isOffline: loaded.error !== undefined,
    isInMemory: canRun,
    liveTick,
    pastTick,
    rerun,
    edition: `${commandCount} ${controls?.code} ${controls?.applyCount}`,
    isBusy: busyCount > 0,
    error,
    scrub,
    startRerun,
    dismiss: goLive,
    togglePause() {
      if (!canRun) return;
      goLive();
      void act(() => pause(!controls?.isPaused));
    },
    step(ticks) {
      const shownTick = pastTick ?? liveTick;
      if (ticks < 0 || shownTick < liveTick || rerun || !canRun)
        return scrub(Math.min(shownTick + ticks, liveTick));
      goLive();
      void act(() => ask("step", query, { ticks }));
    },
    applyRerun: () => act(() => ask("apply", query, { rerun: rerun?.id }).then(goLive)),
    shape: (conditions, player) => act(() => ask("network", query, { conditions, player })),
  };
}
