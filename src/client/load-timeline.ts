import { TickworkError } from "../errors.ts";
import type { Setup } from "../protocol/server-packet.ts";
import type { Program } from "../realm/realm.ts";
import { followRoom } from "../sync/timeline/follow-room.ts";
import type { OpenTimeline } from "../sync/timeline/timeline.ts";

/** Gets the code that a setup calls for. A state-synced room needs none, and no page pays for more than it uses. */
export function loadTimeline(
  setup: Setup,
  endpoint: URL,
  trustServerCode: boolean,
): OpenTimeline | Promise<OpenTimeline> {
  if (setup.code !== undefined) {
    const url = new URL(`${endpoint.pathname}/code/${encodeURIComponent(setup.code)}.js`, endpoint);
    return Promise.all([import("../sync/timeline/run-ahead.ts"), importProgram(url, trustServerCode)]).then(
      ([{ runAhead }, program]) => runAhead(program, setup),
    );
  }
  if (setup.settings.kind === "room") return followRoom;
  return import("../sync/timeline/follow-world.ts").then(({ followWorld }) => followWorld);
}

async function importProgram(url: URL, trustServerCode: boolean): Promise<Program> {
  let source = url.href;
  if (globalThis.process?.versions?.node) {
    // A browser keeps the code in its sandbox; in Node it could do anything that this process can.
    if (!trustServerCode && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
      throw new TickworkError(
        "untrusted-code",
        `This game has its clients run code from ${url.host}. If you trust that server, pass trustServerCode: true.`,
      );
    }
    const response = await fetch(url, { redirect: "error" });
    if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
    source = `data:text/javascript,${encodeURIComponent(await response.text())}`;
  }
  return (await import(/* @vite-ignore */ /* webpackIgnore: true */ source)).default;
}
