import type { TickworkError } from "../errors.ts";

/**
 * - `"connecting"`: not yet admitted.
 * - `"connected"`: playing.
 * - `"reconnecting"`: the link dropped; the client is getting it back by itself.
 * - `"stopped"`: the room's code failed, and the room waits for new code. See `error`.
 * - `"closed"`: left, refused or removed, for good. See `error`.
 */
export type Status = "connecting" | "connected" | "reconnecting" | "stopped" | "closed";

/** `"predicted"` comes at once, then either `"confirmed"` or `"cancelled"`. */
export type EventPhase = "predicted" | "confirmed" | "cancelled";

export interface EventInfo {
  /** The tick that emitted the event. */
  readonly tick: number;
  readonly from: "@server";
}

/** The latest state that the server vouches for. */
export interface Confirmed<State> {
  readonly tick: number;
  readonly state: State;
  readonly hash: number;
}

export interface ClientStats {
  readonly bytesIn: number;
  readonly bytesOut: number;
  readonly rttMs: number;
  /** Wrong guesses that were corrected. */
  readonly rollbacks: number;
  /** Times that this client's hash differed from the server's, and it was healed. */
  readonly desyncs: number;
  readonly transport: "websocket" | "simulated";
}

export type Unsubscribe = () => void;

/** One player's connection to one room. */
export interface Client<State = unknown, Cmd = unknown> {
  /** Stays the same across reconnects and page reloads. */
  readonly id: string;
  readonly status: Status;
  /** Why the client is `"stopped"` or `"closed"`; absent after a clean `leave()`. */
  readonly error: TickworkError | undefined;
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
  /** The time, in milliseconds, on the clock that this client runs by. */
  now(): number;
  /** The latest-wins lane: the room sees `cmd` every tick until it is replaced. */
  send(cmd: Cmd): void;
  /** The reliable lane: the room sees `event` exactly once, in order. */
  sendEvent(event: unknown): void;
  /** Fires after each update, with `state` and `tick`. */
  on(name: "state", listener: (state: State, tick: number) => void): Unsubscribe;
  /** Fires once for each event that the game emits; when confirmed, unless `phase` says otherwise. */
  on<Event = unknown>(
    name: "event",
    listener: (event: Event, info: EventInfo) => void,
    options?: { readonly phase?: EventPhase },
  ): Unsubscribe;
  on(name: "status", listener: (status: Status, error: TickworkError | undefined) => void): Unsubscribe;
  /** Says goodbye: the game sees `"left"` at once, after any events already sent. */
  leave(): void;
}
