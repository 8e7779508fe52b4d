import type { Classes } from "../core/codec/kinds.ts";
import type { Setup } from "../core/protocol/server-packet.ts";
import type { ModuleLoader } from "../game/game-module.ts";
import { retrying } from "./download.ts";
import { importServed } from "./environment.ts";
import { followPlainRoom } from "./timeline/follow-plain-room.ts";
import type * as Served from "./timeline/served.ts";
import { SERVED_TIMELINES } from "./timeline/served-name.ts";
import type { OpenTimeline } from "./timeline/timeline.ts";

/** Gets the code that a setup calls for. A state-synced room of plain data needs none, and no page pays for more than it uses. */
export function loadTimeline(
  setup: Setup,
  endpoint: URL,
  trustServerCode: boolean,
  classes: Classes | undefined,
): OpenTimeline | Promise<OpenTimeline> {
  const { code } = setup;
  const withChunk = <Result>(
    importChunk: () => Promise<unknown>,
    use: (chunk: typeof Served, module: unknown, load: ModuleLoader) => Result | Promise<Result>,
  ): Promise<Result> =>
    retrying((fragment) => {
      const load = serverCode(endpoint, trustServerCode, fragment);
      const open = async (chunk: Promise<unknown>): Promise<Result> =>
        use(...(await Promise.all([chunk as Promise<typeof Served>, code && load(code)])), load);
      // Only the bundler knows a chunk's URL, so a browser that remembers its failure can never be asked for it again.
      return open(importChunk()).catch((thrown) =>
        open(load(SERVED_TIMELINES)).catch(() => Promise.reject(thrown)),
      );
    });
  if (code)
    return withChunk(
      () => import("./timeline/run-ahead.ts"),
      ({ runAhead }, module, load) => runAhead(module, setup, load),
    );
  if (setup.settings.kind !== "room")
    return withChunk(
      () => import("./timeline/follow-world.ts"),
      ({ followWorld }) => followWorld,
    );
  return (port) =>
    followPlainRoom(port, (replica) =>
      withChunk(
        () => import("../game/room/room-replica.ts"),
        ({ enrich }) => enrich(replica, classes),
      ),
    );
}

/** Imports the modules that a server gives out, by name. */
export function serverCode(endpoint: URL, trustServerCode: boolean, fragment = ""): ModuleLoader {
  return (name) =>
    importServed(
      new URL(`${endpoint.pathname}/code/${encodeURIComponent(name)}.js${fragment}`, endpoint),
      trustServerCode,
    );
}
