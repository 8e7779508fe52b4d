import { resolveLimits } from "../../core/protocol/limits.ts";
import { NetworkAcceptor } from "../../runtime/admission/network-acceptor.ts";
import type { Logger } from "../../runtime/logger.ts";
import type { Ports } from "../../runtime/ports.ts";
import { BATCH_MS } from "../../runtime/runner/scheduler.ts";
import { Runtime, type RuntimeOptions } from "../../runtime/runtime.ts";
import type { Store } from "../../runtime/store.ts";
import { DEFAULT_DATA, openSqliteStore } from "../stores/sqlite/sqlite-store.ts";
import { openBundle } from "./loader/open-bundle.ts";
import { networkOf } from "./network-of.ts";
import { realClock } from "./real-clock.ts";
import { dialRelay } from "./relay-sockets.ts";
import { createGuard } from "./tick-guard.ts";

export interface NodeOptions extends Omit<RuntimeOptions, "isCluster"> {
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
    dial: dialRelay,
    networkOf,
    loadBundle: openBundle,
  };
}

/** Opens the store that a config names, and starts a runtime on it. */
export async function startRuntime(options: NodeOptions): Promise<Runtime> {
  const { redis, data = DEFAULT_DATA } = options;
  const store = await (redis === undefined
    ? openSqliteStore(data)
    : import("../stores/redis/redis-store.ts").then(({ openRedisStore }) => openRedisStore(redis)));
  return Runtime.start(
    { ...options, isCluster: redis !== undefined },
    nodePorts(store, options),
    NetworkAcceptor,
  );
}
