import { openRecordedGames } from "../../adapters/node/loader/recorded-games.ts";
import { createGuard } from "../../adapters/node/tick-guard.ts";
import { TickworkError } from "../../core/errors.ts";
import {
  type Recording,
  type ReplaySegment,
  readRecording,
  readSegments,
} from "../../core/journal/recording.ts";
import { type Played, ReplayCursor } from "../../core/journal/replay-cursor.ts";
import { decodeReplayFile } from "../../core/journal/replay-file.ts";
import { versionsOf } from "../../core/journal/replay-info.ts";
import type { Facts } from "../../core/simulation/frame.ts";
import type { Game } from "../../core/simulation/game.ts";
import { exportLive } from "../../runtime/maintenance/recordings.ts";
import { randomId } from "../../runtime/random.ts";
import type { Services } from "../../runtime/rooms/services.ts";
import type { BytesView, RerunView, StateQuery, StateView, TimelineView } from "./api.ts";
import type { KnownRoom, KnownRooms } from "./known-rooms.ts";
import { measurePaths } from "./path-bytes.ts";
import { type Rerun, rerun } from "./rerun.ts";
import { recordsThrough } from "./rerun-log.ts";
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

/** A recording, with the records that it was read from. */
interface Journal extends Recording {
  readonly records: readonly Uint8Array[];
}

interface KeptRerun extends Rerun {
  readonly view: RerunView;
  readonly segments: readonly ReplaySegment[];
  readonly games: ReadonlyMap<string, Game>;
  readonly cursor: Cursor;
}

/** One room's journal, played beside the room itself: to scrub through, to measure, and to rerun. */
export class TimeTravel {
  readonly #roomId: string;
  readonly #rooms: KnownRooms;
  readonly #services: Services;
  readonly #games = new Map<string, Game>();
  #journal: Journal | undefined;
  #cursor: Cursor | undefined;
  #rerun: KeptRerun | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(roomId: string, rooms: KnownRooms, services: Services) {
    this.#roomId = roomId;
    this.#rooms = rooms;
    this.#services = services;
  }

  get #room(): KnownRoom {
    return this.#rooms.find(this.#roomId);
  }

  timeline(): Promise<TimelineView> {
    return this.#using(Infinity, (recording) => ({
      startTick: recording.startTick,
      versions: versionsOf(recording),
    }));
  }

  /** Lends the room's past, at least up to `tick`, or else a rerun of it, and the code that plays it. */
  withSegments<Result>(
    tick: number,
    use: (segments: readonly ReplaySegment[], games: ReadonlyMap<string, Game>) => Result | Promise<Result>,
    rerunId?: string,
  ): Promise<Result> {
    return this.#using(tick, ({ segments }) => {
      const rerun = rerunId === undefined ? undefined : this.#rerunOf(rerunId);
      return rerun ? use(rerun.segments, rerun.games) : use(segments, this.#games);
    });
  }

  async state({ tick, rerun: rerunId, ...focus }: StateQuery): Promise<StateView> {
    const { live } = this.#room;
    if (live && tick === undefined) return { tick: live.tick, ...viewState(live.simulation, focus) };
    return this.#using(tick ?? Infinity, ({ segments }) => {
      this.#cursor ??= new Cursor(new ReplayCursor(segments, this.#games));
      const recorded = this.#cursor;
      const shown = rerunId === undefined ? recorded : this.#rerunOf(rerunId).cursor;
      shown.moveTo(tick ?? Infinity);
      recorded.moveTo(shown.cursor.tick);
      const { cursor, played } = shown;
      const { live } = this.#room;
      // New code may have migrated the state since its last tick.
      const present = live?.tick === cursor.tick ? live : cursor;
      const view =
        shown === recorded
          ? viewState(present.simulation, focus)
          : viewState(cursor.simulation, focus, recorded.cursor.simulation);
      return { tick: cursor.tick, ...view, happenings: played ? happeningsOf(played) : [] };
    });
  }

  /** Where the bytes went in the two seconds or so before a tick, or would have gone in a rerun. */
  bytes(tick = Infinity, rerunId?: string): Promise<BytesView> {
    return this.#using(tick, (recording) => {
      const { segments, games = this.#games } =
        rerunId === undefined ? { segments: recording.segments } : this.#rerunOf(rerunId);
      return withCursor(segments, games, (cursor) => {
        const end = clamp(tick, cursor.startTick, cursor.lastTick);
        const versions = rerunId === undefined ? versionsOf(recording) : [{ firstTick: cursor.startTick }];
        const versionStart = versions.findLast(({ firstTick }) => firstTick <= end)?.firstTick ?? end;
        cursor.seek(Math.max(versionStart, end - BYTES_WINDOW_TICKS));
        return measurePaths(cursor, end);
      });
    });
  }

  /** Runs every tick after `afterTick` again, under the room's current code. If that tick threw, it is run too. */
  rerun(afterTick = Infinity): Promise<RerunView> {
    return this.#using(Infinity, async ({ startTick, lastTick, segments }) => {
      if (lastTick === startTick)
        throw new TickworkError("rerun-failed", "This room has not run a tick yet.");
      const earliest = Math.max(startTick, lastTick - MOST_RERUN_TICKS);
      const { limits, random, clock: wall } = this.#services;
      const guard = createGuard(Math.max(limits.tickMs, RERUN_TICK_MS));
      const { loaded } = this.#room;
      const game = loaded.open({ limits });
      const presentClock = [
        lastTick,
        Math.round(wall.date?.() ?? wall.now()),
        game.settings.tickRate,
      ] as const;
      const result = await withCursor(segments, this.#games, (cursor) => {
        cursor.seek(clamp(afterTick, earliest, lastTick - 1));
        while (cursor.tick > earliest && (cursor.frame?.skipped || cursor.frame?.rejected))
          cursor.seek(cursor.tick - 1);
        const clock = firstClockOf(segments.slice(segments.indexOf(cursor.segment))) ?? presentClock;
        return rerun(cursor, { loaded, game, guard, mostTimers: limits.timersPerRoom, clock });
      });
      const view = { ...result.view, id: randomId(random) };
      const played = readSegments(result.records.map(({ bytes }) => bytes));
      const games = new Map([[view.code, game]]);
      this.#rerun?.cursor.cursor.dispose();
      const cursor = new Cursor(new ReplayCursor(played, games));
      this.#rerun = { ...result, view, segments: played, games, cursor };
      return view;
    });
  }

  /** Makes a rerun the room's past, in its journal too, and gives the room the state that it ended in. */
  apply(rerunId: string): Promise<RerunView> {
    return this.#using(Infinity, async (journal) => {
      const { view, records, saved, timers } = this.#rerunOf(rerunId);
      const { tick, loaded, live } = this.#room;
      if (!live?.isOpen)
        throw new TickworkError(
          "stale-rerun",
          "This room has ended or left memory, so it cannot be changed.",
        );
      if (view.lastTick !== tick || view.code !== loaded.bundle.hash)
        throw new TickworkError(
          "stale-rerun",
          "The room or its code has moved on since the rerun. Pause, and rerun again.",
        );
      // What was left out may have been a join, which the room would then never see.
      if (view.fault)
        throw new TickworkError(
          "rerun-failed",
          `Tick ${view.fault.tick} threw in the rerun. Fix that first.`,
        );
      live.replacePast([...recordsThrough(journal.records, view.startTick), ...records], saved, timers);
      this.#forget();
      await this.#services.node.flush();
      return view;
    });
  }

  /** Frees its simulations, once those who are using them are done. */
  dispose(): void {
    this.#queue = this.#queue.then(() => this.#forget());
  }

  #forget(): void {
    this.#cursor?.cursor.dispose();
    this.#rerun?.cursor.cursor.dispose();
    this.#journal = this.#cursor = this.#rerun = undefined;
  }

  #rerunOf(id: string): KeptRerun {
    if (this.#rerun?.view.id === id) return this.#rerun;
    throw new TickworkError("stale-rerun", "This rerun has been applied or replaced. Rerun again.");
  }

  /** One at a time, with a journal that reaches `tick` if the room does. */
  #using<Result>(tick: number, use: (journal: Journal) => Result | Promise<Result>): Promise<Result> {
    const result = this.#queue.then(async () => {
      const known = this.#journal;
      return use(known && known.lastTick >= Math.min(tick, this.#room.tick) ? known : await this.#load());
    });
    this.#queue = result.catch(() => {});
    return result;
  }

  async #load(): Promise<Journal> {
    this.#room.live?.writeSleep();
    const file = await exportLive(this.#services.node, this.#roomId);
    const journal = { ...readRecording(file), records: decodeReplayFile(file).records };
    for (const hash of this.#games.keys()) if (!journal.codes.has(hash)) this.#games.delete(hash);
    const codes = new Map([...journal.codes].filter(([hash]) => !this.#games.has(hash)));
    for (const [hash, game] of (await openRecordedGames({ codes }, [this.#room.loaded.bundle])).games)
      this.#games.set(hash, game);
    this.#cursor?.cursor.dispose();
    this.#cursor = undefined;
    this.#journal = journal;
    return journal;
  }
}

async function withCursor<Result>(
  segments: readonly ReplaySegment[],
  games: ReadonlyMap<string, Game>,
  use: (cursor: ReplayCursor) => Promise<Result>,
): Promise<Result> {
  const cursor = new ReplayCursor(segments, games);
  try {
    return await use(cursor);
  } finally {
    cursor.dispose();
  }
}

function firstClockOf(segments: readonly ReplaySegment[]): Facts["clock"] {
  for (const segment of segments)
    for (const { facts } of segment.frames()) if (facts?.clock) return facts.clock;
  return undefined;
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
