import { openRecordedGames } from "../../adapters/node/loader/recorded-games.ts";
import { createGuard } from "../../adapters/node/tick-guard.ts";
import { TickworkError } from "../../core/errors.ts";
import { type Recording, readRecording } from "../../core/journal/recording.ts";
import { type Played, ReplayCursor } from "../../core/journal/replay-cursor.ts";
import { versionsOf } from "../../core/journal/replay-info.ts";
import type { Game } from "../../core/simulation/game.ts";
import { exportLive } from "../../runtime/maintenance/recordings.ts";
import type { Services } from "../../runtime/rooms/services.ts";
import type { RoomDebugger } from "../../runtime/runner/room-debugger.ts";
import type { BytesView, RerunView, StateQuery, StateView, TimelineView } from "./api.ts";
import { measurePaths } from "./path-bytes.ts";
import { type Rerun, rerun } from "./rerun.ts";
import { happeningsOf, viewState } from "./state-view.ts";

const BYTES_WINDOW_TICKS = 120;
const MOST_RERUN_TICKS = 36_000;
/** A rerun is not tried again after a stall of the machine, so its limit for a tick is a patient one. */
const RERUN_TICK_MS = 3000;

/** A replay cursor that remembers what its last tick did. */
class Cursor {
  played: Played | undefined;

  constructor(readonly cursor: ReplayCursor) {}

  moveTo(wanted: number): void {
    const { cursor } = this;
    const tick = clamp(wanted, cursor.startTick, cursor.lastTick);
    if (tick === cursor.tick) return;
    this.played = undefined;
    cursor.seek(Math.max(cursor.startTick, tick - 1));
    if (cursor.tick < tick) this.played = cursor.step();
  }
}

/** One room's journal, played beside the room itself: to scrub through, to measure, and to rerun. */
export class TimeTravel {
  readonly room: RoomDebugger;
  readonly #roomId: string;
  readonly #services: Services;
  readonly #games = new Map<string, Game>();
  #recording: Recording | undefined;
  #cursor: Cursor | undefined;
  #rerun: (Rerun & { readonly cursor: Cursor }) | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(roomId: string, room: RoomDebugger, services: Services) {
    this.#roomId = roomId;
    this.room = room;
    this.#services = services;
  }

  timeline(): Promise<TimelineView> {
    return this.#using(this.room.tick, (recording) => ({
      startTick: recording.startTick,
      versions: versionsOf(recording),
    }));
  }

  state(tick: number, query: StateQuery): Promise<StateView> {
    return this.#using(tick, ({ segments }) => {
      this.#cursor ??= new Cursor(new ReplayCursor(segments, this.#games));
      const recorded = this.#cursor;
      const shown = query.isRerun ? this.#lastRerun().cursor : recorded;
      shown.moveTo(tick);
      recorded.moveTo(shown.cursor.tick);
      const view = viewState(
        shown.cursor.simulation,
        query,
        query.isRerun ? recorded.cursor.simulation : undefined,
      );
      return { tick: shown.cursor.tick, ...view, happenings: shown.played ? happeningsOf(shown.played) : [] };
    });
  }

  /** Where the bytes went in the two seconds or so before a tick. */
  bytes(tick: number): Promise<BytesView> {
    return this.#using(tick, (recording) => {
      const end = clamp(tick, recording.startTick, recording.lastTick);
      const versionStart =
        versionsOf(recording).findLast(({ firstTick }) => firstTick <= end)?.firstTick ?? end;
      const start = Math.max(versionStart, end - BYTES_WINDOW_TICKS);
      return this.#withReplayCursorAt(recording, start, (cursor) => measurePaths(cursor, end));
    });
  }

  /** Runs every tick after `afterTick` again, under the room's current code. */
  rerun(afterTick: number): Promise<RerunView> {
    return this.#using(this.room.tick, async (recording) => {
      const { startTick, lastTick } = recording;
      if (lastTick === startTick)
        throw new TickworkError("rerun-failed", "This room has not run a tick yet.");
      const start = clamp(afterTick, Math.max(startTick, lastTick - MOST_RERUN_TICKS), lastTick - 1);
      const { limits } = this.#services;
      const guard = createGuard(Math.max(limits.tickMs, RERUN_TICK_MS));
      const { loaded } = this.room;
      const game = loaded.open({ limits });
      const result = await this.#withReplayCursorAt(recording, start, (cursor) =>
        rerun(cursor, loaded, game, guard),
      );
      this.#rerun?.cursor.cursor.dispose();
      const cursor = new ReplayCursor(result.segments, new Map([[result.view.code, game]]));
      this.#rerun = { ...result, cursor: new Cursor(cursor) };
      return result.view;
    });
  }

  /** Gives the room the state that the last rerun ended in. */
  adoptRerun(): void {
    const { view, saved } = this.#lastRerun();
    const { tick, loaded } = this.room;
    if (view.lastTick !== tick || view.code !== loaded.bundle.hash)
      throw new TickworkError(
        "stale-rerun",
        "The room or its code has moved on since the rerun. Pause, and rerun again.",
      );
    // A skipped tick may have held a join, which the room would then never see.
    if (view.fault)
      throw new TickworkError("rerun-failed", `Tick ${view.fault.tick} threw in the rerun. Fix that first.`);
    this.room.replaceState(saved);
  }

  dispose(): void {
    this.#cursor?.cursor.dispose();
    this.#rerun?.cursor.cursor.dispose();
  }

  #lastRerun(): Rerun & { readonly cursor: Cursor } {
    if (this.#rerun) return this.#rerun;
    throw new TickworkError("stale-rerun", "There is no rerun of this room. Run one first.");
  }

  async #withReplayCursorAt<Result>(
    { segments }: Recording,
    tick: number,
    use: (cursor: ReplayCursor) => Promise<Result>,
  ): Promise<Result> {
    const cursor = new ReplayCursor(segments, this.#games);
    try {
      cursor.seek(tick);
      return await use(cursor);
    } finally {
      cursor.dispose();
    }
  }

  /** One at a time, with a recording that reaches `tick` if the room does. */
  #using<Result>(tick: number, use: (recording: Recording) => Result | Promise<Result>): Promise<Result> {
    const result = this.#queue.then(async () => {
      const known = this.#recording;
      return use(known && known.lastTick >= Math.min(tick, this.room.tick) ? known : await this.#load());
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async #load(): Promise<Recording> {
    const recording = readRecording(await exportLive(this.#services.node, this.#roomId));
    for (const hash of this.#games.keys()) if (!recording.codes.has(hash)) this.#games.delete(hash);
    const codes = new Map([...recording.codes].filter(([hash]) => !this.#games.has(hash)));
    for (const [hash, game] of (await openRecordedGames({ codes }, [this.room.loaded.bundle])).games)
      this.#games.set(hash, game);
    this.#cursor?.cursor.dispose();
    this.#cursor = undefined;
    this.#recording = recording;
    return recording;
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
