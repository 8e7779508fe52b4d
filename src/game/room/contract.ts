import type { Classes } from "../../core/codec/kinds.ts";
import type { EndOptions, KickOptions, LockOptions } from "../../core/simulation/effect.ts";
import type { LeaveReason } from "../../core/simulation/frame.ts";
import type { Opening, Spectator, SyncMode } from "../../core/simulation/game.ts";
import type { TransferOptions } from "../../core/simulation/request.ts";
import type { CallOf, Declared, Outside, ReplyInput } from "./outside.ts";

/**
 * One thing that a tick is told. They come in this order: timers; joins; leaves, by id; events, in arrival
 * order and exactly once each; then each present peer's latest command, by id. A join's `data` is what the
 * server's `authenticate` gave. `closing` comes alone, in the last tick of a room that has been empty too long.
 */
export type Input<Cmd = unknown, Action = unknown, Types extends Outside = Outside> =
  | { kind: "timer"; name: string }
  | {
      kind: "join";
      id: string;
      data?: unknown;
      profile?: Declared<Types, "profile">;
      transfer?: Declared<Types, "transfer">;
    }
  | { kind: "leave"; id: string; reason: LeaveReason }
  | { kind: "event"; from: string; data: Action; behind?: number }
  | ReplyInput<Types>
  | { kind: "input"; from: string; data: Cmd; behind?: number }
  | { kind: "closing" };

/** A tick's time, randomness and way out. It works only during that tick. */
export interface Ctx<
  Types extends Outside = Outside,
  // Apart from `Types`, so that a typed `ctx` can be passed to a function that takes any.
  Call extends readonly unknown[] = CallOf<Types>,
  Profile = Declared<Types, "profile">,
  Transfer = Declared<Types, "transfer">,
  Announce = Declared<Types, "announce">,
> {
  /** Counts from 0, and stands still while the room is empty. */
  readonly tick: number;
  /** Seconds a tick: `1 / tickRate`. */
  readonly dt: number;
  /** Seconds: `tick * dt`. */
  readonly time: number;
  /** The wall clock, in milliseconds since 1970. It never goes back, and runs on while the room is empty. */
  readonly now: number;
  /**
   * Has the room given `{ kind: "timer", name }` once, in the first tick with `now >= atMs`, whether or not anybody is
   * connected. Setting a name again replaces it.
   * @example ctx.setTimer("turn", ctx.now + 30_000);
   */
  setTimer(name: string, atMs: number): void;
  /** @example ctx.clearTimer("turn"); */
  clearTimer(name: string): void;
  /**
   * Whether a player is in the room with its link up. Each change causes a tick.
   * @example state.isWhiteAway = !ctx.isOnline(state.white);
   */
  isOnline(id: string): boolean;
  /**
   * What the room's `history` returned, as the sender's screen showed it when it sent this entry. It is a copy.
   * @example const hit = ctx.seenBy<Target[]>(input).find((target) => covers(target, input.data.aim));
   */
  seenBy<Seen = unknown>(entry: { readonly kind: string; readonly behind?: number }): Seen;
  /**
   * A number from 0 up to 1. It depends on the room's secret seed, so past draws do not reveal later ones.
   * @example const die = 1 + Math.floor(ctx.random() * 6);
   */
  random(): number;
  /**
   * Sends a copy, as JSON would make it, reliably to everyone after the tick.
   * @example ctx.emit({ type: "goal", by: id });
   */
  emit(event: unknown): void;
  /**
   * As `emit`, to one peer. Needs `sync: "state"`.
   * @example ctx.emitTo(id, { type: "dealt", cards: hands[0] });
   */
  emitTo(id: string, event: unknown): void;
  /**
   * Calls the server's `onReport` with a copy as JSON would make it, once the tick is durable.
   * @example ctx.report({ type: "round-won", winner });
   */
  report(data: unknown): void;
  /**
   * Ends the room after this tick. Only the server's `onMatchEnd` gets `result`; pages get `announce`.
   * @example ctx.end({ winner, hands }, { announce: { winner } });
   */
  end(result?: unknown, options?: EndOptions<Announce>): void;
  /**
   * Removes a player. The game sees it leave, and the player is told why.
   * @example ctx.kick(id, { reason: "You were idle for too long.", banMs: 60_000 });
   */
  kick(id: string, options?: KickOptions): void;
  /**
   * Refuses new players with `room-locked`. Spectators get in, and so do those who have a place now, even if they leave.
   * @example if (state.phase === "playing") ctx.lock();
   */
  lock(options?: LockOptions): void;
  /** @example ctx.unlock(); */
  unlock(): void;
  /**
   * Calls one of the config's `requests` once the tick is durable. A later tick gets exactly one `reply` with the id
   * that this returns.
   * @example state.orders[ctx.request("buy", { item: "sword" })] = input.from;
   */
  request(...call: Call): string;
  /**
   * Replaces a player's profile, in the same commit as this tick. It works up to and in the tick of the player's leave.
   * @example ctx.saveProfile(id, { gold: hero.gold, items: hero.items });
   */
  saveProfile(id: string, data: Profile): void;
  /**
   * Moves a player to another room: this one sees a leave with the reason `"moved"`. If the player has to stay, a
   * `reply` with the id that this returns says why.
   * @example ctx.transfer(id, { key: "cave", data: { door: "north" } });
   */
  transfer(id: string, to: TransferOptions<Transfer>): string;
}

/** Limits the things that a player of a room is sent to those nearby. */
export interface RoomInterest<State> {
  /** The keys of the state to filter. Each holds an array, a record or a Map of things with a position. */
  readonly of: readonly (unknown extends State ? string : keyof State & string)[];
  /** The two fields that hold a thing's position, as in `["x", "y"]` or `["at.x", "at.z"]`. */
  readonly position: readonly [x: string, y: string];
  /** A thing comes into sight at this distance, and leaves it a tenth further out. */
  readonly radius: number;
  /**
   * Where a peer looks from: anything with the fields of `position`. With none it sees no such things. It may only
   * read `state`.
   * @example center: (state, id) => state.players[id] ?? { x: 0, y: 0 }
   */
  center(state: State, peerId: string): object | null | undefined;
}

/**
 * A game whose state is ordinary data: the default export of `room.ts`. `Cmd` is what clients `send`, and `Action`
 * what they `sendEvent`. Nothing checks either at run time.
 */
export interface Room<State, Cmd = unknown, Action = unknown, Types extends Outside = Outside> {
  /**
   * Changes `state` and returns it. Without `init`, the first `state` is `undefined`: give it a default.
   * @example
   * tick: (state, inputs) => {
   *   for (const input of inputs) if (input.kind === "leave") delete state.players[input.id];
   *   return state;
   * }
   */
  tick(state: State, inputs: Input<Cmd, Action, Types>[], ctx: Ctx<Types>): State;
  /**
   * Makes the first state, once, on the server. Only here do the clock and `Math.random` work.
   * @example init: () => newGame()
   */
  init?(opening: Opening): State;
  /**
   * The classes whose instances may be state. Their own enumerable fields are kept, under the name given here.
   * @example classes: { Player, Vector3 }
   */
  classes?: Classes;
  /** Ticks a second. Default 60. */
  tickRate?: number;
  /** `"state"`, the default, streams the state; `"rollback"` streams inputs, and every client simulates. */
  sync?: SyncMode;
  /**
   * What a peer may know; nothing else is sent to it. It may only read `state`. Needs `sync: "state"`.
   * @example view: (state, id) => ({ phase: state.phase, me: state.players[id] })
   */
  view?(state: State, peerId: string, tick: number): unknown;
  /**
   * Sends each peer only the things near it. `view`, if there is one, is given that smaller state. Needs `sync: "state"`.
   * @example interest: { of: ["players", "food"], position: ["x", "y"], radius: 750, center: (state, id) => state.players[id] }
   */
  interest?: RoomInterest<State>;
  /**
   * The `status` of the room in listings: public, and up to 1 kB of JSON. `state` is frozen.
   * @example listing: (state) => ({ phase: state.phase })
   */
  listing?(state: State): unknown;
  /**
   * What to remember of each tick, for `ctx.seenBy`, such as the things that shots can hit.
   * @example history: (state) => state.players
   */
  history?(state: State): unknown;
  /** How far back `ctx.seenBy` may look. Default 500. */
  maxRewindMs?: number;
  /** Spectators see the game this much later than players do. Default 0, and at most 600,000. */
  spectatorDelayMs?: number;
  /**
   * Whether a spectator may be sent a player's view. It is asked again at each tick. `state` is frozen. Default: no.
   * @example mayFollow: (state, spectator, playerId) => state.players[playerId].coach === spectator.id
   */
  mayFollow?(state: State, spectator: Spectator, playerId: string): boolean;
  /** Clients run `tick` ahead for their own inputs. With `view`, a view must be a `State` with parts left out. */
  predict?: boolean;
  /** Fixes the input delay of clients that predict. By default it adapts to their latency. */
  inputDelayTicks?: number;
  /** Steps to which clients' numbers are rounded, by path: `{ "creeps.*.x": 1 / 64 }`. The server's stay exact. */
  precision?: Readonly<Record<string, number>>;
  /** State updates a second. Default `tickRate`. */
  sendRate?: number;
  /** Default 64. */
  maxPeers?: number;
  /**
   * Reshapes state that other code saved. It runs on each reload, so it must accept the current shape too.
   * @example migrate: (saved) => ({ ...newGame(), ...(saved as Partial<State>) })
   */
  migrate?(state: unknown): State;
  /** Accepted for rooms written for Silt, and not used. */
  wire?: unknown;
  /** Accepted for rooms written for Silt, and not used. */
  delivery?: unknown;
  /** Accepted for rooms written for Silt, and not used. */
  snapshotEvery?: unknown;
}
