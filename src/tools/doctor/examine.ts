import type { Frame } from "../../core/simulation/frame.ts";
import type { Game, Seed } from "../../core/simulation/game.ts";
import type { Simulation } from "../../core/simulation/simulation.ts";
import type { LoadedGame } from "../../game/loaded-game.ts";
import { randomEntry } from "../../game/world/inputs/sample-inputs.ts";
import type { WorldGame } from "../../game/world/world-game.ts";
import { GameUnderTest } from "./game-under-test.ts";
import { findJoinProblem, findLeaveProblem } from "./joins.ts";
import { roomMessages } from "./messages.ts";
import { Outline } from "./outline.ts";
import { type Scan, scan } from "./scan/scan.ts";
import type { Cast } from "./script.ts";
import { type Findings, type Plan, runTrial } from "./trial.ts";
import type { Problem, Verdict } from "./verdict.ts";
import { FULL_WORK } from "./work.ts";
import { WriteTrace } from "./write-trace.ts";

const DEFAULT_TICKS = 5000;
const USUAL_PLAYERS = 4;
const MOST_WARNINGS = 3;
const STARTERS = { init: "Starting a new game", migrate: "Carrying over the live room's state" };

/** How long to examine a game, and with what. Play ends at whichever limit comes first. */
export interface ExamineOptions {
  /** Default 5,000. */
  readonly ticks?: number;
  /** In the units of work.ts. Default: `FULL_WORK`. */
  readonly work?: number;
  /** False if the server is known to have no `authenticate` hook, so that no join has data. */
  readonly hasAccounts?: boolean;
  /** A live room's last checkpoint, which older code may have saved, and its frames since. */
  readonly recent?: { readonly seed: Seed; readonly saved: Uint8Array; readonly frames: readonly Frame[] };
}

/** Checks that a game is deterministic, by reading its code and by playing it in realms of the doctor's own. */
export function examine(
  loaded: Pick<LoadedGame, "bundle" | "engine">,
  options: ExamineOptions = {},
): Verdict {
  const outline = new Outline(loaded.bundle);
  const scanned = scan(outline);
  const trials = play(new GameUnderTest(outline, loaded.engine), scanned, options);

  function placeOf({ message }: Problem): string | undefined {
    const trace = new WriteTrace(outline, message);
    // Play is the same each time, so only a game that is rejected pays for the trace.
    if (WriteTrace.canPlace(message))
      play(new GameUnderTest(outline, loaded.engine, trace), scanned, options);
    const member =
      /`(\w+)` returned/.exec(message)?.[1] ??
      Object.entries(STARTERS).find(([, text]) => message.startsWith(text))?.[0];
    return trace.place() ?? scanned.placeOf(member ?? "tick") ?? outline.placeOfGame();
  }

  // The scan and a trial may find one use of a forbidden API, a few columns apart.
  const problems = distinct(
    [scanned, ...trials].flatMap((source) => source.problems),
    ({ message, place }) => `${place?.replace(/:\d+$/, "")} ${message}`,
  );
  const warnings = distinct(
    [
      ...trials.flatMap(({ stop }) => stop?.problem ?? []),
      ...[scanned, ...trials].flatMap((source) => source.warnings),
    ],
    ({ message, place }) => place ?? message.replace(/\d+/g, ""),
  );
  const budget = trials.findLast((trial) => trial.budget)?.budget;
  return {
    ok: problems.length === 0,
    problems: problems.map((one) => ({ ...one, place: one.place ?? placeOf(one) })),
    warnings: warnings.slice(0, MOST_WARNINGS),
    budget,
  };
}

function play(subject: GameUnderTest, scanned: Scan, options: ExamineOptions): Findings[] {
  const { ticks = DEFAULT_TICKS, work = FULL_WORK, hasAccounts = true, recent } = options;
  const messages = roomMessages(scanned.payload, subject.outline.ownStatements());
  const castOf = (game: Game, players: () => number): Cast =>
    game.settings.kind === "room"
      ? { players, getsReady: true, messages }
      : { players, getsReady: false, messages: (random) => randomEntry(game as WorldGame<unknown>, random) };

  const trials: Findings[] = [];
  if (recent) {
    trials.push(
      runTrial(subject, {
        seed: recent.seed,
        starter: STARTERS.migrate,
        start: (game) => game.migrate(recent.seed, recent.saved),
        logged: recent.frames,
        cast: (game) => castOf(game, () => 0),
        ticks: recent.frames.length + ticks / 2,
        work: work / 2,
      }),
    );
  }
  if (trials.every(({ problems }) => problems.length === 0)) {
    const seed = new Uint8Array(16).fill(1);
    const plan: Plan = {
      seed,
      starter: STARTERS.init,
      start(game) {
        // Rooms share their modules, so another may have been the first to fill a cache.
        if (scanned.writesToModules) game.create(new Uint8Array(16)).dispose();
        return game.create(seed);
      },
      logged: [],
      cast: (game, first) =>
        castOf(game, () => Math.min(game.settings.maxPeers, Math.max(USUAL_PLAYERS, seatsIn(first)))),
      ticks,
      work: recent ? work / 2 : work,
    };
    const findings = runTrial(subject, plan);
    const ownStop = findings.stop && stopWithoutMessages(subject, plan, findings.stop.ticksPlayed);
    const isSound = !ownStop && findings.problems.length === 0;
    const findProblem = findings.hasJoined ? findLeaveProblem : findJoinProblem;
    const problem = isSound ? findProblem(subject, seed, { hasAccounts, messages }) : ownStop;
    trials.push(problem ? { problems: [problem], warnings: [] } : findings);
  }
  return trials;
}

/** A made-up message may have spoilt the state. A room that also stops when players only come and go is broken. */
function stopWithoutMessages(subject: GameUnderTest, plan: Plan, ticks: number): Problem | undefined {
  const cast: Plan["cast"] = (game, first) => ({
    ...plan.cast(game, first),
    getsReady: false,
    messages: () => undefined,
  });
  const { stop, warnings } = runTrial(subject, { ...plan, cast, ticks, work: Infinity });
  // If joins threw elsewhere, they may only have lacked an account's data, and a real room never ticks without players.
  return warnings.every(({ place }) => place === stop?.problem.place) ? stop?.problem : undefined;
}

/** A game on the lifecycle shell may not start until all its seats are taken. */
function seatsIn({ state }: Simulation): number {
  const seats = (state as { shell?: { seats?: unknown } } | null | undefined)?.shell?.seats;
  return Array.isArray(seats) ? seats.length : 0;
}

function distinct(problems: readonly Problem[], keyOf: (problem: Problem) => string): Problem[] {
  const first = new Map<string, Problem>();
  for (const problem of problems) if (!first.has(keyOf(problem))) first.set(keyOf(problem), problem);
  return [...first.values()];
}
