import { openBundle } from "../bundle/open-bundle.ts";
import { resolveLimits } from "../protocol/limits.ts";
import { Engine, type EngineOptions } from "./engine.ts";
import type { Logger } from "./logger.ts";
import type { Ports } from "./ports.ts";
import { realClock } from "./real-clock.ts";
import { BATCH_MS } from "./scheduler.ts";
import { DEFAULT_DATA, openSqliteStore } from "./store/sqlite-store.ts";
import type { Store } from "./store/store.ts";
import { createGuard } from "./tick-guard.ts";

export interface NodeOptions extends Omit<EngineOptions, "isCluster"> {
  readonly logger?: Logger;
}

/** The ports of a Node process, around a store that is open. */
export function nodePorts(
  store: Store,
  { limits, logger = console }: Pick<NodeOptions, "limits" | "logger"> = {},
): Ports {
  return {
    clock: realClock,
    random: (count) => crypto.getRandomValues(new Uint8Array(count)),
    store,
    guard: createGuard(resolveLimits(limits).tickMs, BATCH_MS),
    logger,
    loadBundle: openBundle,
  };
}

/** Opens the store that a config names, and starts a runtime on it. */
export async function startRuntime(options: NodeOptions): Promise<Engine> {
  const { redis, data = DEFAULT_DATA } = options;
  const store = await (redis === undefined
    ? openSqliteStore(data)
    : import("./store/redis-store.ts").then(({ openRedisStore }) => openRedisStore(redis)));
  return Engine.start({ ...options, isCluster: redis !== undefined }, nodePorts(store, options));
}
