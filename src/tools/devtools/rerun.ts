import { setImmediate as nextTurn } from "node:timers/promises";
import { TickworkError } from "../../core/errors.ts";
import type { ReplaySegment } from "../../core/journal/recording.ts";
import type { ReplayCursor } from "../../core/journal/replay-cursor.ts";
import type { Frame } from "../../core/simulation/frame.ts";
import type { Game } from "../../core/simulation/game.ts";
import type { Simulation } from "../../core/simulation/simulation.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { type Guard, isStoppage } from "../../host/authority.ts";
import type { RerunView } from "./api.ts";

const SEGMENT_TICKS = 600;
const SLICE_MS = 5;

/** The inputs of the past, run by the code of the present. */
export interface Rerun {
  readonly view: RerunView;
  /** For a replay cursor of its own. */
  readonly segments: readonly ReplaySegment[];
  /** The state at its end. */
  readonly saved: Uint8Array;
}

/** Takes the recorded state where `recorded` stands, and runs the rest of its frames under `game`, one of `loaded`'s. */
export async function rerun(
  recorded: ReplayCursor,
  loaded: LoadedGame,
  game: Game,
  guard: Guard,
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
  const takeOver = recorded.segment.code === code ? game.restore : game.migrate;
  const simulation = explained(`The state of tick ${startTick} cannot be carried over`, () =>
    guard(() => takeOver(seed, recorded.simulation.save())),
  );
  const segments: ReplaySegment[] = [];
  let difference: RerunView["difference"];
  let fault: RerunView["fault"];
  const attempt = (frame: Frame): Frame => {
    try {
      return guard(() => run(game, simulation, frame));
    } catch (thrown) {
      if (isStoppage(thrown)) throw thrown;
      fault = fault
        ? { ...fault, count: fault.count + 1 }
        : { tick: frame.tick, text: loaded.describe(thrown), count: 1 };
      return { tick: frame.tick, entries: [], skipped: true };
    }
  };
  try {
    for (let slicedAtMs = performance.now(); recorded.tick < recorded.lastTick; ) {
      const start = {
        code,
        seed,
        saved: simulation.save(),
        present: [...recorded.present],
        firstTick: recorded.tick + 1,
      };
      const frames: Frame[] = [];
      while (frames.length < SEGMENT_TICKS && recorded.tick < recorded.lastTick) {
        const { frame } = recorded.step();
        frames.push(explained(`Tick ${frame.tick} did not return`, () => attempt(frame)));
        if (!difference && simulation.hash() !== recorded.simulation.hash())
          difference = { tick: frame.tick, text: describeDifference(simulation, recorded.simulation) };
        if (performance.now() - slicedAtMs < SLICE_MS) continue;
        await nextTurn();
        slicedAtMs = performance.now();
      }
      segments.push({ ...start, endTick: recorded.tick + 1, hashes: new Map(), frames: () => frames });
    }
    return {
      view: { startTick, lastTick: recorded.tick, code, difference, fault },
      segments,
      saved: simulation.save(),
    };
  } finally {
    simulation.dispose();
  }
}

/** A tick that threw or was slept through when it was recorded gets another chance, and inputs take the shape of the current schema. */
function run(game: Game, simulation: Simulation, { tick, entries, facts }: Frame): Frame {
  const validated = entries.map((entry) =>
    // No player may send the `null` that tells a world of a held input that has stopped.
    entry.kind === "event" || (entry.kind === "input" && entry.data !== null)
      ? { ...entry, data: game.validateInput(entry.kind, entry.id, entry.data) }
      : entry,
  );
  const frame = { tick, entries: validated, skipped: false, facts };
  simulation.step(frame);
  return frame;
}

function describeDifference(rerun: Simulation, recorded: Simulation): string {
  try {
    const text = rerun.describeDifference(recorded) ?? "the hashes differ";
    return text.replace(/\bhere\b/, "in the rerun").replace(/\bthere\b(?!.*\bthere\b)/, "in the recording");
  } catch (error) {
    if (error instanceof TickworkError && error.code === "other-schema")
      return "the schema or the config has changed";
    throw error;
  }
}
