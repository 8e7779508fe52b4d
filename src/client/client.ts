import type { TickworkError } from "../core/errors.ts";
import type { Waiting } from "../core/protocol/search.ts";
import type { Values } from "../game/world/entities/structs.ts";
import type { InputClass } from "../game/world/inputs/input-registry.ts";
import type { Signal, SignalEvent } from "../game/world/systems/signal.ts";
import type { Confirmed, EventPhase } from "./timeline/timeline.ts";

export type { Confirmed, EventPhase };

/**
 * - `"connecting"`: not yet admitted.
 * - `"connected"`: playing.
 * - `"reconnecting"`: the link dropped; the client is getting it back by itself.
 * - `"stopped"`: the room's code failed, and the room waits for new code. See `error`.
 * - `"outdated"`: the game was deployed anew, and this page runs the old code. Reload it; the id is kept.
 * - `"closed"`: left, refused or removed, for good. See `error`.
 */
export type Status = "connecting" | "connected" | "reconnecting" | "stopped" | "outdated" | "closed";

/**
 * - `"follow"`: state sync; the client runs no game code.
 * - `"predict"`: state sync; it runs ahead for its own inputs.
 * - `"rollback"`: it runs the whole game from everyone's inputs.
 */
export type Mode = "follow" | "predict" | "rollback";

export interface EventInfo {
  /** The tick that emitted the event. */
  readonly tick: number;
  readonly from: "@server";
}

export interface ClientStats {
  readonly bytesIn: number;
  readonly bytesOut: number;
  readonly rttMs: number;
  /** Times that the prediction was run again: after a wrong guess, or with `predict` after each update. */
  readonly rollbacks: number;
  /** Times that this client's hash differed from the server's, and it was healed. */
  readonly desyncs: number;
  /** `"webtransport"` while updates and inputs go by datagram. It may change at any time, unseen by the game. */
  readonly transport: "websocket" | "webtransport" | "local" | "simulated";
}

/** What proves an account to the server, or the function that gets it. */
export type Token = string | (() => string | undefined | PromiseLike<string | undefined>);

export type Unsubscribe = () => void;

/** Sends one of a world's inputs, given its generated class or its name. Fields left out are 0. */
export interface AddRPC {
  <Data>(input: InputClass<Data>, data?: Values<Data, number | boolean>): void;
  (input: string, data?: Readonly<Record<string, number | boolean | ArrayLike<number>>>): void;
}

/** A world's signal as the view sees it. */
export type SignalStages<Data> = Readonly<
  Record<
    "Predicted" | "Verified" | "Cancelled",
    { subscribe(listener: (event: SignalEvent<Data>) => void): Unsubscribe }
  >
>;

/** One player's connection to one room. */
export interface Client<State = unknown, Cmd = unknown, Action = unknown, Result = unknown> {
  /** Stays the same across reconnects and page reloads. */
  readonly id: string;
  /** The room's key. With `find`, it is known once the client is connected. A transfer changes it. */
  readonly room: string;
  /** Its player slot in a world, or that of the player whom it follows. */
  readonly slot: number | undefined;
  /** Whose view a spectator's `state` is, as given to `follow`. It ends when that player leaves, or the game stops allowing it. */
  readonly following: string | number | undefined;
  readonly status: Status;
  readonly mode: Mode;
  /** Whether the game has been deployed anew since this page was loaded. See `onOutdated`. */
  readonly isOutdated: boolean;
  /** Whether the room plays on with older code than the game's newest, so that its state may have an older shape. */
  readonly isRoomOutdated: boolean;
  /** Why the client is `"stopped"` or `"closed"`; absent after a clean `leave()`. */
  readonly error: TickworkError | undefined;
  /** Once the room has ended: what the game gave `ctx.end` to announce. */
  readonly result: Result | undefined;
  /** The tick that `state` is the result of. */
  readonly tick: number;
  /** Ticks a second. */
  readonly tickRate: number;
  /**
   * The latest state, predicted if the game predicts. Only for reading. A room's is a new value after each
   * change, so earlier ones can be kept; a world's `Core` changes in place.
   */
  readonly state: State;
  readonly confirmed: Confirmed<State>;
  readonly stats: ClientStats;
  /**
   * The time, in milliseconds, on the clock that this client runs by.
   * @example view.update(client.now());
   */
  now(): number;
  /**
   * The server's wall clock, which `ctx.now` follows, however wrong the device's is. Until the client has connected it
   * is the device's.
   * @example const secondsLeft = Math.ceil((client.state.fallsAtMs - client.serverNow()) / 1000);
   */
  serverNow(): number;
  /**
   * Sets the held input: the room sees `cmd` every tick until it is replaced.
   * @example client.send({ dx: 1, dy: 0 });
   */
  send(cmd: Cmd): void;
  /**
   * Sends an event: the room sees it exactly once, in order.
   * @example client.sendEvent({ type: "play", card: 12 });
   */
  sendEvent(event: Action): void;
  /**
   * A held input stays until it is replaced; any other arrives exactly once.
   * @example client.addRPC("Move", { x: 1, y: 0 });
   */
  readonly addRPC: AddRPC;
  /**
   * Has a spectator see what a player sees, given its id or a world's slot; with nobody, what all spectators see. Resolves
   * with `true` once `state` shows that, and with `false` if the game's `mayFollow` says no, or there is no such player.
   * @example if (!(await client.follow(playerId))) showNotice("You cannot watch that player.");
   */
  follow(player?: string | number): Promise<boolean>;
  /**
   * Calls `drain` once a tick, to read the controls. `tick` is the one that the inputs are meant for.
   * @example const stop = client.drainInputs((_tick, addRPC) => addRPC("Move", { x: stick.x, y: stick.y }));
   */
  drainInputs(drain: (tick: number, addRPC: AddRPC) => void): Unsubscribe;
  /**
   * A world's signal, by its class or its name.
   * @example client.signal<{ points: number }>("Scored").Verified.subscribe(({ data }) => showNotice(`+${data.points}`));
   */
  signal<Data = unknown>(signal: (new () => Signal<Data>) | string): SignalStages<Data>;
  /**
   * Fires after each update, with `state` and `tick`.
   * @example const unsubscribe = client.on("state", (state) => console.log(state.ships.length));
   */
  on(name: "state", listener: (state: State, tick: number) => void): Unsubscribe;
  /**
   * Fires once for each event that the game emits; when confirmed, unless `phase` says otherwise.
   * @example client.on<{ text: string }>("event", ({ text }) => showNotice(text));
   */
  on<Event = unknown>(
    name: "event",
    listener: (event: Event, info: EventInfo) => void,
    options?: { readonly phase?: EventPhase },
  ): Unsubscribe;
  /**
   * Fires once for each of this client's events that did not reach the game: it made a tick fail, or the server
   * refused it. A world's is `[input's name, fields]`.
   * @example client.on("rejected", () => showNotice("That move was not accepted."));
   */
  on(name: "rejected", listener: (event: Action) => void): Unsubscribe;
  /** @example client.on("status", (status, error) => showNotice(error?.message ?? status)); */
  on(name: "status", listener: (status: Status, error: TickworkError | undefined) => void): Unsubscribe;
  /**
   * Fires when this client's state was found to differ from the server's, and has been healed.
   * @example client.on("desync", (report) => console.warn(report));
   */
  on(name: "desync", listener: (report: string) => void): Unsubscribe;
  /**
   * Fires when the game has moved this player to another room, before that room's first `"state"`.
   * @example client.on("room", (key) => history.replaceState(null, "", `?room=${key}`));
   */
  on(name: "room", listener: (key: string, game: string) => void): Unsubscribe;
  /**
   * Fires about once a second while the client is in a queue.
   * @example client.on("waiting", ({ missing }) => showNotice(`Waiting for ${missing} more`));
   */
  on(name: "waiting", listener: (waiting: Waiting) => void): Unsubscribe;
  /**
   * Says goodbye: the game sees `"left"` at once, after any events already sent. It resolves when the server has
   * made that durable, or cannot be reached. It never rejects.
   * @example quit.onclick = () => client.leave();
   */
  leave(): Promise<void>;
}
