import type { Classes } from "../core/codec/kinds.ts";
import type { Setup } from "../core/protocol/server-packet.ts";
import { followRoom } from "./timeline/follow-room.ts";
import type { OpenTimeline } from "./timeline/timeline.ts";

/** Gets the code that a setup calls for. A state-synced room needs none, and no page pays for more than it uses. */
export function loadTimeline(
  setup: Setup,
  endpoint: URL,
  trustServerCode: boolean,
  classes: Classes | undefined,
): OpenTimeline | Promise<OpenTimeline> {
  if (setup.code !== undefined) {
    const load = serverCode(endpoint, trustServerCode);
    return Promise.all([import("./timeline/run-ahead.ts"), load(setup.code)]).then(([{ runAhead }, module]) =>
      runAhead(module, setup, load),
    );
  }
  if (setup.settings.kind === "room") return (port) => followRoom(port, classes);
  return import("./timeline/follow-world.ts").then(({ followWorld }) => followWorld);
}

/** Imports the modules that a server gives out, by name. */
export function serverCode(endpoint: URL, trustServerCode: boolean): (name: string) => Promise<unknown> {
  return (name) =>
    importCode(
      new URL(`${endpoint.pathname}/code/${encodeURIComponent(name)}.js`, endpoint),
      trustServerCode,
    );
}

async function importCode(url: URL, trustServerCode: boolean): Promise<unknown> {
  // Two statements, as Vite cannot rewrite an `import()` that a bundler has inlined into another's argument.
  let source = url.href;
  if (globalThis.process?.versions?.node)
    source = await (await import("./node-code.ts")).downloadCode(url, trustServerCode);
  return import(/* @vite-ignore */ /* webpackIgnore: true */ source);
}
