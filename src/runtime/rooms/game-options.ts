import type { RoomHooks } from "../hooks.ts";
import type { QueueOptions } from "../matchmaking/queue-rules.ts";
import type { GamePolicy } from "../runner/room-runner.ts";

/** How a server runs one game. */
export interface GameOptions {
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
}

export function policyOf({
  graceMs,
  emptyTimeoutMs,
  onDeploy,
  finishMs,
  hooks = {},
}: GameOptions): GamePolicy {
  const names = Object.entries(hooks).flatMap(([name, hook]) => (hook ? name : []));
  return { graceMs, emptyTimeoutMs, onDeploy, finishMs, hooks: names };
}
