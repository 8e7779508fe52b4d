import type { OutsideOf } from "../client/game-types.ts";
import type { Search } from "../core/protocol/search.ts";
import type { LeaveReason } from "../core/simulation/frame.ts";
import type { RequestsOf } from "../game/room/outside.ts";
import type { Values } from "../game/world/entities/structs.ts";
import type { InputClass } from "../game/world/inputs/input-registry.ts";
import type { Player } from "../host/observer.ts";

import type { ServerHandle } from "./server-handle.ts";

export type { Player };

/** What every hook is given, beside its own facts. */
interface WithServer {
  readonly server: ServerHandle;
}

/** What a hook can do to its room. It may be kept, and used later. */
export interface HookContext extends WithServer {
  /** The room's key. */
  readonly key: string;
  /** The last tick run. */
  readonly tick: number;
  /**
   * Puts an input from the server, slot 255, into a world's next tick.
   * @example ctx.emitServerEvent("Storm", { strength: 3 });
   */
  emitServerEvent<Data>(input: InputClass<Data>, data?: Values<Data, number | boolean>): void;
  emitServerEvent(input: string, data?: Readonly<Record<string, number | boolean | ArrayLike<number>>>): void;
}

/** One input that a player sent. In a room, `name` is its lane: `"input"` or `"event"`. */
export interface PlayerInput {
  readonly name: string;
  readonly data: unknown;
}

/** An account, or a guest. `data` is trusted, and arrives in the game as `join.data`. */
export interface User {
  readonly id: string;
  readonly data?: unknown;
}

export interface AuthRequest extends WithServer {
  /** What the client passed to `connect`. */
  readonly token: string | undefined;
  /** The id that it would have as a guest. */
  readonly guestId: string;
  readonly game: string;
  readonly address: string;
  /** Of the socket's HTTP request. Any site can make a browser send cookies here, so check `origin` before trusting them. */
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  /**
   * Puts a warning in the server's log, which counts its repeats: for why a client was refused.
   * @example
   * defineConfig({
   *   hooks: {
   *     authenticate({ token, warn }) {
   *       if (token === undefined) warn?.("A client came with no token.");
   *       return findUser(token);
   *     },
   *   },
   * });
   */
  warn?(message: string): void;
}

export interface Admission extends WithServer {
  readonly user: User;
  readonly address: string;
  readonly game: string;
  readonly key: string;
  /** Whether letting it in would make the room. */
  readonly creating: boolean;
  /** If it is `creating` by a search, which kind. Absent for a key that the client chose. */
  readonly find?: Search["kind"];
  readonly spectating: boolean;
  /** The players that the room was made for, by the queue or by `create`. Otherwise empty. */
  readonly roster: readonly { readonly id: string; readonly team?: number }[];
}

/** Where a report or a result came from. */
interface Origin extends WithServer {
  /** The same each time that this one is handed over, and never used for another. */
  readonly id: string;
  readonly game: string;
  readonly key: string;
  /** Names this life of the room, as a key can be used again. */
  readonly roomId: string;
}

export interface Report extends Origin {
  readonly data: unknown;
}

export interface MatchEnd extends Origin {
  /** `null` if the game gave none. */
  readonly result: unknown;
}

/** What a request's handler is told beside the data. Its `id` is the one that `ctx.request` returned. */
export interface RequestContext extends Origin {
  /** Aborts after 30 s, when the game is given an error, or as the server stops. */
  readonly signal: AbortSignal;
}

/** A method, so that a handler may name the type of data that the game has not declared. */
type Handler<Data, Answer> = {
  handle(data: Data, context: RequestContext): Answer | PromiseLike<Answer>;
}["handle"];

/** The config's `requests`. Given `typeof room`, they are those that the room declares, with their types. */
export type RequestHandlers<Game = unknown> = {
  readonly [Name in keyof RequestsOf<OutsideOf<Game>>]: RequestsOf<OutsideOf<Game>>[Name] extends [
    infer Data,
    infer Answer,
  ]
    ? Handler<Data, Answer>
    : never;
};

/** Server-side code around a game. It is not deterministic, and reaches the game only through the input log. */
export interface RoomHooks {
  /**
   * Says who a client is, on each connection, and again if a join has waited for the account's earlier leave to be saved.
   * Returning nothing, or throwing, refuses it. Without it, all are guests.
   * @example authenticate: ({ token }) => findUser(token)
   */
  authenticate?(request: AuthRequest): User | null | undefined | Promise<User | null | undefined>;
  /**
   * Says whether a user may enter or make a room, on each connection. If it throws, a player who has a place there tries again.
   * @example admit: ({ user, key, creating }) => !creating || key.startsWith(user.id)
   */
  admit?(admission: Admission): boolean | Promise<boolean>;
  /**
   * Gets each `ctx.report` once its tick is durable, and again with the same id until it resolves, across crashes.
   * @example onReport: ({ id, data }) => saveOnce(id, data)
   */
  onReport?(report: Report): unknown;
  /**
   * Gets the result of each room that ends, with the same guarantee.
   * @example onMatchEnd: ({ id, result }) => saveOnce(id, result)
   */
  onMatchEnd?(end: MatchEnd): unknown;
  /**
   * After the tick in which the player joined.
   * @example onPlayerJoin: (ctx, player) => console.log(player.id, "joined", ctx.key)
   */
  onPlayerJoin?(ctx: HookContext, player: Player): void | Promise<void>;
  /**
   * After the tick in which the player left.
   * @example onPlayerLeave: (ctx, player, reason) => console.log(player.id, reason, ctx.key)
   */
  onPlayerLeave?(ctx: HookContext, player: Player, reason: LeaveReason): void | Promise<void>;
  /**
   * When an input arrives. Returning `false`, or throwing, keeps it out of the game.
   * @example onInput: (ctx, player, { name }) => name !== "Chat" || !muted.has(player.id)
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook that only watches returns nothing
  onInput?(ctx: HookContext, player: Player, input: PlayerInput): boolean | void;
}
