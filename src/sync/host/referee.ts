import { TickworkError } from "../../errors.ts";
import { InputLog, type LogOptions } from "../../journal/input-log.ts";
import { Playback } from "../../journal/playback.ts";
import { type Emitted, type Frame, hasJoinData } from "../../simulation/frame.ts";
import type { Game, Seed } from "../../simulation/game.ts";
import type { FeedUpdate, Simulation, StateFeed } from "../../simulation/simulation.ts";
import { assignBlame, type Culprit, type Failure } from "./blame.ts";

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

/** Says who will see the result of a frame, or `undefined` if no state is to be sent for it. */
export type Audience = (frame: Frame, emitted: readonly Emitted[]) => readonly string[] | undefined;

/** Where a referee takes a game up. */
export interface Start {
  readonly seed: Seed;
  readonly simulation: Simulation;
  readonly nextTick: number;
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
export interface Ruling extends Outcome {
  readonly culprits: ReadonlyMap<string, Culprit>;
  /** Why the tick was skipped. */
  readonly failure?: Failure;
}

/** Whether a guard threw this. */
export function isStoppage(thrown: unknown): thrown is TickworkError<"tick-timeout" | "interrupted"> {
  return thrown instanceof TickworkError && (thrown.code === "tick-timeout" || thrown.code === "interrupted");
}

/** A state with a larger save takes a good part of a tick's time to encode whole. */
const LARGE_BYTES = 256 * 1024;
const NO_CULPRITS: ReadonlyMap<string, Culprit> = new Map();

/** The authoritative simulation and its log: it decides what each tick's frame is. */
export class Referee {
  readonly seed: Seed;
  readonly log: InputLog;
  readonly #guard: Guard;
  #simulation: Simulation | undefined;
  #feed: StateFeed | undefined;
  /** The size of the save that its simulation started from. */
  #savedBytes: number;

  constructor(game: Game, { seed, simulation, nextTick }: Start, guard: Guard, logging: LogOptions) {
    this.seed = seed;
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
    return this.#simulation ?? this.rebuild();
  }

  /** Makes sure that there is a simulation, before anything is run under the caller's own guard. */
  rebuild(): Simulation {
    if (this.#simulation) return this.#simulation;
    const { latest } = this.log;
    this.#savedBytes = latest.checkpoint.saved.length;
    const playback = this.#guard(() => new Playback(latest, this.seed), {
      savedBytes: this.#savedBytes,
    });
    try {
      while (!playback.isAtEnd) this.#guard(() => playback.step());
    } catch (thrown) {
      playback.dispose();
      throw thrown;
    }
    this.#simulation = playback.simulation;
    return playback.simulation;
  }

  /** Gives up a simulation that was stopped at an unknown point. Every chain of updates ends with it. */
  discard(): void {
    this.dispose();
    this.#simulation = undefined;
    this.#feed = undefined;
  }

  /** Frees what its simulation holds. */
  dispose(): void {
    this.#simulation?.dispose();
  }

  /** The usual case, a frame that runs whole. The caller guards it, so that one guard can cover many rooms. */
  attempt(offered: Frame, audience: Audience): Outcome | Failure {
    let frame = offered;
    let emitted: readonly Emitted[] = [];
    try {
      // Every client is sent the frame, and must not learn from it what the game has no use for.
      if (this.game.settings.sync === "rollback" && frame.entries.some(hasJoinData))
        frame = this.simulation.redactJoins(frame);
      if (!frame.skipped) emitted = this.simulation.step(frame);
    } catch (thrown) {
      return { thrown };
    }
    const viewers = audience(frame, emitted);
    if (!viewers) return { frame, emitted, feed: undefined };
    if (!this.#feed && this.#savedBytes > LARGE_BYTES)
      return { frame, emitted, feed: undefined, firstViewers: viewers };
    this.#feed ??= this.simulation.openFeed();
    return { frame, emitted, feed: this.#feed.advance(frame.tick, viewers) };
  }

  /** Settles a frame after its first attempt: as it was, without its culprits, or skipped. */
  rule(frame: Frame, attempted: Outcome | Failure, audience: Audience): Ruling {
    if ("frame" in attempted) {
      return {
        frame: attempted.frame,
        emitted: attempted.emitted,
        feed: this.#updateOf(attempted),
        culprits: NO_CULPRITS,
      };
    }
    const verdict = assignBlame(frame, attempted, (trial) => this.#guard(() => this.#rehearse(trial)));
    let failure: Failure;
    if ("frame" in verdict) {
      const retried = this.#guard(() => this.attempt(verdict.frame, audience));
      if ("frame" in retried)
        return { ...retried, feed: this.#updateOf(retried), culprits: verdict.culprits };
      failure = retried;
    } else {
      failure = verdict;
    }
    return { ...this.standStill({ tick: frame.tick, entries: [], skipped: true }, audience), failure };
  }

  /** Runs no tick, and captures the state as it stands. */
  standStill(skipped: Frame, audience: Audience): Ruling {
    const outcome = this.#guard(() => this.attempt(skipped, audience)) as Outcome;
    return { ...outcome, feed: this.#updateOf(outcome), culprits: NO_CULPRITS };
  }

  /** Carries the state over to other code, or throws. Nothing changes until the result is called. */
  prepareMigration(game: Game, replacement?: Uint8Array): () => void {
    const saved = this.simulation.save();
    const savedBytes = (replacement ?? saved).length;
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
      this.#feed = undefined;
      this.log.startSegment(game, migrated);
    };
  }

  #updateOf({ frame, feed, firstViewers }: Outcome): FeedUpdate | undefined {
    return firstViewers ? this.#openFeed(frame.tick, firstViewers) : feed;
  }

  #openFeed(tick: number, viewers: readonly string[]): FeedUpdate {
    const feed = this.simulation.openFeed();
    this.#feed = feed;
    return this.#guard(() => feed.advance(tick, viewers), { savedBytes: this.#savedBytes });
  }

  #rehearse(frame: Frame): Failure | undefined {
    try {
      this.simulation.rehearse(frame);
      return undefined;
    } catch (thrown) {
      return { thrown };
    }
  }
}
