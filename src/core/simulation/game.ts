import type { Classes } from "../codec/kinds.ts";
import type { Simulation } from "./simulation.ts";

/** How players are kept in step: by streaming state, or by streaming inputs. */
export type SyncMode = "state" | "rollback";

/** A room's secret: 16 bytes. */
export type Seed = Uint8Array;

/** What the server and clients need to know of a game, with defaults filled in. Plain data. */
export interface GameSettings {
  readonly kind: "room" | "world";
  readonly sync: SyncMode;
  readonly tickRate: number;
  readonly sendRate: number;
  readonly maxPeers: number;
  /** Under state sync, whether clients run ahead for their own inputs. */
  readonly predict: boolean;
  /** Fixes the input delay of clients that predict; it adapts when absent. */
  readonly inputDelayTicks?: number;
  /** Set if the game has a `history`. Its clients then say which tick they were looking at. */
  readonly maxRewindMs?: number;
  /** Set if spectators see the game late. */
  readonly spectatorDelayMs?: number;
  /** Set if the game has a `mayFollow`. */
  readonly isFollowable?: true;
  /** A world's inputs by name: which lane each rides, or that only the server may emit it. */
  readonly inputs?: Readonly<Record<string, "held" | "discrete" | "server">>;
}

/** What a room was made with. */
export interface Opening<Options = unknown> {
  readonly key: string;
  /** What the server's `options` check returned, or `undefined`. */
  readonly options: Options;
  /** The players that were matched into it. Their places are kept for a while. */
  readonly roster: readonly { readonly id: string; readonly data?: unknown; readonly team?: number }[];
}

export const DEFAULT_OPENING: Opening = { key: "main", options: undefined, roster: [] };

/** Somebody who watches a room. */
export interface Spectator {
  readonly id: string;
  /** What the server's `authenticate` gave. */
  readonly data: unknown;
}

/** Caps on what game code may build. Passing one fails the tick. */
export interface StateLimits {
  readonly stateBytes: number;
  readonly stateDepth: number;
}

export const DEFAULT_STATE_LIMITS: StateLimits = { stateBytes: 16 * 1024 * 1024, stateDepth: 64 };

/** Settings that the host of a game puts in place of the game's own. */
export interface GameOverrides {
  readonly sync?: SyncMode;
  readonly predict?: boolean;
  readonly limits?: StateLimits;
  /** `false` where a feed may be opened in a page, whose policy can forbid `new Function`. */
  readonly mayGenerateCode?: boolean;
  /** Opens the copy that clients are sent, in which `import.meta.server` is false. */
  readonly isClient?: boolean;
}

/** A checked game definition in one realm: the maker of its simulations. */
export interface Game<State = unknown> {
  readonly settings: GameSettings;
  /** Things to tell the author once. */
  readonly notices: readonly string[];
  /** Of a room: the classes whose instances its state may hold. */
  readonly classes?: Classes;
  /** A new game, before its first tick. */
  create(seed: Seed, opening?: Opening): Simulation<State>;
  /** A simulation that is only fit to be overwritten. Unlike `create`, it runs no game code. */
  createBlank(seed: Seed): Simulation<State>;
  /** Resumes from what this same code saved. */
  restore(seed: Seed, saved: Uint8Array): Simulation<State>;
  /** Takes over what other code saved, or throws why it cannot. */
  migrate(seed: Seed, saved: Uint8Array): Simulation<State>;
  /** The data in a save that `migrate` would drop unasked, if there is any, and what to write about it. */
  describeLoss?(saved: Uint8Array): string | undefined;
  /**
   * The form in which a sender's payload enters the log; throws `"bad-input"` if it may not.
   * A room takes anything. A world's event is `[inputName, fields]` and its held input is
   * `{ [inputName]: fields }`; fields come back complete and rounded to their types.
   */
  validateInput(lane: "event" | "input", id: string, data: unknown): unknown;
  /** The server event, if any, that tells a new game what it was made with. */
  openingEvent?(opening: Opening): unknown;
  /** Events of one kind from one player are let in at about one a tick. `undefined`: not paced. */
  paceKind(event: unknown): string | undefined;
}
