import type { Checkpoint } from "../core/journal/checkpoint.ts";
import { FrameDecoder, FrameEncoder } from "../core/journal/frame-stream.ts";
import type { Refusal } from "../core/protocol/refusal.ts";
import { type Frame, presentAfter } from "../core/simulation/frame.ts";
import { Authority, type Guard, isStoppage, type Outcome } from "./authority.ts";
import { Broadcaster } from "./broadcaster.ts";
import type { HostOptions } from "./host.ts";
import type { SelectViewers } from "./replication.ts";
import { Roster } from "./roster.ts";

/** What a waiting frame takes in memory beside its bytes. */
const FRAME_OVERHEAD_BYTES = 200;
/** With nobody watching, up to this many frames share a turn and its guard, which costs more than a light tick. */
const MOST_AT_ONCE = 8;
/** A turn holds up every room of its thread, so one that takes longer has fewer frames the next time. */
const TURN_MS = 2;
/** With no frame due, links are looked after this often. */
const IDLE_TURN_MS = 100;
/** With nobody watching, the room is saved after so many frames, and the copy goes from save to save. */
const FRAMES_PER_SAVE = 256;
/** Of `logBytes`: what waiting saves may take, and what waiting frames may before they are run on time. */
const SHARE = { saves: 1 / 4, frames: 1 / 2 };
const MAX_INTERRUPTIONS = 3;
const NOBODY: SelectViewers = () => undefined;

/** The room as it was between two frames. */
interface Save extends Checkpoint {
  readonly nextTick: number;
  readonly players: readonly string[];
}

interface WaitingFrame {
  readonly tick: number;
  readonly dueAtMs: number;
  readonly bytes: Uint8Array;
  /** From just before it. */
  readonly save: Save | undefined;
}

/**
 * A second simulation of a room, which runs each frame once it is `spectatorDelayMs` old. Spectators are served from it
 * alone, so nothing that they are sent can depend on a later tick.
 */
export class DelayedCopy {
  readonly roster: Roster;
  /** What its waiting frames take. */
  bytes = 0;
  readonly #live: Roster;
  readonly #authority: Authority;
  readonly #broadcaster: Broadcaster;
  readonly #guard: Guard;
  readonly #delayMs: number;
  readonly #encoder: FrameEncoder;
  #decoder: FrameDecoder;
  #waiting: WaitingFrame[] = [];
  #players: readonly string[];
  /** The last tick that it ran, or started from, and when that was due. */
  #last: { readonly tick: number; readonly dueAtMs: number };
  /** For the next frame to carry. */
  #save: Save | undefined;
  #framesSinceSave = 0;
  /** What the waiting saves take, and what the last one did. */
  #savesBytes = 0;
  #lastSaveBytes: number;
  #atOnce = 1;
  #turnedAtMs = Number.NEGATIVE_INFINITY;
  /** Whether links have been brought level since the last frame. */
  #isSettled = false;
  #ending: { readonly refusal: Refusal; readonly dueAtMs: number } | undefined;

  /** Starts from the room as it stands. */
  constructor(
    live: Roster,
    code: string,
    { guard, scratch }: Pick<HostOptions, "guard" | "scratch">,
    nowMs: number,
  ) {
    const { game, seed, nextTick } = live.authority;
    const saved = live.authority.simulation.save();
    const simulation = guard(() => game.restore(seed, saved), { savedBytes: saved.length });
    this.#live = live;
    this.#guard = guard;
    this.#delayMs = game.settings.spectatorDelayMs ?? 0;
    this.#players = playersOf(live);
    this.#lastSaveBytes = saved.length;
    this.#last = { tick: nextTick - 1, dueAtMs: nowMs + this.#delayMs };
    this.#encoder = new FrameEncoder(scratch);
    this.#decoder = new FrameDecoder(this.#encoder.snapshot(), nextTick);
    this.#authority = new Authority(game, { seed, simulation, nextTick }, guard, { scratch });
    this.roster = new Roster(this.#authority, live.options, nowMs);
    this.roster.lineage = live.lineage;
    this.#broadcaster = new Broadcaster(this.roster, code, undefined, nowMs, scratch?.pool, () => [
      ...this.#players,
    ]);
  }

  /** When `advance` is next to be called. */
  get dueAtMs(): number {
    const frameAtMs = this.#waiting.at(0)?.dueAtMs ?? Infinity;
    if (this.roster.everyone.length > 0) return Math.min(frameAtMs, this.#turnedAtMs + IDLE_TURN_MS);
    // By then a save is due, unless there was no room for one.
    if (this.bytes < SHARE.frames * this.#live.options.limits.logBytes)
      return this.#waiting.at(FRAMES_PER_SAVE + this.#atOnce - 1)?.dueAtMs ?? Infinity;
    return this.#waiting.at(this.#atOnce - 1)?.dueAtMs ?? frameAtMs + IDLE_TURN_MS;
  }

  /** Whether the room is gone, and nobody is left to see the rest. */
  get isOver(): boolean {
    return this.#ending !== undefined && this.roster.everyone.length === 0;
  }

  /** Takes a frame that has just entered the room's log. */
  record(frame: Frame, nowMs: number): void {
    const bytes = this.#encoder.encode(frame);
    this.#waiting.push({ tick: frame.tick, dueAtMs: nowMs + this.#delayMs, bytes, save: this.#save });
    this.#save = ++this.#framesSinceSave >= FRAMES_PER_SAVE ? this.#saveLive() : undefined;
    this.bytes += bytes.length + FRAME_OVERHEAD_BYTES;
    // A room without `init` has no state to show before its first tick.
    if (frame.tick === 0 && nowMs < this.#last.dueAtMs)
      this.#last = { tick: -1, dueAtMs: nowMs + this.#delayMs };
  }

  /** The room has closed its links. Its spectators are told so in their own time. */
  end(refusal: Refusal, nowMs: number): void {
    this.#ending ??= { refusal, dueAtMs: nowMs + this.#delayMs };
  }

  /** For the test kit: all that waits has waited this much longer. */
  age(ms: number): void {
    this.#waiting = this.#waiting.map((frame) => ({ ...frame, dueAtMs: frame.dueAtMs - ms }));
    this.#last = { ...this.#last, dueAtMs: this.#last.dueAtMs - ms };
  }

  /** Runs what is due, and serves the links. After a throw it cannot go on. */
  advance(nowMs: number): void {
    this.#turnedAtMs = nowMs;
    this.roster.expire(nowMs);
    const isShown = this.roster.everyone.some(({ channel }) => channel?.isWelcomed);
    if (!isShown) this.#skipToSave(nowMs);
    const due = this.#waiting.slice(0, this.#atOnce).filter(({ dueAtMs }) => dueAtMs <= nowMs);
    this.#waiting.splice(0, due.length);
    if (isShown) for (const frame of due) this.#show(frame, nowMs);
    else if (due.length > 0) this.#runUnseen(due);
    const { log, game, simulation } = this.#authority;
    if (log.isFull) log.startSegment(game, simulation);
    if (this.roster.everyone.length === 0 || (this.#waiting.at(0)?.dueAtMs ?? Infinity) <= nowMs) return;
    if (nowMs < this.#last.dueAtMs) this.#broadcaster.ping(nowMs);
    else if (this.#ending && nowMs >= this.#ending.dueAtMs) this.#conclude(this.#ending.refusal, nowMs);
    else if (due.length === 0 || !isShown) this.#idle(nowMs);
  }

  /** Tells it how long `advance` took. */
  pace(tookMs: number): void {
    this.#atOnce = Math.max(1, Math.min(MOST_AT_ONCE, this.#atOnce + (tookMs < TURN_MS ? 1 : -2)));
  }

  dispose(): void {
    this.#authority.dispose();
  }

  #saveLive(): Save | undefined {
    const { authority, options } = this.#live;
    const isFull = this.#savesBytes + this.#lastSaveBytes > SHARE.saves * options.limits.logBytes;
    if (isFull || this.roster.everyone.length > 0) return undefined;
    const saved = authority.simulation.save();
    this.#framesSinceSave = 0;
    this.#lastSaveBytes = saved.length;
    this.#savesBytes += saved.length;
    const { nextTick } = authority;
    return { saved, stream: this.#encoder.snapshot(), nextTick, players: playersOf(this.#live) };
  }

  /** Passes over the frames before the last save that is due. */
  #skipToSave(nowMs: number): void {
    let count = 0;
    for (let at = 0; this.#waiting[at]?.dueAtMs <= nowMs; at++) if (this.#waiting[at].save) count = at;
    const save = this.#waiting.at(count)?.save;
    if (!save || count === 0) return;
    const { game, log } = this.#authority;
    const restore = this.#outlastStalls(() => this.#authority.prepareMigration(game, save.saved));
    log.sleep(save.nextTick - log.nextTick);
    restore();
    for (const passed of this.#waiting.splice(0, count)) this.#forget(passed);
    this.#decoder = new FrameDecoder(save.stream, save.nextTick);
    this.#players = save.players;
  }

  #forget({ bytes, save }: WaitingFrame): void {
    this.bytes -= bytes.length + FRAME_OVERHEAD_BYTES;
    this.#savesBytes -= save?.saved.length ?? 0;
  }

  #runUnseen(due: readonly WaitingFrame[]): void {
    const frames = due.map((waiting) => this.#take(waiting));
    const run = (): void => {
      for (const frame of frames) this.#run(frame, NOBODY);
    };
    this.#outlastStalls(() => this.#guard(run, { ticks: frames.length }));
    for (const frame of frames) this.#log(frame);
  }

  #show(waiting: WaitingFrame, nowMs: number): void {
    const authority = this.#authority;
    const frame = this.#take(waiting);
    const viewers = this.#broadcaster.selectViewers(frame.tick, nowMs);
    const result = this.#outlastStalls(() =>
      authority.resolve(this.#guard(() => this.#run(frame, viewers), { ticks: 2 })),
    );
    this.#log(frame);
    this.#broadcaster.broadcast(result, nowMs, authority.replication.encode(result, true, authority));
  }

  /** Game code that a stall of the machine cut short runs again, on a simulation rebuilt from the log. */
  #outlastStalls<Result>(run: () => Result): Result {
    for (let tries = 1; ; tries++) {
      try {
        this.#authority.rebuild();
        return run();
      } catch (thrown) {
        if (!(isStoppage(thrown) && thrown.code === "interrupted" && tries < MAX_INTERRUPTIONS)) throw thrown;
        this.#authority.discard();
        this.roster.requireSnapshots(false);
      }
    }
  }

  #take(waiting: WaitingFrame): Frame {
    const { tick, dueAtMs, bytes } = waiting;
    const frame = { ...this.#decoder.decode(bytes), tick };
    this.#forget(waiting);
    this.#players = presentAfter(this.#players, frame.entries);
    this.#last = { tick, dueAtMs };
    this.#isSettled = false;
    return frame;
  }

  #run(frame: Frame, viewers: SelectViewers): Outcome {
    const attempted = this.#authority.attempt(frame, viewers);
    if ("thrown" in attempted) throw attempted.thrown;
    return attempted;
  }

  #log(frame: Frame): void {
    const { log } = this.#authority;
    log.sleep(frame.tick - log.nextTick);
    log.append(frame);
  }

  /** Between frames the room was asleep, or paused, or is just slow. */
  #idle(nowMs: number): void {
    const { log, game } = this.#authority;
    const passedTicks = Math.floor(((nowMs - this.#last.dueAtMs) * game.settings.tickRate) / 1000);
    const isOwed = this.roster.everyone.some(
      ({ channel, asksToFollow }) =>
        channel?.updatedTick === undefined || channel.needsResync || asksToFollow !== undefined,
    );
    if (isOwed || (passedTicks > 1 && !this.#isSettled)) this.#standStill(nowMs);
    const nextFrameTick = this.#waiting.at(0)?.tick ?? this.#live.authority.nextTick;
    const sleptTicks = Math.min(nextFrameTick, this.#last.tick + 1 + passedTicks) - log.nextTick;
    if (sleptTicks > 0 && this.#isSettled) {
      log.sleep(sleptTicks);
      this.#broadcaster.sendSlept(nowMs);
    } else this.#broadcaster.ping(nowMs);
  }

  #standStill(nowMs: number): void {
    const authority = this.#authority;
    const viewers = this.#broadcaster.selectViewers(undefined, nowMs);
    const result = this.#outlastStalls(() => authority.skip(authority.nextTick - 1, viewers));
    this.#broadcaster.broadcast({ ...result, frame: { ...result.frame, facts: this.#decoder.facts } }, nowMs);
    this.#isSettled = true;
  }

  #conclude(refusal: Refusal, nowMs: number): void {
    this.#standStill(nowMs);
    this.roster.disconnectAll(refusal, nowMs);
  }
}

function playersOf({ inbox }: Roster): string[] {
  return [...inbox.presentIds(), ...inbox.keptLeaves.keys()];
}
