import type { GameSettings } from "../core/simulation/game.ts";
import { type Authority, isStoppage, type PendingTick, type TickResult } from "./authority.ts";
import type { Failure } from "./blame.ts";
import { BlameJob } from "./blame-job.ts";
import type { Broadcaster } from "./broadcaster.ts";
import { applyEffects } from "./effects.ts";
import type { FactKeeper } from "./fact-keeper.ts";
import type { Host, HostOptions } from "./host.ts";
import type { Batch } from "./inbox.ts";
import { assert } from "./invariant.ts";
import type { Penalties } from "./penalties.ts";
import type { Roster } from "./roster.ts";

const MAX_SKIPS = 60;
const MAX_INTERRUPTIONS = 3;

interface CycleParts {
  readonly options: Pick<HostOptions, "pacer" | "observer" | "mayTick" | "onSimulate" | "probation">;
  readonly authority: Authority;
  readonly roster: Roster;
  readonly broadcaster: Broadcaster;
  readonly penalties: Penalties;
  readonly keeper: FactKeeper;
  stop(why: string, cause: unknown, nowMs: number): void;
}

/** Takes a host's tick from its inputs to its packets. `Host` says what each step does. */
export class TickCycle {
  readonly #host: Host;
  readonly #parts: CycleParts;
  #pending: PendingTick | undefined;
  #blame: BlameJob | undefined;
  #mayBlame = true;
  #skips = 0;
  #interruptions = 0;

  constructor(host: Host, parts: CycleParts) {
    this.#host = host;
    this.#parts = parts;
  }

  get isBlaming(): boolean {
    return this.#blame !== undefined;
  }

  /** Forgets the failures of code that has been replaced. */
  reset(): void {
    this.#endBlame();
    this.#skips = this.#interruptions = 0;
  }

  prepare(nowMs: number): void {
    const { nextTick, game } = this.#parts.authority;
    const mayTick =
      (this.#parts.options.mayTick?.(nowMs) ?? true) && (this.isBlaming || !this.#host.brake?.());
    if (mayTick) this.#parts.roster.expire(nowMs);
    this.#mayBlame = mayTick;
    if (this.#blame) return;
    try {
      assert(!this.#pending?.attempted, "a frame that has run is published before the next is prepared");
      this.#parts.authority.rebuild();
    } catch (thrown) {
      this.abort(thrown, nowMs);
      return;
    }
    const batch = mayTick && this.#host.isPlaying ? this.#gather(nextTick, game.settings, nowMs) : undefined;
    const { facts } = this.#parts.keeper;
    this.#pending = {
      batch,
      frame: { tick: batch ? nextTick : nextTick - 1, entries: batch?.entries ?? [], skipped: !batch, facts },
      selectViewers: this.#parts.broadcaster.selectViewers(batch && nextTick, nowMs),
    };
  }

  #gather(tick: number, settings: GameSettings, nowMs: number): Batch {
    const dateMs = this.#parts.keeper.setClock(
      tick,
      this.#parts.options.pacer?.date() ?? nowMs,
      settings.tickRate,
    );
    const batch = this.#parts.roster.inbox.batch(tick, settings, dateMs);
    this.#parts.keeper.setOnline(this.#parts.roster.inbox.present, batch.taken);
    return batch;
  }

  simulate(): void {
    const pending = this.#pending;
    if (!pending) return;
    this.#parts.options.onSimulate?.();
    this.#host.tap?.stepping();
    const { probation } = this.#parts.options;
    const onStep = probation ? undefined : this.#host.sleep.takeLookAhead();
    pending.attempted =
      probation?.withhold(pending.frame, this.#host.settings.tickRate) ??
      this.#parts.authority.attempt(pending.frame, pending.selectViewers, onStep);
  }

  publish(nowMs: number, hasTime: () => boolean): void {
    const pending = this.#pending;
    this.#pending = undefined;
    try {
      if (pending?.attempted) {
        const { batch, attempted } = pending;
        if ("thrown" in attempted) this.#beginBlame(pending, attempted, nowMs);
        else if (batch) this.#confirmFrame(batch, this.#parts.authority.resolve(attempted), 0, nowMs);
        else this.#parts.broadcaster.broadcast(this.#parts.authority.resolve(attempted), nowMs);
      }
      if (this.#blame) this.#advanceBlame(this.#blame, hasTime, nowMs);
    } catch (thrown) {
      this.abort(thrown, nowMs);
    }
  }

  #confirmFrame(batch: Batch, result: TickResult, stalls: number, nowMs: number): void {
    const { frame, emitted, verdict, failure } = result;
    const { authority, roster, penalties, broadcaster } = this.#parts;
    const { inbox } = roster;
    const { log, game, replication } = authority;
    // Log the frame, which makes it final, and encode it before any hook can touch the log.
    assert(frame.tick === log.nextTick, "each tick enters the log once, in order");
    log.append(frame);
    inbox.timers.follow(frame, emitted);
    const updates = replication.encode(result, true, authority);
    this.#interruptions = 0;
    this.#skips = failure ? this.#skips + 1 : 0;
    // Acknowledge what it took. A skipped tick took nothing.
    const taken = failure ? [] : inbox.consume(batch, verdict);
    if (failure) this.#parts.options.observer.fault({ tick: frame.tick, thrown: failure.thrown });
    roster.applyJoinsAndLeaves(taken, result);
    penalties.apply(taken, result, stalls, nowMs);
    roster.delay?.record(frame, nowMs);
    // Send each peer its update, and only then kick, report or end as the game asked.
    broadcaster.broadcast(result, nowMs, updates);
    if (emitted.length > 0) applyEffects(this.#host, this.#host.journal, result, taken, nowMs);
    if (taken.some(({ entry }) => entry.kind === "closing")) this.#host.end(null);
    if (this.#skips >= MAX_SKIPS)
      this.#parts.stop(`${MAX_SKIPS} ticks in a row threw`, failure?.thrown, nowMs);
    // Save the state now and then, so that a recovery has few frames to run.
    if (this.#host.journal.isCheckpointDue(log.nextTick) || inbox.bytesUntilCheckpoint < 0)
      this.#host.checkpoint(nowMs);
    else if (log.isFull) log.startSegment(game, authority.simulation);
    const obstacle = this.#host.sleep.follow(result, nowMs);
    this.#host.tap?.ticked(result, obstacle);
  }

  abort(cause: unknown, nowMs: number): void {
    const pending = this.#pending;
    this.#pending = undefined;
    this.#parts.authority.discard();
    // With a setup, clients would send their held inputs again, and one of those may be what overran.
    this.#parts.roster.requireSnapshots(false);
    if (isStoppage(cause)) {
      // The other rooms have waited long enough for this turn.
      this.#mayBlame = false;
      if (this.#host.sleep.abortLookAhead()) return;
      if (cause.code === "interrupted" && ++this.#interruptions < MAX_INTERRUPTIONS) return;
      this.#interruptions = 0;
      if (pending?.frame.entries.length) {
        this.#beginBlame(pending, { thrown: cause }, nowMs);
        return;
      }
      if (this.#blame?.overran(cause)) return;
    }
    this.#endBlame();
    this.#parts.options.observer.fault({ tick: this.#parts.authority.nextTick, thrown: cause });
    this.#parts.stop(
      isStoppage(cause) ? "a tick did not return in time" : "it could not go on",
      cause,
      nowMs,
    );
  }

  #beginBlame({ batch, frame, selectViewers }: PendingTick, failure: Failure, nowMs: number): void {
    this.#parts.roster.inbox.locked = batch;
    this.#blame = new BlameJob(
      this.#parts.authority,
      frame,
      selectViewers,
      failure,
      nowMs,
      this.#parts.options.probation,
    );
  }

  #advanceBlame(blame: BlameJob, hasTime: () => boolean, nowMs: number): void {
    const result = this.#mayBlame ? blame.advance(hasTime) : undefined;
    if (!result) {
      this.#parts.broadcaster.ping(nowMs);
      return;
    }
    const batch = this.#parts.roster.inbox.locked;
    assert(batch !== undefined, "only a tick that was given inputs is blamed");
    this.#endBlame();
    this.#confirmFrame(batch, result, blame.stalls(nowMs), nowMs);
  }

  #endBlame(): void {
    this.#blame = this.#parts.roster.inbox.locked = undefined;
  }
}
