import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { connect } from "tickwork/client";
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { eventually } from "../src/adapters/node/fixtures/loopback.ts";
import { freePort, temporaryFolder } from "../src/adapters/node/fixtures/redis.ts";
import { generate } from "../src/tools/codegen/generate.ts";
import { blocksOf } from "./doc-pages.ts";
import { repository, runCli, startCli } from "./serve.ts";

/** A folder inside the repository, so that its files find the packages. */
function writeFolder(name: string, files: Record<string, string>) {
  const folder = join(repository, ".tickwork", `${name}-${process.pid}`);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

const examples = Object.fromEntries(
  blocksOf("docs/time.md").flatMap(({ name, code }) => (name ? [[name, code]] : [])),
);

it("passes the manual's test of turn clocks", () => {
  const cwd = writeFolder("clocks", { ...examples, "vitest.config.js": "export default {};" });
  const vitest = join(repository, "node_modules/vitest/vitest.mjs");
  const { stdout, stderr, status } = spawnSync(process.execPath, [vitest, "run"], { cwd, encoding: "utf8" });
  expect(status, stdout + stderr).toBe(0);
});

it.each([{ sync: "state" }, { sync: "state", predict: true }, { sync: "rollback" }] as const)(
  "fires the timers of the manual's world, and knows who is online, under %j",
  async (options) => {
    const world = `import { defineWorld, ECSSystem, Match } from "tickwork";
      import { ArenaRunner } from "./code-gen/runner.ts";
      import { Seen } from "./code-gen/core.ts";
      import { RespawnSystem } from "./respawn.ts";
      @ECSSystem()
      class Watch {
        constructor(private match: Match, private seen: Seen) {}
        update() { this.seen.online = [0, 1, 2].filter((slot) => this.match.isOnline(slot)).length; }
      }
      export default defineWorld({ runner: ArenaRunner, systems: [RespawnSystem, Watch] });`;
    const schema = `${examples["schema/ecs.yaml"]}\nsingletons:\n  Seen:\n    online: uint8\n`;
    const folder = writeFolder("respawn", { ...examples, "schema/ecs.yaml": schema, "world.ts": world });
    generate(join(folder, "schema/ecs.yaml"));
    const match = createMatch<any, unknown, any>(await loadGame(join(folder, "world.ts")), options);
    onTestFinished(() => match.close());
    const [ann, bob] = [await match.join(), await match.join()];
    for (const client of [bob, ann, ann]) {
      client.addRPC("Die", {});
      await match.run(6);
    }
    expect([match.state.Seen.online, ann.state.Seen.online]).toEqual([2, 2]);
    match.drop(bob);
    await match.skip(4000);
    expect([match.reports, match.state.Seen.online, ann.state.Seen.online]).toEqual([[], 1, 1]);
    await match.skip(2000);
    expect([match.reports, match.faults, ann.stats.desyncs]).toEqual([
      [{ respawned: 1 }, { respawned: 0 }],
      [],
      0,
    ]);
  },
);

it("fires a timer that was set before kill -9, with nobody connected", async () => {
  const [data, port] = [temporaryFolder(), `${await freePort()}`];
  const heard = join(data, "heard");
  const cwd = writeFolder("alarm", {
    "package.json": '{ "type": "module" }',
    "index.html": "<!doctype html>",
    "room.ts": `export default {
      init: () => ({ atMs: 0 }),
      tick(state, inputs, ctx) {
        for (const { kind, data } of inputs) {
          if (kind === "event" && data === "set") ctx.setTimer("ring", (state.atMs = ctx.now + 1500));
          if (kind === "timer") ctx.report({ lateMs: ctx.now - state.atMs });
        }
        return state;
      },
    };`,
    "tickwork.config.ts": `import { appendFileSync } from "node:fs";
      export default { hooks: { onReport: ({ data }) => appendFileSync(${JSON.stringify(heard)}, JSON.stringify(data) + "\\n") } };`,
  });
  const built = await runCli(["build"], { cwd });
  expect(built.code, built.output).toBe(0);
  const serve = () => startCli(["serve", "--port", port, "--data", data], { cwd });
  const first = await serve();
  onTestFinished(async () => void (await first.stop("SIGKILL")));
  const client = await connect<any>(first.url, { transport: "websocket" });
  client.sendEvent("set");
  await client.leave();
  await first.stop("SIGKILL");
  const second = await serve();
  onTestFinished(async () => void (await second.stop()));
  await eventually(() => expect(existsSync(heard)).toBe(true));
  await second.stop();
  const reports = readFileSync(heard, "utf8").trim().split("\n");
  expect([reports.length, JSON.parse(reports[0]).lateMs >= 0]).toEqual([1, true]);
});
