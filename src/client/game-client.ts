import { TickworkError } from "../core/errors.ts";
import type { TickEvent } from "../core/protocol/server-packet.ts";
import { SERVER_ID } from "../core/simulation/frame.ts";
import type { InputClass } from "../game/world/inputs/input-registry.ts";
import type { Signal } from "../game/world/systems/signal.ts";
import type {
  AddRPC,
  Client,
  ClientStats,
  Confirmed,
  EventPhase,
  Mode,
  SignalStages,
  Status,
  Unsubscribe,
} from "./client.ts";
import { PageListeners } from "./listeners.ts";
import type { Platform } from "./platform.ts";
import { type Identity, type News, Session } from "./session/session.ts";
import type { Timeline } from "./timeline/timeline.ts";
import type { WorldInputs } from "./world-inputs.ts";

/** The page's side of a session: typed state, the two lanes, and listeners. */
export class GameClient<State, Cmd, Result = unknown> implements Client<State, Cmd, unknown, Result> {
  readonly #platform: Platform;
  readonly #identity: Identity;
  readonly #session: Session;
  #worldInputs: WorldInputs | undefined;
  readonly #listeners: PageListeners<State>;
  /** What the page has yet to hear of. It hears only when the client is between packets, and so consistent. */
  #news: News[] = [];
  #events: { readonly phase: EventPhase; readonly event: TickEvent }[] = [];
  #isStateNew = false;
  #toldUpdate: Session["lastUpdate"];
  #eventGate: "shut" | "opening" | "open" = "shut";

  constructor(platform: Platform, identity: Identity) {
    this.#platform = platform;
    this.#identity = identity;
    this.#listeners = new PageListeners(platform.report);
    if (identity.onOutdated) this.#listeners.add("outdated", identity.onOutdated);
    this.#session = new Session(platform, identity, {
      configured: ({ settings }) => {
        const Inputs = this.#session.timeline?.WorldInputs;
        this.#worldInputs = Inputs && (this.#worldInputs ?? new Inputs());
        const held = this.#worldInputs?.adopt(settings);
        if (held) this.#session.outbox.setInput(held, this.now(), settings.tickRate);
      },
      isDraining: () => this.#listeners.has("drain"),
      drain: (tick) => this.#listeners.call("drain", tick, this.addRPC),
      stateChanged: () => {
        this.#isStateNew = true;
      },
      event: (phase, event) => this.#events.push({ phase, event }),
      tell: (...news) => this.#news.push(news),
      settled: () => this.#notify(),
    });
    this.#session.connection.dial();
  }

  get id(): string {
    return this.#session.id;
  }

  get room(): string {
    return this.#session.movedFrom ?? this.#session.connection.endpoints.known.room ?? this.#identity.room;
  }

  get slot(): number | undefined {
    return this.#session.setup?.slot;
  }

  get following(): string | number | undefined {
    return this.#session.setup?.following;
  }

  get status(): Status {
    return this.#session.status;
  }

  get error(): TickworkError | undefined {
    return this.#session.error;
  }

  get result(): Result | undefined {
    return this.#session.connection.result as Result | undefined;
  }

  get mode(): Mode {
    const settings = this.#session.setup?.settings;
    return settings?.sync === "rollback" ? "rollback" : settings?.predict ? "predict" : "follow";
  }

  get isRoomOutdated(): boolean {
    return this.#session.isRoomOutdated;
  }

  get isOutdated(): boolean {
    return this.#session.isOutdated;
  }

  get tick(): number {
    return this.#session.timeline?.tick ?? -1;
  }

  /** For the interpolator. */
  get Playhead(): Timeline["Playhead"] {
    return this.#session.timeline?.Playhead;
  }

  /** For the interpolator. */
  get lastUpdate(): Session["lastUpdate"] {
    return this.#session.lastUpdate;
  }

  get tickRate(): number {
    return this.#session.setup?.settings.tickRate ?? 60;
  }

  get state(): State {
    return this.#session.timeline?.state as State;
  }

  get confirmed(): Confirmed<State> {
    return (this.#session.timeline?.confirmed ?? { tick: -1, state: undefined, hash: 0 }) as Confirmed<State>;
  }

  get stats(): ClientStats {
    const { connection, counts } = this.#session;
    return { ...connection.traffic, rttMs: connection.rttMs, ...counts };
  }

  /** The tick through which it has had every event: where a reloaded page goes on from. */
  get eventsThrough(): number {
    return this.#session.eventsThrough;
  }

  /** For a local game, which waits for its last events. */
  get outbox(): Session["outbox"] {
    return this.#session.outbox;
  }

  now(): number {
    return this.#platform.now();
  }

  /** For the interpolator. */
  get spareRewindMs(): number {
    return (this.#session.setup?.settings.maxRewindMs ?? Infinity) - this.#session.connection.rttMs;
  }

  /** For the interpolator. */
  onUpdate(listener: () => void): Unsubscribe {
    return this.#listeners.add("update", listener);
  }

  /** An interpolator says what is on the screen, or that it draws no more. */
  noteDrawn(remoteTick: number | undefined): void {
    const session = this.#session;
    session.drawnTick = remoteTick;
    session.timeline?.beginFrame?.(session.status === "connected" && session.outbox.hasUnsent);
  }

  // Arrow functions, so that pages can pass them around as handlers.
  readonly send = (cmd: Cmd): void => this.#enqueue("input", cmd);

  readonly serverNow = (): number => this.#session.connection.serverNow();

  readonly sendEvent = (event: unknown): void => this.#enqueue("event", event);

  readonly addRPC: AddRPC = (input: InputClass | string, data: object = {}): void => {
    if (!this.#worldInputs) {
      throw new TickworkError(
        "bad-input",
        "addRPC is for a world that has been joined. In a room, use send or sendEvent.",
      );
    }
    const { lane, payload } = this.#worldInputs.route(input, data);
    this.#enqueue(lane, payload);
  };

  readonly follow = async (player?: string | number): Promise<boolean> => {
    const { follows, connection, setup } = this.#session;
    if (!this.#identity.spectate || (setup && !setup.settings.isFollowable))
      throw new TickworkError(
        "cannot-follow",
        "`follow` needs `spectate: true`, and a game with `mayFollow`.",
      );
    if (this.status === "closed" || this.status === "outdated") return false;
    return follows.ask(player ?? null, connection);
  };

  drainInputs(drain: (tick: number, addRPC: AddRPC) => void): Unsubscribe {
    const unsubscribe = this.#listeners.add("drain", drain);
    this.#session.wake();
    return unsubscribe;
  }

  signal<Data>(signal: (new () => Signal<Data>) | string): SignalStages<Data> {
    return this.#listeners.signal(signal);
  }

  on(
    name: string,
    listener: (...parameters: never[]) => void,
    options?: { phase?: EventPhase },
  ): Unsubscribe {
    return this.#listeners.on(name, listener, options);
  }

  /** Tries the server now rather than at the next retry, as the network is known to be back. */
  retry(): void {
    this.#session.connection.dial();
  }

  readonly leave = (): Promise<void> => this.#session.leave();

  #enqueue(lane: "input" | "event", payload: unknown): void {
    if (this.status === "closed" || this.status === "outdated" || this.#identity.spectate) return;
    if (lane === "input") this.#session.outbox.setInput(payload, this.now(), this.tickRate);
    else this.#session.outbox.addEvent(payload);
    this.#session.wake();
  }

  #notify(): void {
    if (this.#news.length > 0)
      for (const [name, ...given] of this.#news.splice(0)) this.#listeners.call(name, ...(given as []));
    if (this.#isStateNew) {
      this.#isStateNew = false;
      // Checked first, as reading a predicted room's state copies it.
      if (this.#listeners.has("state")) this.#listeners.call("state", this.state, this.tick);
    }
    if (this.#toldUpdate !== this.lastUpdate) this.#listeners.call("update");
    this.#toldUpdate = this.lastUpdate;
    if (this.#eventGate === "open") this.#tellEvents();
    else if (this.#eventGate === "shut" && this.status === "connected") {
      // Events of the join's own tick arrive with the welcome, before `await connect()` has let anyone listen.
      this.#eventGate = "opening";
      this.#platform.setTimer(0, () => {
        this.#eventGate = "open";
        this.#tellEvents();
      });
    }
  }

  #tellEvents(): void {
    if (this.#events.length === 0) return;
    for (const { phase, event } of this.#events.splice(0)) {
      if (this.#listeners.has(phase))
        this.#listeners.call(phase, JSON.parse(event.json), { tick: event.tick, from: SERVER_ID });
    }
  }
}

/** Resolves once a client is playing, and rejects with the reason if it is refused. */
export function admitted<Joined extends Client<unknown, never>>(client: Joined): Promise<Joined> {
  return new Promise((resolve, reject) => {
    const unsubscribe = client.on("status", (status, error) => {
      unsubscribe();
      if (status === "connected") return resolve(client);
      // A stopped client would come back by itself, and hold a place that nobody can play or give up.
      void client.leave();
      reject(error ?? new TickworkError("left", "The client left before it was admitted."));
    });
  });
}
