import { TickworkError } from "../core/errors.ts";
import { type Entry, type Frame, SERVER_ID } from "../core/simulation/frame.ts";
import type { Game, Seed } from "../core/simulation/game.ts";
import { type Guard, isStoppage } from "./authority.ts";
import { awaitedTicks } from "./awaited-entries.ts";
import type { Failure } from "./blame.ts";
import { compareInits, keysLacking } from "./init-changes.ts";
import type { Request } from "./pending-requests.ts";
import { labelEntry, type RecentPlay, type Sample, sampleEntries } from "./recent-play.ts";
import { replicationFor } from "./replication.ts";
import type { Sliced } from "./sliced.ts";
import type { TimerRow } from "./timers.ts";
import { frameOf, isStall, TrialCopy, type TrialStep } from "./trial-copy.ts";

/** Each part of a trial handles about this much state, so a large room is given fewer ticks than a small one. */
const WORK_BYTES = 1 << 20;
const IDLE_TICKS = 120;
const REPLAYED_TICKS = 1200;
const NEWCOMER = "trial-player";
/** What the engine throws. A game that refuses an entry on purpose throws an `Error`, or a class of its own. */
const ACCIDENTS = ["TypeError", "ReferenceError", "RangeError", "TickworkError"];

/** A room as it stands, under the code that it runs. */
export interface TrialRoom {
  readonly game: Game;
  readonly seed: Seed;
  readonly saved: Uint8Array;
  readonly nextTick: number;
  /** The players that the game has. */
  readonly present: readonly string[];
  readonly timers: readonly TimerRow[];
  /** Those whose reply no tick has taken. */
  readonly requests: readonly Request[];
  /** Newest first. */
  readonly recent: Iterable<RecentPlay>;
}

/** Where new code failed and the old did not. */
export interface TrialFailure extends Failure {
  readonly stage: "schema" | "migrate" | "shape" | "tick" | "entry" | "view";
  /** What it was given, such as "a join". */
  readonly given: string;
  /** The entries of that tick. */
  readonly entries?: readonly Entry[];
}

type Attempt = Sliced<TrialFailure | undefined>;

/**
 * Plays new code on copies of a room, which stays untouched. It is given the room as it stands, with empty ticks,
 * views, joins, recent entries, and the timers and replies that it waits for; and then the recent entries
 * in the states in which the room took them.
 */
export function* tryMigration(room: TrialRoom, next: Game, guard: Guard): Attempt {
  const { seed, saved } = room;
  let copy: TrialCopy;
  try {
    const loss = next.describeLoss?.(saved);
    if (loss)
      return {
        stage: "schema",
        given: "the room's state",
        thrown: new TickworkError("cannot-migrate", loss),
      };
    copy = new TrialCopy(() => next.migrate(seed, saved), saved.length, guard);
  } catch (thrown) {
    if (isStall(thrown)) throw thrown;
    return { stage: "migrate", given: "the room's state", thrown };
  }
  const trial = new Trial(room, next, copy, guard);
  try {
    return yield* trial.run();
  } finally {
    trial.dispose();
  }
}

class Trial {
  readonly #room: TrialRoom;
  readonly #next: Game;
  readonly #guard: Guard;
  readonly #copy: TrialCopy;
  readonly #present: Set<string>;
  /** The old code is only run to see whether it fails too, and first catches up with these. */
  readonly #owed: TrialStep[] = [];
  #control: TrialCopy | undefined;
  #tick: number;
  /** Entries that the new code took, in the room as it stands, from a sender that it let in anew. */
  readonly #cleared = new Set<Sample>();

  constructor(room: TrialRoom, next: Game, copy: TrialCopy, guard: Guard) {
    this.#room = room;
    this.#next = next;
    this.#guard = guard;
    this.#copy = copy;
    this.#present = new Set(room.present);
    this.#tick = room.nextTick;
  }

  *run(): Attempt {
    const samples = sampleEntries(this.#room.recent).slice(0, this.#afford(8, 64));
    for (const attempt of this.#attempts(samples)) {
      const failure = yield* attempt;
      if (failure) return failure;
      // Both versions loop for ever here.
      if (this.#copy.isLost) return undefined;
    }
    const doubted = samples.filter((sample) => !this.#cleared.has(sample));
    return (
      (yield* this.#tryAwaited(samples)) ??
      (yield* this.#playBack(doubted.slice(0, this.#afford(0, 16)))) ??
      this.#checkShape()
    );
  }

  /** Each on a copy of its own, as one may well end the game or clear the others. */
  *#tryAwaited(samples: readonly Sample[]): Attempt {
    const { game, seed, saved } = this.#room;
    for (const { frame, given } of awaitedTicks(this.#room, samples).slice(0, this.#afford(2, 32))) {
      const failure = yield* playOnce(
        () => this.#next.migrate(seed, saved),
        saved.length,
        [frame],
        this.#guard,
      );
      if (failure && !(yield* playOnce(() => game.restore(seed, saved), saved.length, [frame], this.#guard)))
        return { stage: "entry", thrown: failure.thrown, entries: frame.entries, given };
    }
    return undefined;
  }

  /** No sample can show what an event that the room has not had will need. */
  #checkShape(): TrialFailure | undefined {
    const { game, seed } = this.#room;
    const { added } = compareInits(game, this.#next, seed, this.#guard);
    const keys = keysLacking(this.#copy.simulation.state, added).map(([key]) => `\`${key}\``);
    if (keys.length === 0) return undefined;
    const thrown = new TickworkError("cannot-migrate", `The new \`init\` gives ${keys.join(", ")}.`);
    return { stage: "shape", given: "the room's state", thrown };
  }

  dispose(): void {
    this.#copy.simulation.dispose();
    this.#control?.simulation.dispose();
  }

  /** Each has run by the time that the next is made. */
  *#attempts(samples: readonly Sample[]): Generator<Attempt> {
    const joins = samples.map(({ entry }) => entry).filter((entry) => entry.kind === "join");
    const joinOf = (id: string): Entry => ({
      ...(joins.find((join) => join.id === id) ?? joins[0]),
      kind: "join",
      id,
    });
    yield this.#idle(1);
    yield* this.#views();
    for (const sample of samples) {
      const { kind, id } = sample.entry;
      const entry = (kind === "event" || kind === "input") && this.#translate(sample.entry);
      if (!entry) continue;
      const isHere = (): boolean => id === SERVER_ID || this.#present.has(id);
      if (!isHere()) yield this.#join(joinOf(id));
      if (!isHere()) continue;
      yield this.#repeat(sample, entry);
    }
    yield this.#join(joinOf(NEWCOMER));
    yield this.#idle(this.#afford(1, IDLE_TICKS));
    yield* this.#views();
    const [leaver] = this.#present;
    if (leaver !== undefined) yield this.#give({ kind: "leave", id: leaver, reason: "left" });
    yield this.#give({ kind: "closing", id: SERVER_ID });
  }

  *#repeat(sample: Sample, entry: Entry): Attempt {
    const step = this.#stepOf(entry);
    const failure = yield* this.#take(step);
    if (!failure && entry.id !== SERVER_ID && !this.#room.present.includes(entry.id))
      this.#cleared.add(sample);
    // The room has moved on since it took this, so a rule of the game may well refuse it now.
    return failure && isAccident(failure) ? yield* this.#judge(step, failure, "entry", [entry]) : undefined;
  }

  #idle(ticks: number): Attempt {
    return this.#try({ frames: Array.from({ length: ticks }, () => frameOf(this.#tick++)) }, "tick");
  }

  *#views(): Generator<Attempt> {
    if (!replicationFor(this.#next.settings).sendsState) return;
    for (const viewer of [...this.#present].slice(-this.#afford(1, 4)))
      yield this.#try({ viewer, tick: this.#tick++ }, "view");
  }

  *#try(step: TrialStep, stage: "tick" | "view"): Attempt {
    const failure = yield* this.#take(step);
    return failure && (yield* this.#judge(step, failure, stage, []));
  }

  *#join(join: Entry): Attempt {
    if (this.#present.size >= Math.min(this.#room.game.settings.maxPeers, this.#next.settings.maxPeers))
      return undefined;
    return yield* this.#give(join);
  }

  /** For an entry that is made up. */
  *#give(entry: Entry): Attempt {
    const step = this.#stepOf(entry);
    const failure = yield* this.#take(step);
    if (!failure && entry.kind === "join") this.#present.add(entry.id);
    if (!failure) return undefined;
    // A join may only lack what the server gives a real one, and many games are never closed.
    const isTolerated =
      entry.kind !== "leave" &&
      !isStoppage(failure.thrown) &&
      (!isAccident(failure) || (yield* failsInNewRoom(this.#next, this.#room.seed, [entry], this.#guard)));
    return isTolerated ? undefined : yield* this.#judge(step, failure, "entry", [entry]);
  }

  #stepOf(entry: Entry): TrialStep {
    return { frames: [frameOf(this.#tick++, entry)] };
  }

  *#take(step: TrialStep): Sliced<Failure | undefined> {
    const failure = yield* this.#copy.take(step);
    if (!failure && "frames" in step) this.#owed.push(step);
    return failure;
  }

  /** A failure counts unless the old code shares it. */
  *#judge(
    step: TrialStep,
    { thrown }: Failure,
    stage: TrialFailure["stage"],
    entries: readonly Entry[],
  ): Attempt {
    const { game, seed, saved } = this.#room;
    this.#control ??= new TrialCopy(() => game.restore(seed, saved), saved.length, this.#guard);
    const control = this.#control;
    for (const owed of this.#owed.splice(0)) if (!control.isLost) yield* control.take(owed);
    if (control.isLost || (yield* control.take(step))) return undefined;
    return { stage, thrown, entries, given: stage === "view" ? "a view" : describe(entries) };
  }

  /** Gives the new code each sample's whole tick, in the very state in which the old code ran it without fault. */
  *#playBack(samples: readonly Sample[]): Attempt {
    const { game, seed } = this.#room;
    let ticksLeft = this.#afford(0, REPLAYED_TICKS, 4);
    for (const play of new Set(samples.map((sample) => sample.play))) {
      const { saved, frames } = play;
      const indices = samples.flatMap((sample) =>
        sample.play === play && sample.index <= ticksLeft ? sample.index : [],
      );
      if (!saved || indices.length === 0) continue;
      const past = new TrialCopy(() => game.restore(seed, saved), saved.length, this.#guard);
      try {
        let at = 0;
        for (const index of new Set(indices.sort((a, b) => a - b))) {
          if (yield* past.take({ frames: frames.slice(at, index) })) break;
          at = index;
          const failure = yield* this.#tryInPast(past.simulation.save(), frames[index]);
          if (failure) return failure;
        }
        ticksLeft -= at;
      } finally {
        past.simulation.dispose();
      }
    }
    return undefined;
  }

  *#tryInPast(saved: Uint8Array, { tick, entries: logged, facts }: Frame): Attempt {
    const entries = logged.flatMap((entry) => this.#translate(entry) ?? []);
    if (entries.length < logged.length) return undefined;
    const attempt = (frame: Frame): Sliced<Failure | undefined> =>
      playOnce(
        () => this.#next.migrate(this.#room.seed, saved),
        saved.length,
        [{ ...frame, facts }],
        this.#guard,
      );
    const failure = yield* attempt(frameOf(tick, ...entries));
    // If it fails with no entries too, the fault is in a state that the room has left behind.
    if (!failure || (yield* attempt(frameOf(tick)))) return undefined;
    // Under rollback a logged join has only what the old code read.
    const isCutDown = !replicationFor(this.#room.game.settings).sendsState && !isStoppage(failure.thrown);
    const joins = isCutDown ? entries.filter(({ kind }) => kind === "join") : [];
    if (joins.length > 0 && (yield* failsInNewRoom(this.#next, this.#room.seed, joins, this.#guard)))
      return undefined;
    return { stage: "entry", thrown: failure.thrown, entries, given: describe(entries) };
  }

  /** An entry as the new code would log it; nothing, if a world's new schema would not let it in at all. */
  #translate(entry: Entry): Entry | undefined {
    if (entry.kind !== "event" && entry.kind !== "input") return entry;
    try {
      return { ...entry, data: this.#next.validateInput(entry.kind, entry.id, entry.data) };
    } catch {
      return undefined;
    }
  }

  #afford(least: number, most: number, shares = 1): number {
    return Math.max(least, Math.min(most, Math.floor((shares * WORK_BYTES) / (this.#room.saved.length + 1))));
  }
}

/** Whether a game fails on these entries in a room of its own making, so that no old state is the cause. */
export function* failsInNewRoom(
  game: Game,
  seed: Seed,
  entries: readonly Entry[],
  guard: Guard,
): Sliced<boolean> {
  const joined = new Set([SERVER_ID, ...entries.filter(({ kind }) => kind === "join").map(({ id }) => id)]);
  const senders = new Set(entries.map(({ id }) => id).filter((id) => !joined.has(id)));
  const joins = frameOf(0, ...[...senders].map((id): Entry => ({ kind: "join", id })));
  const attempt = (...frames: Frame[]): Sliced<Failure | undefined> =>
    playOnce(() => game.create(seed), 0, frames, guard);
  return (
    (yield* attempt(joins, frameOf(1, ...entries))) !== undefined && (yield* attempt(joins)) === undefined
  );
}

function* playOnce(
  open: ConstructorParameters<typeof TrialCopy>[0],
  savedBytes: number,
  frames: readonly Frame[],
  guard: Guard,
): Sliced<Failure | undefined> {
  let copy: TrialCopy | undefined;
  try {
    copy = new TrialCopy(open, savedBytes, guard);
    return yield* copy.take({ frames });
  } catch (thrown) {
    if (isStall(thrown)) throw thrown;
    return { thrown };
  } finally {
    copy?.simulation.dispose();
  }
}

/** By name, as game code has a realm of its own. */
function isAccident({ thrown }: Failure): boolean {
  return ACCIDENTS.includes(Object(thrown).name);
}

function describe(entries: readonly Entry[]): string {
  return [...new Set(entries.map(labelEntry))].slice(0, 3).join(" with ") || "a tick with no inputs";
}
