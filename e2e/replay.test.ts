import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, join as joinRoom, startServer } from "../src/adapters/node/fixtures/loopback.ts";
import { redisPath, startRedis } from "../src/adapters/node/fixtures/redis.ts";
import { decodeReplayFile, encodeReplayFile } from "../src/core/journal/replay-file.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { makeProject, room } from "./project.ts";
import { repository, runCli, startCli } from "./serve.ts";

declare const openReplay: any;

const fixture = (name: string) => join(repository, "src/core/journal/fixtures/format-1", name);
const expected = JSON.parse(readFileSync(fixture("expected.json"), "utf8"));

describe("tickwork export and tickwork replay", () => {
  it("take a running room from its journal, and run the project's own code without asking", async () => {
    const { cwd, write } = makeProject({ "room.ts": room({ members: "tickRate: 20," }) });
    const tickwork = (...args: string[]) => runCli(args, { cwd });
    const { server, url } = await startServer({
      games: { room: join(cwd, "room.ts") },
      data: join(cwd, ".tickwork"),
    });
    const client = await joinRoom(url);
    await eventually(() => expect(client.tick).toBeGreaterThan(25));
    // This waits for a commit.
    await server.room("room", "main").recording();
    expect(await tickwork("export")).toMatchObject({
      code: 0,
      output: expect.stringContaining("room-main.replay"),
    });
    const path = join(cwd, "room-main.replay");
    if (process.platform !== "win32") expect(statSync(path).mode & 0o77).toBe(0);

    // A stranger's file may claim the hash of our code for its own.
    const file = decodeReplayFile(readFileSync(path));
    Object.assign(file.manifest.codes[0].bundle, { code: "process.exit(9)" });
    writeFileSync(join(cwd, "forged.replay"), encodeReplayFile(file));
    const [again, verified, state] = await Promise.all([
      tickwork("export"),
      tickwork("replay", "forged.replay"),
      tickwork("replay", path, "--at", "7"),
    ]);
    expect(again).toMatchObject({ code: 1, output: expect.stringContaining("--force") });
    expect(verified).toMatchObject({ code: 0, output: expect.stringContaining("Every hash matches") });
    expect(JSON.parse(state.output)).toEqual({ ticks: 8, label: "one", joins: 1, late: 0 });

    write("room.ts", room({ label: "two" }));
    const [refused, inspected] = await Promise.all([
      tickwork("replay", "forged.replay"),
      tickwork("replay", "forged.replay", "--inspect"),
    ]);
    expect(refused).toMatchObject({ code: 1, output: expect.stringContaining("pass --trust") });
    expect(inspected).toMatchObject({
      code: 0,
      output: expect.stringMatching(`"main" of room[^]*20 Hz[^]*${client.id}`),
    });
  });

  it("print a world by its names, and name the first tick that differs", async () => {
    const { cwd } = makeProject({});
    const file = decodeReplayFile(readFileSync(fixture("room.replay")));
    const { bundle } = file.manifest.codes[0];
    Object.assign(bundle, { code: bundle.code.replace("state.count++", "state.count += 2") });
    writeFileSync(join(cwd, "astray.replay"), encodeReplayFile(file));
    writeFileSync(join(cwd, "short.replay"), readFileSync(fixture("room.replay")).subarray(0, 999));
    const [world, astray, short, nowhere] = await Promise.all(
      [
        ["replay", fixture("world.replay"), "--trust", "--at", "end"],
        ["replay", "astray.replay", "--trust"],
        ["replay", "short.replay"],
        ["export", "--game", "room"],
      ].map((args) => runCli(args, { cwd })),
    );
    const { singletons, players, entities } = JSON.parse(world.output);
    expect(singletons.Diary.cells).toHaveLength(512);
    expect(players[0]).toEqual({ Walker: { x: expect.any(Number), dx: expect.any(Number) } });
    expect(Object.values(entities)).toContainEqual({
      Spark: { x: expect.any(Number), ticksLeft: expect.any(Number) },
    });
    expect(astray).toMatchObject({
      code: 1,
      output: expect.stringMatching(/first differs from the recording at tick \d+/),
    });
    expect(short).toMatchObject({
      code: 1,
      output: expect.stringMatching(/^short.replay: The replay is cut short.*\n$/),
    });
    expect(nowhere).toMatchObject({ code: 1, output: expect.stringMatching(/^There is no journal.*\n$/) });
    expect(existsSync(join(cwd, ".tickwork"))).toBe(false);
  });

  it.skipIf(!redisPath)("export from a cluster's Redis", async () => {
    const [{ cwd }, redis] = [makeProject({}), await startRedis()];
    const { server } = await startServer({ redis: redis.url });
    await server.room("recorder", "a key").create();
    await runCli(["export", "a key", "--game", "recorder", "--redis", redis.url, "-o", "out"], { cwd });
    expect(readFileSync(join(cwd, "out"))).toEqual(
      Buffer.from(await server.room("recorder", "a key").recording()),
    );
  });
});

it.skipIf(!chromiumPath)("plays a room and a world in Chromium, where the policy allows blobs", async () => {
  const { cwd } = makeProject({
    "room.ts": room(),
    "index.html": `<!doctype html><meta http-equiv="Content-Security-Policy" content="script-src 'self' blob:"><script type="module" src="./main.ts"></script>`,
    "main.ts": 'import { openReplay } from "tickwork/client"; Object.assign(window, { openReplay });',
  });
  const [server, browser] = await Promise.all([startCli(["serve"], { cwd }), launchChromium()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), server.stop()])));
  const page = await browser.newPage();
  await page.goto(server.url);
  const playOut = (kind: string) =>
    page.evaluate(
      async (bytes) => {
        const replay = await openReplay(new Blob([Uint8Array.from(bytes)]), { trust: true });
        const viewed = await openReplay(Uint8Array.from(bytes), {
          trust: true,
          viewer: replay.info.players[0].id,
        });
        viewed.step(1e6);
        replay.speed = 30;
        replay.play();
        await new Promise((resolve) => replay.on("state", () => replay.isPlaying || resolve(0)));
        return [replay.tick, replay.confirmed.hash, replay.stats.desyncs, viewed.status];
      },
      [...readFileSync(fixture(`${kind}.replay`))],
    );
  for (const kind of ["room", "world"])
    expect(await playOut(kind)).toEqual([expected[kind].tick, expected[kind].hash, 0, "connected"]);
  await page.evaluate(() =>
    document.head.append(
      Object.assign(document.createElement("meta"), {
        httpEquiv: "Content-Security-Policy",
        content: "script-src 'self'",
      }),
    ),
  );
  await expect(playOut("room")).rejects.toThrow(/must allow `blob:`/);
});
