import { TickworkError } from "../core/errors.ts";
import { InputLog, type LogOptions } from "../core/journal/input-log.ts";
import { Playback } from "../core/journal/playback.ts";
import type { Emitted, Frame } from "../core/simulation/frame.ts";
import type { Game, Seed } from "../core/simulation/game.ts";
import type { FeedUpdate, Simulation, StateFeed, Vet } from "../core/simulation/simulation.ts";
import type { Failure, Verdict } from "./blame.ts";
import type { Batch } from "./inbox.ts";
import { applyVerdict } from "./rejection.ts";
import { type Replication, replicationFor, type SelectViewers } from "./replication.ts";

/**
 * Runs game code under a time limit. It throws `"tick-timeout"` if the code overran, and `"interrupted"` if the
 * machine stalled; either way the code was stopped at an unknown point.
 */
export type Guard = <Result>(run: () => Result, workload?: Workload) => Result;

/** Work that is more than one tick, and so is given longer. */
export interface Workload {
  readonly ticks?: number;
  /** The size of a state that is loaded or encoded whole. */
  readonly savedBytes?: number;
}

/** Where the simulation starts. */
export interface Start {
  readonly seed: Seed;
  readonly simulation: Simulation;
  readonly nextTick: number;
}

/** A tick between `prepare` and `publish`. With no batch the game stands still, and links are only kept alive. */
export interface PendingTick {
  readonly batch: Batch | undefined;
  readonly frame: Frame;
  readonly selectViewers: SelectViewers;
  attempted?: Outcome | Failure;
}

/** A frame that has run. */
export interface Outcome {
  readonly frame: Frame;
  readonly emitted: readonly Emitted[];
  readonly feed: FeedUpdate | undefined;
  /** Who waits for a large state's feed to be opened. Its first update is the whole state: more than a tick's work. */
  readonly firstViewers?: readonly string[];
}

/** A frame as it enters the log. */
export interface TickResult extends Outcome {
  readonly verdict: Verdict;
  /** For slow links, in some of the ticks that have a `feed`. */
  readonly slowFeed?: FeedUpdate;
  /** Why the tick was skipped. */
  readonly failure?: Failure;
}

/** Whether a guard threw this. */
export function isStoppage(thrown: unknown): thrown is TickworkError<"tick-timeout" | "interrupted"> {
  return thrown instanceof TickworkError && (thrown.code === "tick-timeout" || thrown.code === "interrupted");
}

/** A state with a larger save takes a good part of a tick's time to encode whole. */
const LARGE_BYTES = 256 * 1024;
const NO_BLAME: Verdict = { culprits: new Map(), postponed: new Set() };
/** A tick that has run once may have come close to the limit, and must not fail for that when it is run again. */
const REPLAYED: Workload = { ticks: 4 };
/** In a process that never has time to spare, a rebuilding still gets this many ticks further each turn. */
const REPLAYED_AT_ONCE = 8;

/** The authoritative simulation and its log: it decides what each tick's frame is. */
export class Authority {
  readonly seed: Seed;
  readonly log: InputLog;
  replication: Replication;
  vet: Vet | undefined;
  /** Whose views the second feed captures for a frame, if it takes a step. With nobody, it is closed. */
  selectSlowViewers: ((outcome: Outcome) => readonly string[] | undefined) | undefined;
  readonly #guard: Guard;
  #simulation: Simulation | undefined;
  /** A rebuilding that is under way. */
  #playback: Playback | undefined;
  #feed: StateFeed | undefined;
  #slowFeed: StateFeed | undefined;
  /** The size of the save that its simulation started from. */
  #savedBytes: number;

  constructor(game: Game, { seed, simulation, nextTick }: Start, guard: Guard, logging: LogOptions) {
    this.seed = seed;
    this.replication = replicationFor(game.settings);
    this.#guard = guard;
    this.#simulation = simulation;
    this.log = new InputLog(game, simulation, nextTick, logging);
    this.#savedBytes = this.log.latest.checkpoint.saved.length;
  }

  /** Whether the simulation can be read without being rebuilt. */
  get isIntact(): boolean {
    return this.#simulation !== undefined;
  }

  get game(): Game {
    return this.log.game;
  }

  /** The next tick to run. */
  get nextTick(): number {
    return this.log.nextTick;
  }

  /** The simulation at the end of the log, rebuilt from the log if it was discarded. */
  get simulation(): Simulation {
    if (!this.#simulation) this.rebuild();
    return this.#simulation as Simulation;
  }

  /** Makes sure that there is a simulation, or gets as far with that as there is time for. */
  rebuild(hasTime?: () => boolean): void {
    if (this.#simulation) return;
    const { latest } = this.log;
    this.#savedBytes = latest.checkpoint.saved.length;
    const playback =
      this.#playback ?? this.#guard(() => new Playback(latest, this.seed), { savedBytes: this.#savedBytes });
    this.#playback = playback;
    try {
      for (let count = 1; !playback.isAtEnd; count++) {
        this.#guard(() => playback.step(), REPLAYED);
        if (count % REPLAYED_AT_ONCE === 0 && hasTime?.() === false) return;
      }
    } catch (thrown) {
      this.discard();
      throw thrown;
    }
    this.#playback = undefined;
    this.#simulation = playback.simulation;
    // Blame may well discard this one too, and then has no frames to run again.
    if (hasTime && latest.endTick > latest.firstTick) this.log.startSegment(this.game, playback.simulation);
  }

  /** Gives up a simulation that was stopped at an unknown point. Every chain of updates ends with it. */
  discard(): void {
    this.dispose();
    this.#simulation = undefined;
    this.#playback = undefined;
    this.#feed = this.#slowFeed = undefined;
  }

  /** Frees what its simulation holds. */
  dispose(): void {
    this.#simulation?.dispose();
    this.#playback?.dispose();
  }

  /** The usual case, a frame that runs whole. The caller guards it, so that one guard can cover many rooms. */
  attempt(offered: Frame, selectViewers: SelectViewers, onStep?: (frame: Frame) => void): Outcome | Failure {
    let frame = offered;
    let emitted: readonly Emitted[] = [];
    try {
      frame = this.replication.redact(frame, this.simulation);
      if (!frame.skipped) emitted = this.simulation.step(frame, true, this.vet);
    } catch (thrown) {
      return { thrown };
    }
    onStep?.(frame);
    const viewers = selectViewers(frame, emitted);
    if (!viewers) return { frame, emitted, feed: undefined };
    if (!this.#feed && this.#savedBytes > LARGE_BYTES)
      return { frame, emitted, feed: undefined, firstViewers: viewers };
    this.#feed ??= this.simulation.openFeed();
    return { frame, emitted, feed: this.#feed.advance(frame.tick, viewers, true) };
  }

  /** The result of a frame that ran whole. */
  resolve(outcome: Outcome): TickResult {
    const { frame, emitted } = outcome;
    const feed = this.#updateOf(outcome);
    return { frame, emitted, feed, slowFeed: feed && this.#slowUpdateOf(outcome), verdict: NO_BLAME };
  }

  /** The result of a frame that failed: run again without what the verdict leaves out, or skipped. */
  retry(frame: Frame, verdict: Verdict | Failure, selectViewers: SelectViewers): TickResult {
    if ("thrown" in verdict) return { ...this.skip(frame.tick, selectViewers), failure: verdict };
    const retried = this.#guard(() => this.attempt(applyVerdict(frame, verdict), selectViewers));
    return "frame" in retried
      ? { ...this.resolve(retried), verdict }
      : this.retry(frame, retried, selectViewers);
  }

  /** Runs no tick, and captures the state as it stands. */
  skip(tick: number, selectViewers: SelectViewers): TickResult {
    const skipped: Frame = { tick, entries: [], skipped: true };
    return this.resolve(this.#guard(() => this.attempt(skipped, selectViewers)) as Outcome);
  }

  /** How a frame would fail, if it would. */
  rehearse(frame: Frame): Failure | undefined {
    return this.#guard(() => {
      try {
        this.simulation.rehearse(frame, this.vet);
        return undefined;
      } catch (thrown) {
        return { thrown };
      }
    });
  }

  /** The same with views, at the cost of the simulation. */
  rehearseWithViews(frame: Frame, selectViewers: SelectViewers): Failure | undefined {
    const attempted = this.#guard(() => this.attempt(frame, selectViewers));
    if ("thrown" in attempted) return attempted;
    this.#updateOf(attempted);
    this.discard();
    return undefined;
  }

  /** Carries the state over to other code, or throws. Nothing changes until the result is called. */
  prepareMigration(game: Game, replacement?: Uint8Array): () => void {
    const saved = replacement ?? this.simulation.save();
    const savedBytes = saved.length;
    const migrated = this.#guard(
      () => (replacement ? game.restore(this.seed, replacement) : game.migrate(this.seed, saved)),
      { savedBytes },
    );
    // The result may never be called.
    migrated.dispose();
    return () => {
      this.dispose();
      this.#simulation = migrated;
      this.#savedBytes = savedBytes;
      this.#feed = this.#slowFeed = undefined;
      this.replication = replicationFor(game.settings);
      this.log.startSegment(game, migrated);
    };
  }

  #slowUpdateOf(outcome: Outcome): FeedUpdate | undefined {
    const viewers = this.selectSlowViewers?.(outcome);
    if (viewers?.length === 0) this.#slowFeed = undefined;
    if (!viewers?.length) return undefined;
    // The snapshots of a large state would cost a slow link more than fewer updates save it.
    if (!this.#slowFeed && this.log.latest.checkpoint.saved.length > LARGE_BYTES) return undefined;
    this.#slowFeed ??= this.simulation.openFeed();
    const feed = this.#slowFeed;
    return this.#guard(() => feed.advance(outcome.frame.tick, viewers, true), { savedBytes: LARGE_BYTES });
  }

  #updateOf({ frame, feed, firstViewers }: Outcome): FeedUpdate | undefined {
    if (!firstViewers) return feed;
    const opened = this.simulation.openFeed();
    this.#feed = opened;
    return this.#guard(() => opened.advance(frame.tick, firstViewers), { savedBytes: this.#savedBytes });
  }
}
