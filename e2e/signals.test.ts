import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { eventually, join as joinRoom } from "../src/adapters/node/fixtures/loopback.ts";
import { makeProject } from "./project.ts";
import { startCli } from "./serve.ts";

/** Its report's hook is under way until the test writes `go`, and so holds the server in the middle of stopping. */
const FILES = {
  "room.ts": `export default {
    init: () => ({ events: 0 }),
    tick(state, inputs, ctx) {
      for (const { kind } of inputs) if (kind === "event") ctx.report(++state.events);
      return state;
    },
  };`,
  "tickwork.config.ts": `import { existsSync, writeFileSync } from "node:fs";
    import { setTimeout as sleep } from "node:timers/promises";
    async function onReport() {
      writeFileSync("begun", "");
      while (!existsSync("go")) await sleep(10);
      writeFileSync("delivered", "");
    }
    export default { hooks: { onReport } };`,
};

it.each([
  ["serve", "SIGINT", 0],
  ["serve", "SIGTERM", 0],
  ["dev", "SIGINT", 0],
  // Vite has its own answer to SIGTERM: it closes, and exits with 128 plus the signal.
  ["dev", "SIGTERM", 143],
] as const)("%s finishes stopping on %s, whatever signals follow", async (command, first, code) => {
  const { cwd, write } = makeProject(FILES);
  const server = await startCli([command], { cwd });
  onTestFinished(async () => void (await server.stop("SIGKILL")));
  (await joinRoom(server.url)).sendEvent(1);
  await eventually(() => expect(existsSync(join(cwd, "begun"))).toBe(true));

  const stopped = server.stop(first);
  for (const signal of [first, "SIGINT", "SIGHUP", first] as const) {
    // Signals that wait together are delivered as one.
    await sleep(30);
    server.signal(signal);
  }
  write("go", "");
  expect([await stopped, existsSync(join(cwd, "delivered"))]).toEqual([code, true]);
});
