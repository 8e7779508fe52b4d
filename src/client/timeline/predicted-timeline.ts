import { QUIET_PREDICTING_MS } from "../../core/protocol/limits.ts";
import type { ServerPacket, Setup, TickEvent, Update } from "../../core/protocol/server-packet.ts";
import { applyChange } from "../../core/simulation/facts-change.ts";
import type { Facts, Frame } from "../../core/simulation/frame.ts";
import type { Game, GameSettings } from "../../core/simulation/game.ts";
import type { Replica } from "../../core/simulation/simulation.ts";
import { PredictedPlayhead } from "../interpolation/predicted-playhead.ts";
import { ConfirmedView, type Retain } from "./confirmed-view.ts";
import { EventReconciler } from "./event-reconciler.ts";
import { PendingInputs } from "./pending-inputs.ts";
import { Predictor } from "./predictor.ts";
import { ReplayedState } from "./replayed-state.ts";
import { ReplicatedState } from "./replicated-state.ts";
import { MARGIN_TICKS, TimeSync } from "./time-sync.ts";
import type { Confirmed, Timeline, TimelinePort } from "./timeline.ts";

/** When the server falls silent, prediction goes on this long and then holds. */
const OVERRUN_MS = 250;
/** However slow the link, a correction never runs more ticks than this many seconds hold. */
const MAX_DEPTH_SECONDS = 1.5;
/** After a longer gap, such as a hidden tab's, the player is asked for one tick's inputs and not for them all. */
const MAX_DRAINS_AT_ONCE = 8;
/** An input may be this late before the server's frames are believed over it. */
const LATE_INPUT_MS = 250;
/**
 * Corrections get this share of the time. A device that gave them all of it would read its packets late,
 * take that for a slow link, run further ahead, and so make each correction dearer still.
 */
const CORRECTING_SHARE = 1 / 3;
/** One pause of the whole thread must not hold corrections up for long. */
const MAX_REST_MS = 250;
/** Frames further apart than this may each keep the timer that stamps inputs waiting. */
const SLOW_FRAME_TICKS = 1.5;

export interface PredictedTimelineParts {
  readonly game: Game;
  readonly setup: Setup;
  /** Under state sync, where the confirmed state arrives. */
  readonly openReplica: () => Replica;
  readonly retain: Retain;
  readonly port: TimelinePort;
}

/** The timeline of a client that runs ahead of the server: under rollback, and under state sync with `predict`. */
export class PredictedTimeline implements Timeline {
  readonly Playhead = PredictedPlayhead;
  readonly #game: Game;
  readonly #settings: GameSettings;
  readonly #port: TimelinePort;
  readonly #base: ReplicatedState | ReplayedState;
  readonly #confirmed: ConfirmedView;
  readonly #events: EventReconciler;
  readonly #predictor: Predictor;
  #own: PendingInputs;
  #clock: TimeSync;
  /** Under state sync, as the server has told them. */
  #facts: Facts | undefined;
  #stampedTick = -1;
  #restUntilMs = 0;
  #drawnAtMs = Infinity;
  #isClosed = false;
  #isQuiet = false;

  constructor({ game, setup, openReplica, retain, port }: PredictedTimelineParts) {
    // Under state sync the seed is the server's secret, so draws here are wrong until they are corrected.
    const seed = Uint8Array.from(setup.seed ?? new Uint8Array(16));
    this.#game = game;
    this.#settings = setup.settings;
    this.#port = port;
    this.#base =
      setup.settings.sync === "rollback"
        ? new ReplayedState(game, seed, port)
        : new ReplicatedState(openReplica());
    this.#confirmed = new ConfirmedView(this.#base, retain);
    this.#events = new EventReconciler(port.event);
    this.#predictor = new Predictor(game.createBlank(seed), this.#base, this.#events, port.id);
    this.#own = new PendingInputs(game, port.id);
    this.#clock = this.#startClock();
  }

  get tick(): number {
    return this.#predictor.tick;
  }

  get state(): unknown {
    return this.#predictor.simulation.state;
  }

  get confirmed(): Confirmed<unknown> {
    return this.#confirmed.current;
  }

  get isQuiet(): boolean {
    return this.#isQuiet;
  }

  get confirmedTick(): number {
    return this.#base.tick;
  }

  receive({ control, update, events = [], hash, receipt }: ServerPacket, nowMs: number): undefined {
    if (!update) {
      if (events.length > 0) this.#events.confirm(events[events.length - 1].tick, events);
      return;
    }
    const tickBefore = this.#base.tick;
    this.#isQuiet = update.kind === "step" && update.isQuiet === true;
    const happened = this.#apply(update, hash) ?? events;
    const { tick } = this.#base;
    this.#confirmed.invalidate();
    if (control?.facts)
      this.#facts = applyChange(update.kind === "step" ? this.#facts : undefined, control.facts);
    if (control?.refusedInputs) this.#own.refuseInputs(control.refusedInputs);
    if (control?.droppedInput && this.#own.dropInput(control.droppedInput)) this.#predictor.invalidate();
    this.#own.settle(tick, receipt?.settled);
    if (this.#settings.sync === "rollback")
      this.#own.forgetInputBefore(tick - (LATE_INPUT_MS * this.#settings.tickRate) / 1000);
    // While the link was down the room may have stood empty, or moved to another machine.
    if (control?.welcome) this.#clock = this.#startClock();
    if (tick < tickBefore) {
      // A room that was made anew counts from 0 again.
      this.#own = new PendingInputs(this.#game, this.#port.id);
      this.#stampedTick = -1;
    }
    if (update.kind === "snapshot" || update.ticks > 0) this.#clock.observe(tick, nowMs);
    // A snapshot is shown at once, so that there is never a moment with no state, or a stale one.
    if (update.kind === "snapshot") this.#correct(Math.max(tick, this.#stampedTick - this.#clock.delayTicks));
    this.#events.confirm(tick, happened);
  }

  advance(nowMs: number): number {
    const { tickRate } = this.#settings;
    const reading = this.#clock.read(nowMs, this.#port.connection.rttMs);
    const confirmedTick = this.#base.tick;
    const dueTick = this.#dueTickAt(reading);
    if (dueTick > this.#stampedTick) this.#stampThrough(dueTick);
    // The page may have left from inside its drain.
    if (this.#isClosed) return 0;
    const targetTick = Math.max(this.#predictor.tick, this.#tickAt(reading) - this.#clock.delayTicks);
    const mayWait = nowMs < this.#restUntilMs && this.#predictor.tick > confirmedTick;
    if (this.#predictor.isWrong && !mayWait) {
      if (this.#predictor.tick >= confirmedTick) this.#port.counts.rollbacks++;
      this.#correct(targetTick);
    } else if (targetTick > this.#predictor.tick) {
      this.#show(targetTick);
    }
    // A little past the boundary, so that a timer which fires early does not find the same tick.
    return ((Math.floor(reading) + 1 - reading) * 1000) / tickRate + 0.5;
  }

  beginFrame(hasUnsent: boolean): void {
    const nowMs = this.#port.now();
    const isSlow = nowMs - this.#drawnAtMs > (SLOW_FRAME_TICKS * 1000) / this.#settings.tickRate;
    this.#drawnAtMs = nowMs;
    if (!isSlow || !hasUnsent) return;
    // A browser hands over input just before a frame. Left to the timer, it would wait until that frame was drawn.
    const dueTick = this.#dueTickAt(this.#clock.read(nowMs, this.#port.connection.rttMs));
    if (dueTick >= this.#stampedTick) this.#stampThrough(Math.max(dueTick, this.#stampedTick + 1));
  }

  conclude(): void {
    this.#correct(this.#base.tick);
  }

  close(): void {
    this.#isClosed = true;
    this.#events.cancelAfter(-1);
    this.#predictor.simulation.dispose();
    if (this.#base instanceof ReplayedState) this.#base.dispose();
  }

  /** The tick of a reading of the clock, as far as prediction may go. */
  #tickAt(reading: number): number {
    const { tickRate, sendRate, sync } = this.#settings;
    const quietTicks = this.#isQuiet ? (QUIET_PREDICTING_MS * tickRate) / 1000 + 1 : 0;
    const gapTicks = quietTicks + (sync === "state" ? tickRate / sendRate : 1);
    const reach = Math.min(
      this.#clock.leadTicks + (OVERRUN_MS * tickRate) / 1000,
      MAX_DEPTH_SECONDS * tickRate,
    );
    const { tick } = this.#base;
    return Math.max(tick + 1, Math.floor(Math.min(reading, tick + gapTicks + reach)));
  }

  /** A timer that fires late has used up the clock's margin, and only the next tick is still in reach. */
  #dueTickAt(reading: number): number {
    return this.#tickAt(reading + 1 - MARGIN_TICKS);
  }

  /** Ticks that a busy page has missed are out of reach by now, so their inputs go with the last one's. */
  #stampThrough(dueTick: number): void {
    const firstTick = dueTick - this.#stampedTick > MAX_DRAINS_AT_ONCE ? dueTick : this.#stampedTick + 1;
    this.#stampedTick = dueTick;
    for (let tick = firstTick; tick <= dueTick; tick++) this.#port.drain(tick);
    if (!this.#own.add(dueTick, this.#port.stamp(dueTick))) return;
    this.#predictor.invalidate();
    this.#restUntilMs = 0;
  }

  #startClock(): TimeSync {
    return new TimeSync(this.#settings.tickRate, this.#settings.inputDelayTicks);
  }

  /** Returns the events, where they come from running the update and not from the server. */
  #apply(update: Update, hash: number | undefined): TickEvent[] | undefined {
    const base = this.#base;
    if (base instanceof ReplayedState && update.kind === "step") {
      const slept = update.ticks - Math.sign(update.bytes.length);
      if (slept > 0) this.#predictor.check(base.sleep(slept));
      if (update.bytes.length === 0) return [];
      const { frame, emitted } = base.step(update.bytes, hash);
      this.#predictor.check(frame);
      return emitted.filter(({ to }) => to === undefined).map(({ json }) => ({ tick: frame.tick, json }));
    }
    if (base instanceof ReplicatedState) base.apply(update);
    else if (update.kind === "snapshot") base.load(update.tick, update.bytes);
    this.#predictor.invalidate();
    return undefined;
  }

  #correct(targetTick: number): void {
    const startMs = this.#port.now();
    this.#predictor.rewind();
    this.#show(targetTick);
    this.#restUntilMs = startMs + Math.min(MAX_REST_MS, (this.#port.now() - startMs) / CORRECTING_SHARE);
  }

  #show(targetTick: number): void {
    this.#predictor.runTo(targetTick, this.#guess);
    this.#port.stateChanged();
  }

  readonly #guess = (tick: number): Frame => {
    const base = this.#base;
    const isReplayed = base instanceof ReplayedState;
    const frame = this.#own.guess(tick, base.tick, isReplayed ? base.heldInputs : []);
    return { ...frame, facts: isReplayed ? base.facts : this.#facts };
  };
}
