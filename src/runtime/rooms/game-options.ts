import { TickworkError } from "../../core/errors.ts";
import type { SyncMode } from "../../core/simulation/game.ts";
import type { RequestHandlers, RoomHooks } from "../hooks.ts";
import type { QueueOptions } from "../matchmaking/queue-rules.ts";
import type { GamePolicy } from "../runner/room-runner.ts";

/** How a server runs one game. */
export interface GameOptions<Game = unknown> {
  /** How long a dropped player keeps its place unseen by the game. Default 10,000. */
  readonly graceMs?: number;
  /** A room that has been empty this long gets one last tick with `closing`, and ends. Default: never. */
  readonly emptyTimeoutMs?: number;
  /**
   * What becomes of a room that is being played when new code is deployed: `"migrate"` moves it to the new code,
   * and `"finish"` lets it play on with its own. Default: `"migrate"` under state sync, `"finish"` under rollback.
   */
  readonly onDeploy?: "migrate" | "finish";
  /** How long a room may go on with old code under `"finish"`, before it is migrated. Default one hour. */
  readonly finishMs?: number;
  /**
   * Checks the options that a client asks for when it makes a room, and returns what `init` gets, or a promise of it. It throws to
   * refuse, and the client sees its message. Without it, clients may give no options.
   */
  readonly options?: (asked: unknown) => unknown;
  /** Gives the game a queue by rating, for clients that connect with `find: { kind: "queue" }`. */
  readonly queue?: QueueOptions;
  readonly hooks?: RoomHooks;
  /**
   * What `ctx.request` calls, by name. A handler runs once its tick is durable, and again with the same `id` after a crash.
   * @example requests: { buy: (order, { id }) => shop.buyOnce(id, order) }
   */
  readonly requests?: RequestHandlers<Game>;
  /**
   * Gives each player one lasting record, as `join.profile`. Games that give the same name share it, and a player is in
   * one of their rooms at a time. Needs `sync: "state"`.
   */
  readonly profile?: string;
}

export function policyOf({
  graceMs,
  emptyTimeoutMs,
  onDeploy,
  finishMs,
  profile,
  hooks = {},
}: GameOptions): GamePolicy {
  const names = Object.entries(hooks).flatMap(([name, hook]) => (hook ? name : []));
  return { graceMs, emptyTimeoutMs, onDeploy, finishMs, profile, hooks: names };
}

/** Throws `"bad-config"` for a game that would send its players' profiles to each other. */
export function checkProfileSync(game: string, { profile }: GameOptions, sync: SyncMode): void {
  if (profile === undefined || sync !== "rollback") return;
  throw new TickworkError(
    "bad-config",
    `${game}: \`profile\` cannot be kept private under rollback, where every page is sent what a tick reads. ` +
      'Set `sync: "state"`, with `predict: true` if it needs that; or keep the record out of the game, with `server.profile`.',
  );
}
