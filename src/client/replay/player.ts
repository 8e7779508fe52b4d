import { messageOf, TickworkError } from "../../core/errors.ts";
import type { ReplayCursor } from "../../core/journal/replay-cursor.ts";
import type { ReplayInfo } from "../../core/journal/replay-info.ts";
import { SERVER_ID, SPECTATOR_ID } from "../../core/simulation/frame.ts";
import type { StateSource } from "../../core/simulation/simulation.ts";
import { Viewpoint } from "../../game/viewpoint.ts";
import type { Signal } from "../../game/world/systems/signal.ts";
import type { ClientStats, Confirmed, EventPhase, SignalStages, Status, Unsubscribe } from "../client.ts";
import { PageListeners, throwLater } from "../listeners.ts";
import { ConfirmedView } from "../timeline/confirmed-view.ts";
import { retainPlain } from "../timeline/follow-room.ts";
import { retainWorld } from "../timeline/follow-world.ts";
import type { Replay } from "./replay.ts";

/** However far behind it is, it gives the page a turn this often. */
const SLICE_MS = 8;
/** Time lost beyond this, in a hidden tab or on a slow device, is not made up. */
const MAX_DEBT_MS = 250;

const ignore = (): void => {};

/** Plays a replay cursor by the clock, and shows it as a client shows a room. */
export class Player implements Replay {
  readonly mode = "follow";
  readonly isOutdated = false;
  readonly isRoomOutdated = false;
  readonly result = undefined;
  readonly id: string;
  readonly room: string;
  status: Status = "connected";
  error: TickworkError | undefined;
  isPlaying = false;
  seeks = 0;
  readonly send = ignore;
  readonly sendEvent = ignore;
  readonly addRPC = ignore;
  readonly following = undefined;
  readonly follow = async (): Promise<boolean> => false;
  readonly drainInputs = (): Unsubscribe => ignore;

  readonly #cursor: ReplayCursor;
  readonly #viewer: string | undefined;
  readonly #listeners = new PageListeners<unknown>(throwLater);
  readonly #confirmed: ConfirmedView;
  #viewpoint: Viewpoint | undefined;
  #speed = 1;
  #desyncs = 0;
  /** When the next tick is due. */
  #dueAtMs = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(
    cursor: ReplayCursor,
    readonly info: ReplayInfo,
    viewer: string | undefined,
  ) {
    this.#cursor = cursor;
    this.#viewer = viewer;
    this.id = viewer ?? SPECTATOR_ID;
    this.room = info.key ?? "";
    this.#confirmed = new ConfirmedView(this, (source) =>
      (cursor.game.settings.kind === "room" ? retainPlain : retainWorld)(source),
    );
    // A room with no `init` has no state before its first tick.
    if (cursor.tick < 0 && cursor.lastTick >= 0) cursor.step();
    this.#look();
  }

  get tick(): number {
    return this.#cursor.tick;
  }

  get tickRate(): number {
    return this.#cursor.game.settings.tickRate;
  }

  get slot(): number | undefined {
    return this.#cursor.simulation.slotOf(this.id);
  }

  get source(): StateSource {
    return this.#viewpoint?.replica ?? this.#cursor.simulation;
  }

  get state(): unknown {
    return this.source.state;
  }

  get confirmed(): Confirmed<unknown> {
    return this.#confirmed.current;
  }

  get stats(): ClientStats {
    return {
      bytesIn: 0,
      bytesOut: 0,
      rttMs: 0,
      rollbacks: 0,
      desyncs: this.#desyncs,
      transport: "simulated",
    };
  }

  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    if (!(Number.isFinite(speed) && speed > 0))
      throw new TickworkError(
        "bad-speed",
        `A replay's speed is a number above 0, not ${speed}. To stop, call pause().`,
      );
    this.#speed = speed;
    this.#restartClock();
  }

  now(): number {
    return performance.now();
  }

  on(
    name: string,
    listener: (...parameters: never[]) => void,
    options?: { phase?: EventPhase },
  ): Unsubscribe {
    return this.#listeners.on(name, listener, options);
  }

  signal<Data>(signal: (new () => Signal<Data>) | string): SignalStages<Data> {
    return this.#listeners.signal(signal);
  }

  // Arrow functions, so that pages can pass them around as handlers.
  readonly play = (): void => {
    if (this.isPlaying) return;
    if (this.tick === this.#cursor.lastTick) this.seek(0);
    this.isPlaying = this.status === "connected";
    this.#restartClock();
  };

  readonly serverNow = (): number => this.#cursor.nowMs;

  readonly pause = (): void => {
    this.isPlaying = false;
    clearTimeout(this.#timer);
  };

  readonly seek = (tick: number): void => {
    const { startTick, lastTick } = this.#cursor;
    const target = Math.min(Math.max(wholeTicks(tick), startTick, 0), lastTick);
    this.seeks++;
    this.#move(() => this.#cursor.seek(target));
    this.#restartClock();
  };

  readonly step = (ticks = 1): void => {
    const target = this.tick + wholeTicks(ticks);
    if (target < this.tick) this.seek(target);
    else this.#advanceWhile(() => this.tick < target);
  };

  readonly leave = async (): Promise<void> => {
    if (this.status === "closed") return;
    this.#become("closed", undefined);
    this.#cursor.dispose();
  };

  #restartClock(): void {
    this.#dueAtMs = this.now() + this.#tickMs;
    this.#schedule();
  }

  get #tickMs(): number {
    return 1000 / (this.tickRate * this.#speed);
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    if (this.isPlaying)
      this.#timer = setTimeout(() => this.#catchUp(), Math.max(0, this.#dueAtMs - this.now()));
  }

  #catchUp(): void {
    const nowMs = this.now();
    this.#dueAtMs = Math.max(this.#dueAtMs, nowMs - MAX_DEBT_MS);
    this.#advanceWhile(() => {
      if (!this.isPlaying || this.#dueAtMs > nowMs + 1 || this.now() - nowMs > SLICE_MS) return false;
      this.#dueAtMs += this.#tickMs;
      return true;
    });
    this.#schedule();
  }

  /** The page hears of the state once for a run of ticks, and before each tick's events. */
  #advanceWhile(wantsMore: () => boolean): void {
    const cursor = this.#cursor;
    const { seeks } = this;
    const goesOn = (): boolean =>
      this.status !== "closed" && this.seeks === seeks && cursor.tick < cursor.lastTick && wantsMore();
    while (goesOn()) {
      let events: string[] = [];
      const hasMoved = this.#move(() => {
        do events = this.#runTick();
        while (events.length === 0 && goesOn());
      });
      // A listener may have moved it elsewhere.
      if (!hasMoved || this.seeks !== seeks) return;
      const { tick } = this;
      for (const json of events) {
        // Both, so that a view written for prediction works unchanged.
        for (const phase of ["predicted", "confirmed"] as const)
          this.#listeners.call(phase, JSON.parse(json), { tick, from: SERVER_ID });
      }
    }
    if (cursor.tick === cursor.lastTick) this.pause();
  }

  #runTick(): string[] {
    const { emitted, matches } = this.#cursor.step();
    if (matches === false) {
      this.#desyncs++;
      this.#listeners.call("desync", `The hash of tick ${this.tick} differs from the recording's.`);
    }
    return emitted.filter(({ to }) => to === undefined || to === this.#viewer).map(({ json }) => json);
  }

  /** Says whether it worked. Where the game throws the replay stops, until it is moved elsewhere. */
  #move(move: () => void): boolean {
    if (this.status === "closed") return false;
    try {
      move();
      this.#look();
    } catch (cause) {
      this.#confirmed.invalidate();
      const message = `The replay failed at tick ${this.tick}: ${messageOf(cause)}`;
      this.#become(
        "stopped",
        cause instanceof TickworkError ? cause : new TickworkError("diverged", message, { cause }),
      );
      return false;
    }
    if (this.tick === this.#cursor.lastTick) this.pause();
    if (this.status === "stopped") this.#become("connected", undefined);
    if (this.#listeners.has("state")) this.#listeners.call("state", this.state, this.tick);
    return true;
  }

  #look(): void {
    const { simulation, game, present, tick } = this.#cursor;
    this.#confirmed.invalidate();
    if (this.#viewer === undefined || game.settings.sync === "rollback") {
      this.#viewpoint = undefined;
      return;
    }
    if (this.#viewpoint?.simulation !== simulation) this.#viewpoint = new Viewpoint(simulation, game);
    this.#viewpoint.update(tick, present.has(this.#viewer) ? this.#viewer : SPECTATOR_ID);
  }

  #become(status: Status, error: TickworkError | undefined): void {
    if (status !== "connected") this.pause();
    this.status = status;
    this.error = error;
    this.#listeners.call("status", status, error);
  }
}

function wholeTicks(ticks: number): number {
  if (typeof ticks === "number" && !Number.isNaN(ticks)) return Math.round(ticks);
  throw new TickworkError(
    "bad-tick",
    `A tick is a number, not ${typeof ticks === "string" ? "a string" : ticks}.`,
  );
}
