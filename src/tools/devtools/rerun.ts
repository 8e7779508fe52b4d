import { setImmediate as nextTurn } from "node:timers/promises";
import { TickworkError } from "../../core/errors.ts";
import type { Written } from "../../core/journal/record.ts";
import type { ReplayCursor } from "../../core/journal/replay-cursor.ts";
import type { Facts, Frame } from "../../core/simulation/frame.ts";
import type { Game } from "../../core/simulation/game.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Guard } from "../../host/authority.ts";
import { type TimerRow, Timers } from "../../host/timers.ts";
import type { RerunView } from "./api.ts";
import { RerunComparison } from "./rerun-comparison.ts";
import { RerunLog } from "./rerun-log.ts";
import { RerunSimulation } from "./rerun-simulation.ts";

const SEGMENT_TICKS = 600;
const HASH_TICKS = 60;
const SLICE_MS = 5;

/** The inputs of the past, run by the code of the present. */
export interface Rerun {
  readonly view: Omit<RerunView, "id">;
  /** Its ticks, as a journal holds them. */
  readonly records: readonly Written[];
  /** The state and the timers at its end. */
  readonly saved: Uint8Array;
  readonly timers: readonly TimerRow[] | undefined;
}

export interface RerunOptions {
  readonly loaded: LoadedGame;
  /** One of `loaded`'s. */
  readonly game: Game;
  readonly guard: Guard;
  readonly mostTimers: number;
  /** For skipped ticks that come before any that ran. */
  readonly clock: Facts["clock"];
}

/** Takes the recorded state where `recorded` stands, and runs the rest of its frames under `game`. */
export async function rerun(
  recorded: ReplayCursor,
  { loaded, game, guard, mostTimers, clock }: RerunOptions,
): Promise<Rerun> {
  const code = loaded.bundle.hash;
  const { seed } = recorded.segment;
  const startTick = recorded.tick;
  const explained = <Result>(what: string, run: () => Result): Result => {
    try {
      return run();
    } catch (cause) {
      throw new TickworkError("rerun-failed", `${what}: ${loaded.describe(cause)}`, { cause });
    }
  };
  let { timers, lastRun } = replaySegment(recorded);
  const takeOver = recorded.segment.code === code ? game.restore : game.migrate;
  const simulation = explained(`The state of tick ${startTick} cannot be carried over`, () =>
    guard(() => takeOver(seed, recorded.simulation.save())),
  );
  const room = new RerunSimulation({ game, simulation, timers, mostTimers, guard });
  const comparison = new RerunComparison(simulation, recorded, loaded.describe);
  const log = new RerunLog(code, seed);
  const frames: Frame[] = [];
  try {
    for (let slicedAtMs = performance.now(); recorded.tick < recorded.lastTick; ) {
      if ((recorded.tick - startTick) % SEGMENT_TICKS === 0) {
        const notes = { present: [...recorded.present], timers: timers.rows };
        log.addCheckpoint(recorded.tick + 1, simulation.save(), notes);
      }
      const played = recorded.step();
      const frame = played.frame.skipped ? standInFor(recorded, lastRun, clock) : played.frame;
      lastRun = frame;
      const result = explained(`Tick ${frame.tick} did not return`, () => room.step(frame));
      comparison.compare(result, played);
      if (frames.push(result.frame) === HASH_TICKS || recorded.tick === recorded.lastTick)
        log.addFrames(frames.splice(0), simulation.hash());
      if (performance.now() - slicedAtMs < SLICE_MS) continue;
      await nextTurn();
      slicedAtMs = performance.now();
    }
    return {
      view: { startTick, lastTick: recorded.tick, code, ...comparison.findings },
      records: log.records,
      saved: simulation.save(),
      timers: timers.rows,
    };
  } finally {
    simulation.dispose();
  }
}

/** Plays the cursor's segment up to where it stands, for what a saved state does not hold. */
function replaySegment(cursor: ReplayCursor): { timers: Timers; lastRun: Frame | undefined } {
  const { tick, segment } = cursor;
  const timers = new Timers(segment.timers);
  let lastRun: Frame | undefined;
  for (cursor.seek(segment.firstTick - 1); cursor.tick < tick; ) {
    cursor.passSleep(tick - 1);
    const { frame, emitted } = cursor.step();
    timers.follow(frame, emitted);
    if (!frame.skipped) lastRun = frame;
  }
  return { timers, lastRun };
}

/** The journal has nothing of a skipped tick, so the clock and the held inputs go on from the last that ran. */
function standInFor(
  { tick, present }: ReplayCursor,
  lastRun: Frame | undefined,
  clock: Facts["clock"],
): Frame {
  const held = lastRun?.entries.filter(
    (entry) => entry.kind === "input" && entry.data !== null && present.has(entry.id),
  );
  return { tick, entries: held ?? [], skipped: false, facts: lastRun?.facts ?? { clock, online: new Set() } };
}
