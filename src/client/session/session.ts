import { messageOf, TickworkError } from "../../core/errors.ts";
import type { Hello } from "../../core/protocol/client-message.ts";
import { roundSeenTick } from "../../core/protocol/seen-tick.ts";
import type { Control, ServerPacket, Setup, TickEvent, Welcome } from "../../core/protocol/server-packet.ts";
import type { Status, Token } from "../client.ts";
import type { Heard } from "../listeners.ts";
import type { Platform } from "../platform.ts";
import type {
  Actions,
  Backlog,
  EventPhase,
  LastUpdate,
  OpenTimeline,
  Timeline,
  TimelinePort,
} from "../timeline/timeline.ts";
import { Connection } from "./connection.ts";
import { FollowRequests } from "./follow-requests.ts";
import { lastUpdateAfter } from "./last-update.ts";
import { Outbox } from "./outbox.ts";
import { RepeatFilter } from "./repeat-filter.ts";

/** Held inputs are sent at most this often. */
const INPUT_INTERVAL_MS = 8;
/** A timer this late has been slowed by the browser, and packets do its work instead. */
const OVERDUE_MS = 100;
/** While ticks are not sent, the page hears this often that `tick` has moved on, for its countdowns. */
const QUIET_STATE_MS = 250;
const LOAD_TIMEOUT_MS = 30_000;
/** How long a client that has left goes on dialling, to hand over its last events. */
const PARTING_MS = 10_000;
const NO_ACTIONS: Actions = { events: [] };

/** Who a client is, and where it left off. */
export type Identity = Omit<Hello, "attempt" | "firstEvent" | "code" | "token"> & {
  readonly token?: Token;
  readonly onOutdated?: () => void;
};

type NewsName = "rejected" | "status" | "outdated" | "room" | "desync" | "waiting";
/** A listener's name, and what it is given. */
export type News = { [Name in NewsName]: [Name, ...Heard<never>[Name]] }[NewsName];

/** What a session tells the client in front of it. */
export interface SessionOwner {
  configured(setup: Setup): void;
  /** Whether the page wants to be asked for inputs each tick. */
  isDraining(): boolean;
  drain(tick: number): void;
  stateChanged(): void;
  event(phase: EventPhase, event: TickEvent): void;
  tell(...news: News): void;
  /** Decides what becomes of the events that it holds as it is moved. By default they are rejected. */
  readonly leftRoom?: ((settled: number | undefined) => void) | undefined;
  /** A packet or a timer has been dealt with whole, so the page may now hear of it. */
  settled(): void;
}

/** One player's stay in one room, across links and changes of code. */
export class Session {
  readonly connection: Connection;
  readonly outbox = new Outbox(
    (event) => this.#owner.tell("rejected", event),
    () => this.#seenTick(),
  );
  readonly follows = new FollowRequests();
  id = "";
  status: Status = "connecting";
  error: TickworkError | undefined;
  setup: Setup | undefined;
  timeline: Timeline | undefined;
  eventsThrough: number;
  /** From when the game moves the player until the other room's state is here: the key of the room that it has left. */
  movedFrom: string | undefined;
  isOutdated = false;
  isRoomOutdated = false;
  lastUpdate: LastUpdate | undefined;
  readonly counts = { rollbacks: 0, desyncs: 0 };
  /** The tick at which an interpolator last drew remote things. */
  drawnTick: number | undefined;

  readonly #platform: Platform;
  readonly #owner: SessionOwner;
  readonly #askedRoom: string;
  #repeats = new RepeatFilter();
  #backlog: Backlog | undefined;
  #timer: { readonly dueAtMs: number; readonly cancel: () => void } | undefined;
  #inputSentAtMs = Number.NEGATIVE_INFINITY;
  #drainDueAtMs = 0;
  #stateDueAtMs = 0;
  #version: string | undefined;
  /** A tick that the server has run. Unlike `eventsThrough` it does not wait for code to load. */
  #serverTick = -1;
  /** By the room that it is in. */
  #wasWelcomed = false;
  /** Once the page has left: resolves when the last link is gone. */
  #left: Promise<void> | undefined;
  #onHungUp: (() => void) | undefined;
  #cancelParting: (() => void) | undefined;

  constructor(platform: Platform, identity: Identity, owner: SessionOwner) {
    this.#platform = platform;
    this.#owner = owner;
    this.#askedRoom = identity.room;
    this.eventsThrough = identity.eventsThrough;
    this.connection = new Connection(platform, {
      token: identity.token,
      hello: (attempt) => ({
        ...identity,
        code: this.movedFrom ? undefined : this.setup?.code,
        attempt,
        follow: this.setup ? this.setup.following : identity.follow,
        firstEvent: this.outbox.firstEvent,
        sentTick: this.outbox.sentTick,
        eventsThrough: this.eventsThrough,
        ...(this.status === "closed" && { parting: true, create: false, code: undefined }),
      }),
      eventsThrough: () => this.eventsThrough,
      depthTicks: () => (this.timeline ? Math.max(0, this.timeline.tick - this.timeline.confirmedTick) : 0),
      receive: (packet) => this.#receive(packet),
      interrupted: (error) => this.#interrupted(error),
      failed: (error) => this.#close(error),
    });
  }

  /** Sends what is waiting as soon as it may go. A client that predicts sends once a tick, with a stamp. */
  wake(): void {
    if (this.timeline?.advance && this.status !== "closed") return;
    const nowMs = this.#platform.now();
    const mayInput = nowMs - this.#inputSentAtMs >= INPUT_INTERVAL_MS;
    if (this.#flush(undefined, mayInput).input) this.#inputSentAtMs = nowMs;
    const { isWelcomed } = this.connection;
    // The server ends the link once the leave is durable. Until then a move or a crash may call for the last events again.
    if (this.status === "closed" && !this.outbox.hasUnsentEvents && isWelcomed)
      this.connection.send({ kind: "leave" });
    else if (isWelcomed && this.outbox.hasUnsent) this.#runIn(INPUT_INTERVAL_MS);
    else if (this.status === "connected" && this.#owner.isDraining()) this.#runIn(this.#drainDueAtMs - nowMs);
    else if (this.status === "connected" && this.timeline?.isQuiet) this.#runIn(this.#stateDueAtMs - nowMs);
  }

  leave(): Promise<void> {
    if (this.status === "closed") return this.#left ?? Promise.resolve();
    const mayReturn = this.status === "connected" || this.status === "reconnecting";
    this.#left = new Promise((resolve) => {
      this.#onHungUp = resolve;
    });
    this.#backlog = undefined;
    this.#setStatus("closed", undefined);
    if (this.connection.isWelcomed) this.wake();
    else if (mayReturn) this.#keepParting();
    else this.#hangUp();
    this.#owner.settled();
    return this.#left;
  }

  #receive(packet: ServerPacket): void {
    const nowMs = this.#platform.now();
    const { welcome, waiting, rejectedEvents, redirect } = packet.control ?? {};
    if (redirect) this.#move(redirect);
    if (waiting) {
      const { nodes: _, ...progress } = waiting;
      this.#owner.tell("waiting", progress);
    }
    if (welcome) {
      this.id = welcome.id;
      this.#wasWelcomed = true;
      this.#serverTick = welcome.eventsThrough;
      this.eventsThrough = Math.min(this.eventsThrough, welcome.eventsThrough);
      this.outbox.resume(welcome, nowMs);
      this.#repeats.resume(welcome);
      this.#checkVersion(welcome);
      this.follows.send(this.connection);
    }
    if (rejectedEvents) this.outbox.reject(rejectedEvents);
    if (packet.receipt) this.outbox.settle(packet.receipt);
    if (this.status === "closed") {
      if (welcome) this.#stopParting();
      this.wake();
      return;
    }
    this.#apply(packet, nowMs);
    if (this.#timer && nowMs - this.#timer.dueAtMs > OVERDUE_MS) this.#run();
    this.#owner.settled();
  }

  #move({ game, moved }: NonNullable<Control["redirect"]>): void {
    const { endpoints } = this.connection;
    if (this.#owner.leftRoom) this.#owner.leftRoom(moved?.settled);
    // What it has sent since an earlier move has reached no room yet.
    else if (this.#wasWelcomed) this.outbox.abandon(moved?.settled);
    if (game !== endpoints.known.game) this.outbox.clearInput();
    this.movedFrom ??= endpoints.known.room ?? this.#askedRoom;
    this.eventsThrough = -1;
    this.#repeats = new RepeatFilter();
    this.#backlog = this.#version = undefined;
    this.#wasWelcomed = false;
    if (this.status === "closed") this.#hangUp();
  }

  #apply(packet: ServerPacket, atMs: number): void {
    const setup = packet.control?.setup;
    if (this.#backlog) {
      this.#backlog.push({ packet, atMs });
    } else if (
      setup &&
      setup !== this.setup &&
      (this.movedFrom || JSON.stringify(setup) !== JSON.stringify(this.setup))
    ) {
      this.#load([{ packet, atMs }], setup);
    } else if (packet.control?.followAnswer) {
      this.follows.settle(packet.control.followAnswer);
    } else if (this.timeline && (packet.update || packet.events)) {
      const loading = this.timeline.receive(packet, atMs);
      if (loading) {
        this.#load([{ packet, atMs }], this.setup as Setup, loading);
        return;
      }
      this.eventsThrough = packet.update ? this.timeline.confirmedTick : (packet.events?.at(-1)?.tick ?? -1);
      this.#serverTick = this.eventsThrough;
      if (packet.update && this.setup)
        this.lastUpdate = lastUpdateAfter(
          this.lastUpdate,
          packet.update,
          this.eventsThrough,
          atMs,
          this.setup,
        );
      this.#stateDueAtMs = atMs + QUIET_STATE_MS;
      if (this.timeline.isQuiet && !this.timeline.advance) this.#runIn(QUIET_STATE_MS);
      if (!setup) return;
      this.outbox.repeatInput(this.#platform.now(), setup.settings.tickRate);
      this.#setStatus("connected", undefined);
      const { room = "", game = "" } = this.connection.endpoints.known;
      if (this.movedFrom) this.#owner.tell("room", room, game);
      this.movedFrom = undefined;
      this.#runIn(0);
    }
  }

  #load(backlog: Backlog, setup: Setup, loading = this.#platform.load(setup)): void {
    this.#backlog = backlog;
    const start = (open: OpenTimeline): void => {
      if (this.#backlog !== backlog) return;
      this.timeline?.close?.();
      this.timeline = open(this.#port(setup));
      this.setup = setup;
      this.#backlog = undefined;
      this.#owner.configured(setup);
      for (const { packet, atMs } of backlog) this.#apply(packet, atMs);
    };
    if (typeof loading === "function") {
      start(loading);
      return;
    }
    const fail = (cause: unknown): void => {
      if (this.#backlog !== backlog && this.setup !== setup) return;
      const code = cause instanceof TickworkError ? cause.code : "load-failed";
      this.#close(new TickworkError(code, `The game's code did not load. ${messageOf(cause)}`, { cause }));
    };
    const cancel = this.#platform.setTimer(LOAD_TIMEOUT_MS, () => fail("It took too long."));
    loading
      .then(start)
      .then(() => this.#owner.settled(), fail)
      .finally(cancel);
  }

  #port({ settings }: Setup): TimelinePort {
    return {
      id: this.id,
      tickRate: settings.tickRate,
      now: () => this.#platform.now(),
      drain: (tick) => this.#owner.drain(tick),
      stamp: (tick) => this.#flush(tick, true),
      stateChanged: () => this.#owner.stateChanged(),
      // It has just been announced as predicted, so a repeat is cancelled rather than left out.
      event: (phase, event) =>
        this.#owner.event(
          phase === "confirmed" && this.#repeats.isRepeat(event, settings.tickRate) ? "cancelled" : phase,
          event,
        ),
      counts: this.counts,
      connection: this.connection,
      healed: (report) => this.#owner.tell("desync", report),
    };
  }

  /** A page with no interpolator draws `client.state`. */
  #seenTick(): number | undefined {
    if (this.setup?.settings.maxRewindMs === undefined || !this.timeline) return undefined;
    return roundSeenTick(this.drawnTick ?? this.timeline.tick);
  }

  #flush(tick: number | undefined, withInput: boolean): Actions {
    if (!this.connection.isWelcomed) return NO_ACTIONS;
    return this.outbox.flush(
      tick,
      this.#serverTick,
      this.#platform.now(),
      (message) => this.connection.send(message),
      withInput,
    );
  }

  #run(): void {
    this.#stopTimer();
    const nowMs = this.#platform.now();
    const { timeline, setup } = this;
    if (this.status === "connected" && timeline?.advance) {
      this.#runIn(timeline.advance(nowMs));
      return;
    }
    if (this.status === "connected" && timeline && setup && nowMs >= this.#drainDueAtMs - 1) {
      const tickMs = 1000 / setup.settings.tickRate;
      this.#drainDueAtMs = (nowMs - this.#drainDueAtMs < tickMs ? this.#drainDueAtMs : nowMs) + tickMs;
      this.#owner.drain(timeline.tick + 1);
    }
    if (this.status === "connected" && timeline?.isQuiet && nowMs >= this.#stateDueAtMs - 1) {
      this.#stateDueAtMs = nowMs + QUIET_STATE_MS;
      this.#owner.stateChanged();
    }
    this.wake();
  }

  #runIn(delayMs: number): void {
    const dueAtMs = this.#platform.now() + Math.max(0, delayMs);
    if (this.#timer && this.#timer.dueAtMs <= dueAtMs) return;
    this.#stopTimer();
    const cancel = this.#platform.setTimer(Math.max(0, delayMs), () => {
      this.#run();
      this.#owner.settled();
    });
    this.#timer = { dueAtMs, cancel };
  }

  #stopTimer(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  #interrupted(error: TickworkError | undefined): void {
    // The next link starts with a setup and a snapshot of its own.
    this.#backlog = undefined;
    if (this.status === "closed") this.#keepParting();
    else if (error?.code === "room-stopped") this.#setStatus("stopped", error);
    else if (this.status === "connected") this.#setStatus("reconnecting", undefined);
    this.#owner.settled();
  }

  #close(error: TickworkError): void {
    this.outbox.conclude();
    this.#hangUp();
    if (error.code === "outdated") this.#noteOutdated();
    this.#setStatus(error.code === "outdated" ? "outdated" : "closed", error);
    this.#owner.settled();
  }

  #keepParting(): void {
    if (this.outbox.hasEvents)
      this.#cancelParting ??= this.#platform.setTimer(PARTING_MS, () => this.#hangUp());
    else this.#hangUp();
  }

  #stopParting(): void {
    this.#cancelParting?.();
    this.#cancelParting = undefined;
  }

  #checkVersion({ version, versionAgeMs = Infinity, isOldVersion }: Welcome): void {
    this.isRoomOutdated = isOldVersion ?? false;
    this.#version ??= version;
    // Ages and not hashes, since a reload must end it even if the page is deployed apart from the server.
    if (version !== this.#version || versionAgeMs < (this.#platform.ageMs?.() ?? 0)) this.#noteOutdated();
  }

  #noteOutdated(): void {
    if (this.isOutdated || this.status === "closed") return;
    this.isOutdated = true;
    this.#owner.tell("outdated");
  }

  #hangUp(): void {
    this.follows.settle();
    this.#stopTimer();
    this.#stopParting();
    this.#backlog = undefined;
    this.connection.send({ kind: "leave" });
    this.connection.end();
    this.#onHungUp?.();
  }

  #setStatus(status: Status, error: TickworkError | undefined): void {
    if (status === this.status || this.status === "closed") return;
    this.status = status;
    this.error = error;
    if (error?.code === "ended") this.timeline?.conclude?.();
    if (status === "closed") this.timeline?.close?.();
    this.#owner.tell("status", status, error);
  }
}
