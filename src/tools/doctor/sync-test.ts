import { isDeepStrictEqual } from "node:util";
import type { Emitted, Frame } from "../../core/simulation/frame.ts";
import type { Game, GameSettings, Seed } from "../../core/simulation/game.ts";
import type { Simulation } from "../../core/simulation/simulation.ts";
import { WorldSimulation } from "../../game/world/world-simulation.ts";
import type { GameUnderTest } from "./game-under-test.ts";
import type { Problem } from "./verdict.ts";
import { reloadWork, SHORT_WORK, STEP_WORK, tickWork } from "./work.ts";

/** The twin is reloaded before each of the first ticks, and then at a step that shares no factor with usual timers. */
const EAGER_TICKS = 24;
const RELOAD_STEP = 7;
/** Reloads may take this much work, plus half of that of the ticks: a game that is slow to load still gets played. */
const RELOAD_ALLOWANCE = SHORT_WORK / 5;

const ROOM_ADVICE =
  "The game remembers something outside its state: a module-level variable, a closure, a package's own " +
  "memory, or a reference kept from an earlier tick. Keep it in state.";

/**
 * One game played twice over: straight through in one realm, and by a twin that is saved and loaded into
 * fresh realms as it goes. If all that the game remembers is in its state, they never differ.
 */
export class SyncTest {
  readonly straight: Simulation;
  /** Every frame that has run. */
  readonly frames: Frame[] = [];
  /** What each frame came to in the straight run, as `outcomeOf` gives it. */
  readonly outcomes = new Map<Frame, string>();
  readonly seed: Seed;
  /** The size of the largest save so far. */
  stateBytes: number;
  readonly #subject: GameUnderTest;
  readonly #firstSave: Uint8Array;
  readonly #firstStep: number;
  readonly #replays: Simulation[] = [];
  #reloads = 0;
  #reloadWork = 0;
  /** All work but the steps of game code. */
  #ownWork = 0;
  #twin: Simulation;
  #lastLoad: { readonly saved: Uint8Array; readonly framesRun: number };

  constructor(subject: GameUnderTest, seed: Seed, straight: Simulation) {
    this.straight = straight;
    this.#subject = subject;
    this.seed = seed;
    this.#firstStep = subject.counter.steps;
    this.#firstSave = straight.save();
    this.stateBytes = this.#firstSave.length;
    this.#twin = subject.open().restore(seed, this.#firstSave);
    this.#lastLoad = { saved: this.#firstSave, framesRun: 0 };
  }

  /** The work done so far. */
  get work(): number {
    return this.#ownWork + (this.#subject.counter.steps - this.#firstStep) * STEP_WORK;
  }

  get #kind(): GameSettings["kind"] {
    return this.straight instanceof WorldSimulation ? "world" : "room";
  }

  /** Has the twin run the frame that the straight run just has, and compares them. */
  check(frame: Frame, emitted: readonly Emitted[]): Problem | undefined {
    this.frames.push(frame);
    this.#ownWork += tickWork(this.#kind, this.#lastLoad.saved.length);
    const difference = this.#stepTwin(frame, emitted);
    if (difference !== undefined) return this.#divergence(frame, difference);
    const isDue = this.frames.length < EAGER_TICKS || this.frames.length % RELOAD_STEP === 0;
    const allowed = RELOAD_ALLOWANCE + (this.work - this.#reloadWork) / 2;
    if (isDue && (this.#reloads < 2 || this.#reloadWork < allowed)) this.#reload();
    return undefined;
  }

  /** The straight run again in `game`, from its first state through its first `count` frames. */
  replay(game: Game, count: number): Simulation {
    return this.#replayFrom(game, this.#firstSave, this.frames.slice(0, count));
  }

  /** Gives up both runs, and every replay. */
  dispose(): void {
    for (const simulation of [this.straight, this.#twin, ...this.#replays]) simulation.dispose();
  }

  #stepTwin(frame: Frame, emitted: readonly Emitted[]): string | undefined {
    let twinEmitted: readonly Emitted[];
    try {
      twinEmitted = this.#twin.step(frame);
    } catch (thrown) {
      const { message, place } = this.#subject.problemFrom(thrown);
      return `only the loaded game threw (${message}${place ? `, at ${place}` : ""})`;
    }
    const hash = this.straight.hash();
    this.outcomes.set(frame, outcomeOf(emitted, hash));
    if (hash !== this.#twin.hash()) return this.straight.describeDifference(this.#twin) ?? "its hash differs";
    if (isDeepStrictEqual(emitted, twinEmitted)) return undefined;
    const show = (events: readonly Emitted[]): string =>
      `[${events
        .map(({ json }) => json)
        .join()
        .slice(0, 200)}]`;
    return `it emitted ${show(emitted)} in one and ${show(twinEmitted)} in the other`;
  }

  #reload(): void {
    const before = this.work;
    const saved = this.#twin.save();
    this.#twin.dispose();
    this.#twin = this.#subject.open().restore(this.seed, saved);
    this.#lastLoad = { saved, framesRun: this.frames.length };
    this.stateBytes = Math.max(this.stateBytes, saved.length);
    this.#reloads++;
    this.#ownWork += reloadWork(this.#kind, saved.length, this.#subject.outline.bundle.code.length);
    this.#reloadWork += this.work - before;
  }

  #replayFrom(game: Game, saved: Uint8Array, frames: readonly Frame[]): Simulation {
    const simulation = game.restore(this.seed, saved);
    this.#replays.push(simulation);
    for (const frame of frames) simulation.step(frame);
    return simulation;
  }

  #divergence(frame: Frame, difference: string): Problem {
    const finding = `At tick ${frame.tick}, a game played straight through (here) and one saved and loaded (there) part ways: ${difference.replace(/\.$/, "")}.`;
    if (!(this.straight instanceof WorldSimulation)) return { message: `${finding} ${ROOM_ADVICE}` };

    const { system, fields } = this.#blameSystem(frame);
    const who = system ? `The system \`${system}\`` : "A system";
    const where =
      fields.length > 0 ? `in ${fields.map((field) => `\`${field}\``).join(" or ")}` : "outside the world";
    return {
      message: `${finding} ${who} remembers something ${where}, which is not saved or rolled back. Keep it in a singleton or a component.`,
      place: system && this.#subject.outline.placeOfVariable(system),
    };
  }

  /** Brings both runs back to just before the frame, and sees which system first does something else. */
  #blameSystem(frame: Frame): { system?: string; fields: string[] } {
    const { saved, framesRun } = this.#lastLoad;
    const [straight, twin] = [
      this.replay(this.#subject.open(), this.frames.length - 1),
      this.#replayFrom(this.#subject.open(), saved, this.frames.slice(framesRun, -1)),
    ] as WorldSimulation<unknown>[];
    const twinFields = twin.systemFields();
    const differing = [...straight.systemFields()]
      .filter(([name, value]) => typeof value !== "function" && !haveSameData(value, twinFields.get(name)))
      .map(([name]) => name);
    const [trace, twinTrace] = [straight, twin].map((simulation) => traceOf(simulation, frame));
    const system = trace.find(({ hash }, at) => twinTrace.length > 0 && hash !== twinTrace[at].hash)?.system;
    return {
      system,
      fields: differing.filter((name) => system === undefined || name.startsWith(`${system}.`)),
    };
  }
}

/** Equal for two ticks that emitted the same and left the same state. */
export function outcomeOf(emitted: readonly Emitted[], hash: number): string {
  return JSON.stringify([hash, emitted]);
}

/** Empty if the tick throws. */
function traceOf(simulation: WorldSimulation<unknown>, frame: Frame): { system: string; hash: number }[] {
  try {
    return simulation.traceStep(frame);
  } catch {
    return [];
  }
}

/** Two realms never share a class, so prototypes are left out. */
function haveSameData(a: unknown, b: unknown): boolean {
  const isInstance = (value: unknown): value is object =>
    Object.prototype.toString.call(value) === "[object Object]";
  return isInstance(a) && isInstance(b) ? isDeepStrictEqual({ ...a }, { ...b }) : isDeepStrictEqual(a, b);
}
