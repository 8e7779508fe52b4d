import { setImmediate as nextTurn } from "node:timers/promises";
import { TickworkError } from "../../errors.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import type { Chapter } from "../../journal/recording.ts";
import type { Reel } from "../../journal/reel.ts";
import type { Frame } from "../../simulation/frame.ts";
import type { Game } from "../../simulation/game.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { type Guard, isStoppage } from "../../sync/host/referee.ts";
import type { RerunView } from "./api.ts";

const CHAPTER_TICKS = 600;
const SLICE_MS = 5;

/** The inputs of the past, run by the code of the present. */
export interface Rerun {
  readonly view: RerunView;
  /** For a reel of its own. */
  readonly chapters: readonly Chapter[];
  /** The state at its end. */
  readonly saved: Uint8Array;
}

/** Takes the recorded state where `recorded` stands, and runs the rest of its frames under `game`, one of `loaded`'s. */
export async function rerun(recorded: Reel, loaded: LoadedGame, game: Game, guard: Guard): Promise<Rerun> {
  const code = loaded.bundle.hash;
  const { seed } = recorded.chapter;
  const startTick = recorded.tick;
  const explained = <Result>(what: string, run: () => Result): Result => {
    try {
      return run();
    } catch (cause) {
      throw new TickworkError("rerun-failed", `${what}: ${loaded.describe(cause)}`, { cause });
    }
  };
  const takeOver = recorded.chapter.code === code ? game.restore : game.migrate;
  const simulation = explained(`The state of tick ${startTick} cannot be carried over`, () =>
    guard(() => takeOver(seed, recorded.simulation.save())),
  );
  const chapters: Chapter[] = [];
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
      while (frames.length < CHAPTER_TICKS && recorded.tick < recorded.lastTick) {
        const { frame } = recorded.step();
        frames.push(explained(`Tick ${frame.tick} did not return`, () => attempt(frame)));
        if (!difference && simulation.hash() !== recorded.simulation.hash())
          difference = { tick: frame.tick, text: describeDifference(simulation, recorded.simulation) };
        if (performance.now() - slicedAtMs < SLICE_MS) continue;
        await nextTurn();
        slicedAtMs = performance.now();
      }
      chapters.push({ ...start, endTick: recorded.tick + 1, hashes: new Map(), frames: () => frames });
    }
    return {
      view: { startTick, lastTick: recorded.tick, code, difference, fault },
      chapters,
      saved: simulation.save(),
    };
  } finally {
    simulation.dispose();
  }
}

/** A tick that threw when it was recorded gets another chance, and inputs take the shape of the current schema. */
function run(game: Game, simulation: Simulation, { tick, entries }: Frame): Frame {
  const screened = entries.map((entry) =>
    entry.kind === "event" || entry.kind === "input"
      ? { ...entry, data: game.screen(entry.kind, entry.id, entry.data) }
      : entry,
  );
  const frame = { tick, entries: screened, skipped: false };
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
