import { TickworkError } from "../../../core/errors.ts";
import type { Frame } from "../../../core/simulation/frame.ts";
import type { Simulation } from "../../../core/simulation/simulation.ts";
import type { LoadedGame } from "../../testing/index.ts";
import type { Meter } from "../../testing/virtual-match.ts";
import { SLOW } from "./rules.ts";
import type { Work } from "./trace.ts";

const SLOW_PAYLOAD = new RegExp(`\\b${SLOW}\\b`);

/** A watchdog for the virtual clock. It counts a frame with a slow entry as more work than a guard allows. */
export class WorkMeter implements Meter {
  readonly work: Work = { turnTicks: [], mostOverrunsInTurn: 0, sealedSlowTicks: [] };
  readonly #stepsPerTurn: number;
  readonly #tick: () => number;
  /** Slow frames under the guard that is running, if one is. */
  #slowFrames: number | undefined;
  #overruns = 0;

  constructor(stepsPerTurn: number, tick: () => number) {
    this.#stepsPerTurn = stepsPerTurn;
    this.#tick = tick;
  }

  /** The code runs to its end, so that a simulation which is not given up afterwards shows a wrong state. */
  guard<Result>(run: () => Result): Result {
    this.#slowFrames = 0;
    try {
      const result = run();
      if (this.#slowFrames === 0) return result;
    } finally {
      this.#slowFrames = undefined;
    }
    this.work.mostOverrunsInTurn = Math.max(this.work.mostOverrunsInTurn, ++this.#overruns);
    throw new TickworkError("tick-timeout", "Too slow.");
  }

  startTurn(): () => boolean {
    this.work.turnTicks.push(this.#tick());
    this.#overruns = 0;
    let steps = 0;
    return () => ++steps < this.#stepsPerTurn;
  }

  /** The same game, with its work counted. A client's own guesses, which start from a blank, are its own affair. */
  watch(loaded: LoadedGame): LoadedGame {
    return {
      ...loaded,
      open: (overrides) => {
        const game = loaded.open(overrides);
        return {
          settings: game.settings,
          notices: game.notices,
          validateInput: game.validateInput.bind(game),
          paceKind: game.paceKind.bind(game),
          openingEvent: game.openingEvent?.bind(game),
          createBlank: game.createBlank.bind(game),
          create: (...given) => this.#counted(game.create(...given)),
          restore: (...given) => this.#counted(game.restore(...given)),
          migrate: (...given) => this.#counted(game.migrate(...given)),
        };
      },
    };
  }

  #counted(simulation: Simulation): Simulation {
    const [step, rehearse] = [simulation.step.bind(simulation), simulation.rehearse.bind(simulation)];
    simulation.step = (frame) => step(this.#count(frame));
    simulation.rehearse = (frame) => rehearse(this.#count(frame));
    return simulation;
  }

  #count(frame: Frame): Frame {
    if (!frame.entries.some((entry) => "data" in entry && SLOW_PAYLOAD.test(JSON.stringify(entry.data))))
      return frame;
    if (this.#slowFrames === undefined) this.work.sealedSlowTicks.push(frame.tick);
    else this.#slowFrames++;
    return frame;
  }
}
