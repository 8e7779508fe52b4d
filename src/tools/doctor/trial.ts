import { type CpuLimit, withCpuLimit } from "../../adapters/node/cpu-limit.ts";
import { messageOf } from "../../core/errors.ts";
import { type Entry, type Frame, SERVER_ID } from "../../core/simulation/frame.ts";
import type { Game, Seed } from "../../core/simulation/game.ts";
import type { Simulation, StateFeed } from "../../core/simulation/simulation.ts";
import { isForbiddenUse } from "../../game/realm/forbidden.ts";
import { Aliases } from "./aliases.ts";
import { Constants } from "./constants.ts";
import type { GameUnderTest } from "./game-under-test.ts";
import { checkPredictedView } from "./predicted-view.ts";
import { type Cast, Script, withoutMessages } from "./script.ts";
import { SyncTest } from "./sync-test.ts";
import type { Budget, Problem } from "./verdict.ts";

/** A tick of more steps is taken to be endless. No machine runs so many within the server's limit for a tick. */
export const TICK_STEPS = 200e6;
const START_STEPS = 5 * TICK_STEPS;
/** Steps do not count work within a built-in, such as a regular expression, which is stopped after this CPU time. */
export const STALL_MS = 5000;
/** Ticks are guarded in batches of about this long. */
const BATCH_MS = 25;
/** However little work is allowed, a trial plays this many. */
const LEAST_TICKS = 8;
const MOST_SKIPS_IN_A_ROW = 60;

/** What a trial plays. */
export interface Plan {
  readonly seed: Seed;
  /** What `start` does, for a message. */
  readonly starter: string;
  start(game: Game): Simulation;
  /** Played first. The script takes over after them. */
  readonly logged: readonly Frame[];
  cast(game: Game, first: Simulation): Cast;
  readonly ticks: number;
  /** See work.ts. */
  readonly work: number;
}

/** What a trial found. */
export interface Findings {
  readonly problems: Problem[];
  readonly warnings: Problem[];
  budget?: Budget;
  /** Whether a tick has run with a join. */
  hasJoined?: boolean;
  /** Where a room would have stopped, and what it threw there. */
  stop?: { readonly ticksPlayed: number; readonly problem: Problem };
}

/** Plays a game until something is found, or the ticks or the work run out. */
export function runTrial(subject: GameUnderTest, plan: Plan): Findings {
  return withCpuLimit((limit) => {
    const findings: Findings = { problems: [], warnings: [] };
    const startedAtMs = performance.now();
    let trial: Trial | undefined;
    try {
      const hasStarted = ends(subject, limit, START_STEPS, 2 * STALL_MS, () => {
        trial = new Trial(subject, plan, findings, limit);
      });
      if (hasStarted) trial?.play(performance.now() - startedAtMs);
      else
        findings.problems.push({
          message: `${plan.starter} did not end. Look for an endless loop.`,
          place: subject.placeOfHang(),
        });
    } catch (thrown) {
      findings.problems.push(
        subject.problemFrom(thrown, isForbiddenUse(thrown) ? "" : `${plan.starter} failed: `),
      );
    }
    return findings;
  });
}

/** Calls `work`, and returns false if it had to be stopped. */
export function ends(
  { counter }: GameUnderTest,
  limit: CpuLimit,
  steps: number,
  limitMs: number,
  work: () => void,
): boolean {
  counter.allow(steps);
  try {
    return limit(limitMs, work) && !counter.isExhausted;
  } catch (thrown) {
    if (counter.isExhausted) return false;
    throw thrown;
  }
}

class Trial {
  readonly #subject: GameUnderTest;
  readonly #plan: Plan;
  readonly #findings: Findings;
  readonly #limit: CpuLimit;
  readonly #game: Game;
  readonly #syncTest: SyncTest;
  readonly #script: Script;
  readonly #feed: StateFeed;
  readonly #aliases: Aliases;
  readonly #constants: Constants | undefined;
  /** The frame being run, for when it never ends. */
  #running: Frame | undefined;
  #viewer: string | undefined;
  #skipsInARow = 0;
  #steppingMs = 0;
  #sentBytes = 0;
  #startMs = 0;
  /** The steps of the start and of every tick that has ended. */
  #playedSteps: number;

  constructor(subject: GameUnderTest, plan: Plan, findings: Findings, limit: CpuLimit) {
    this.#limit = limit;
    this.#subject = subject;
    this.#plan = plan;
    this.#findings = findings;
    const firstStep = subject.counter.steps;
    const realm = subject.openRealm();
    this.#aliases = new Aliases(subject);
    this.#game = subject.open(this.#aliases.watching(realm));
    const first = plan.start(this.#game);
    this.#constants = this.#game.settings.kind === "room" ? new Constants(subject, realm) : undefined;
    this.#syncTest = new SyncTest(subject, plan.seed, first);
    this.#script = new Script(plan.cast(this.#game, first), this.#game.settings);
    this.#feed = first.openFeed();
    this.#playedSteps = subject.counter.steps - firstStep;
  }

  /** `startMs` is how long it took to start, which any reload may take again. */
  play(startMs: number): void {
    this.#startMs = startMs;
    try {
      while (!this.#isOver()) {
        if (this.#ends(() => this.#playBatch())) continue;
        this.#judgeHang();
        return;
      }
      this.#ends(() => this.#finish());
    } catch (thrown) {
      this.#note(thrown, `The doctor stopped after ${this.#syncTest.frames.length} ticks: `);
    } finally {
      this.#syncTest.dispose();
    }
  }

  /** Finding the place of a problem plays everything so far once more, so the limits grow with the play. */
  #ends(work: () => void): boolean {
    const limitMs = STALL_MS + 4 * (this.#startMs + this.#steppingMs);
    return ends(this.#subject, this.#limit, this.#replaySteps, limitMs, work);
  }

  get #replaySteps(): number {
    return TICK_STEPS + 2 * this.#playedSteps;
  }

  #isOver(): boolean {
    const played = this.#syncTest.frames.length;
    if (this.#findings.stop || this.#findings.problems.length > 0) return true;
    // A run of throws is seen to its end, so that a short examination finds it too.
    if (this.#skipsInARow > 0) return false;
    return played >= this.#plan.ticks || (played >= LEAST_TICKS && this.#syncTest.work >= this.#plan.work);
  }

  #playBatch(): void {
    const endMs = performance.now() + BATCH_MS;
    const { counter } = this.#subject;
    do {
      const before = counter.steps;
      this.#playTick();
      if (counter.isExhausted) return;
      this.#playedSteps += counter.steps - before;
    } while (performance.now() < endMs && !this.#isOver());
  }

  #playTick(): void {
    const { frames, straight } = this.#syncTest;
    const { counter } = this.#subject;
    const logged: Frame | undefined = this.#plan.logged[frames.length];
    const tick = logged?.tick ?? (frames.at(-1)?.tick ?? -1) + 1;
    const entries = this.#validEntries(logged?.entries ?? this.#script.propose(tick));
    // As on a server, what makes a tick throw is dropped; here, though, without looking for whose it was.
    const tries = logged?.skipped ? [] : [entries, withoutMessages(entries), []];
    // A throw that comes again with less input is told of as that one, so no input is blamed that was not needed.
    let failure: { readonly thrown: unknown; readonly lead: string } | undefined;
    for (const [at, tried] of tries.entries()) {
      if (at > 0 && tried.length === tries[at - 1].length) continue;
      const frame: Frame = { tick, entries: tried, skipped: false, facts: (logged ?? this.#script).facts };
      this.#running = frame;
      counter.allow(TICK_STEPS);
      const startedAtMs = performance.now();
      let emitted: ReturnType<Simulation["step"]>;
      try {
        emitted = straight.step(frame, true);
      } catch (thrown) {
        if (counter.isExhausted) return;
        const cause =
          tried.length === 0 ? "with no input" : logged ? "on the live room's input" : "on made-up input";
        if (failure && messageOf(failure.thrown) !== messageOf(thrown))
          this.#note(failure.thrown, failure.lead);
        failure = { thrown, lead: `A tick threw ${cause}: ` };
        if (isForbiddenUse(thrown)) break;
        continue;
      }
      if (counter.isExhausted) return;
      if (failure) this.#note(failure.thrown, failure.lead);
      this.#steppingMs += performance.now() - startedAtMs;
      this.#skipsInARow = 0;
      this.#findings.hasJoined ||= tried.some(({ kind }) => kind === "join");
      counter.allow(this.#replaySteps + 3 * TICK_STEPS);
      const divergence = this.#syncTest.check(frame, emitted);
      if (counter.isExhausted) return;
      counter.allow(TICK_STEPS);
      if (divergence) this.#findings.problems.push(divergence);
      this.#script.follow(frame, emitted);
      this.#send(frame);
      this.#list();
      return;
    }
    if (failure) this.#note(failure.thrown, failure.lead);
    frames.push({ tick, entries: [], skipped: true });
    if (++this.#skipsInARow < MOST_SKIPS_IN_A_ROW || !failure) return;
    const lead = `${MOST_SKIPS_IN_A_ROW} ticks in a row threw, so a room would stop at tick ${tick}: `;
    const problem = this.#subject.problemFrom(failure.thrown, lead);
    this.#findings.stop = { ticksPlayed: frames.length, problem };
  }

  /** Leaves out what the server would refuse, such as a logged input that a new schema has lost. */
  #validEntries(entries: readonly Entry[]): Entry[] {
    return entries.flatMap((entry): Entry[] => {
      if (entry.kind !== "event" && entry.kind !== "input") return [entry];
      try {
        return [{ ...entry, data: this.#game.validateInput(entry.kind, entry.id, entry.data) }];
      } catch {
        return [];
      }
    });
  }

  /** Encodes the tick for one player, which also runs `view`, `visible` and `interest`. */
  #send({ tick, entries }: Frame): void {
    const isNew = this.#viewer === undefined;
    this.#viewer ??= entries[0]?.id;
    if (this.#viewer === undefined) return;
    const update = this.#feed.advance(tick, [this.#viewer]);
    if (isNew) this.#checkFirstView(update.snapshot(this.#viewer));
    else this.#sentBytes += update.delta(this.#viewer)?.length ?? 0;
    const asked = `${this.#game.settings.kind === "room" ? "view()" : "visible()"} or interest.center() threw: `;
    for (const [viewer, thrown] of update.faults) this.#note(thrown, viewer === SERVER_ID ? "" : asked);
  }

  #checkFirstView(snapshot: Uint8Array | undefined): void {
    const { kind, predict } = this.#game.settings;
    if (!snapshot || kind !== "room" || !predict) return;
    this.#subject.counter.allow(START_STEPS);
    const { state } = this.#syncTest.straight;
    const warning = checkPredictedView(this.#subject.open(), this.#plan.seed, state, snapshot);
    if (warning) this.#findings.warnings.push(warning);
  }

  #list(): void {
    try {
      this.#syncTest.straight.listing?.();
    } catch (thrown) {
      this.#note(thrown, "listing() failed: ");
    }
  }

  #note(thrown: unknown, lead: string): void {
    if (this.#subject.counter.isExhausted) return;
    if (isForbiddenUse(thrown)) this.#findings.problems.push(this.#subject.problemFrom(thrown));
    else this.#findings.warnings.push(this.#subject.problemFrom(thrown, lead));
  }

  #finish(): void {
    const ticks = this.#syncTest.frames.filter(({ skipped }) => !skipped).length;
    if (ticks > 0) {
      const stateBytes = Math.max(this.#syncTest.stateBytes, this.#syncTest.straight.save().length);
      const bytesPerTick = this.#sentBytes / ticks;
      this.#findings.budget = { ticks, stateBytes, bytesPerTick, msPerTick: this.#steppingMs / ticks };
    }
    const problem = this.#constants?.check(this.#syncTest) ?? this.#aliases.check(this.#syncTest);
    if (problem) this.#findings.problems.unshift(problem);
  }

  /** A hang that needs a made-up message is like a throw. One that comes again without any is the game's own. */
  #judgeHang(): void {
    const place = this.#subject.placeOfHang();
    const frame = this.#running ?? { tick: 0, entries: [], skipped: false };
    const before = this.#syncTest.frames.filter(({ tick }) => tick < frame.tick).length;
    const isLogged = before < this.#plan.logged.length;
    const retried = isLogged ? frame : { ...frame, entries: withoutMessages(frame.entries) };
    const hasEnded = this.#ends(() => {
      const simulation = this.#syncTest.replay(this.#subject.open(), before);
      this.#subject.counter.allow(TICK_STEPS);
      simulation.step(retried);
      simulation.listing?.();
      if (this.#viewer !== undefined)
        simulation.openFeed().advance(frame.tick, [this.#viewer]).snapshot(this.#viewer);
    });
    const hang = `Tick ${frame.tick} did not end`;
    if (!hasEnded)
      this.#findings.problems.push({
        message: `${hang}. Look for an endless loop.`,
        place: this.#subject.placeOfHang(),
      });
    else
      this.#findings.warnings.push({
        message: `${hang} on this input, and the doctor stopped there: ${JSON.stringify(frame.entries).slice(0, 400)}`,
        place,
      });
  }
}
