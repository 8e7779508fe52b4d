import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { eventually } from "../src/adapters/node/fixtures/loopback.ts";
import { freePort, temporaryFolder } from "../src/adapters/node/fixtures/redis.ts";
import { openBundle } from "../src/adapters/node/loader/open-bundle.ts";
import { openSqliteStore } from "../src/adapters/stores/sqlite/sqlite-store.ts";
import { type CheckpointRecord, type FramesRecord, RecordCodec } from "../src/core/journal/record.ts";
import { KeyedRandom } from "../src/core/math/keyed-random.ts";
import { resume } from "../src/host/resumption.ts";
import { runWhole } from "../src/host/sliced.ts";
import { readStoredBundle } from "../src/runtime/rooms/stored-bundle.ts";
import { isFull, startBot, tallySite } from "./fixtures/tally-site.ts";
import { findProgram } from "./programs.ts";

async function startSite() {
  const site = tallySite();
  const [built, data, port] = [await site.build(1), temporaryFolder(), await freePort()];
  const serve = () => site.serve(built, ["--port", `${port}`, "--data", data]);
  const server = await serve();
  const bots = [await startBot(server.url), await startBot(server.url)];
  return { ...site, serve, server, bots, data };
}

/** Where the journal would resume the room. */
async function resumePoint(data: string) {
  const store = await openSqliteStore(data);
  const codec = new RecordCodec();
  const records = (await store.readLog({ game: "room", key: "main" }))!.map((bytes) => codec.decode(bytes));
  const [start, ...frames] = records.slice(records.findLastIndex(({ kind }) => kind === "checkpoint")) as [
    CheckpointRecord,
    ...FramesRecord[],
  ];
  const { game } = await openBundle((await readStoredBundle(store, start.code))!.bundle);
  await store.close();
  const { nextTick, simulation } = runWhole(resume(game, start, frames, (run) => run()));
  return { tick: nextTick - 1, hash: simulation.hash() };
}

it("survives kill -9 at random moments, and SIGTERM with nothing lost", { timeout: 600_000 }, async () => {
  const { serve, bots, data, expectNothingLost, ...site } = await startSite();
  let { server } = site;
  const random = new KeyedRandom(new Uint8Array(16));
  const lostTicks: number[] = [];
  let compared = 0;
  const signals = [...Array(isFull ? 50 : 4).fill("SIGKILL"), "SIGTERM"];
  for (const signal of signals) {
    await Promise.all(bots.map((bot) => bot.playing()));
    await sleep(100 + 300 * random.next());
    expect(await server.stop(signal)).toBe(signal === "SIGTERM" ? 0 : null);
    expect(server.output()).not.toMatch(/otherwise|could not/);
    await eventually(() =>
      expect(bots.map(({ client }) => client.status)).toEqual(["reconnecting", "reconnecting"]),
    );
    const { tick, hash } = await resumePoint(data);
    // The last tick may have been durable before its packet was read.
    const witness = bots.find(({ hashes }) => hashes.has(tick));
    if (witness) expect(hash).toBe(witness.hashes.get(tick));
    if (witness) compared++;
    lostTicks.push(Math.max(0, ...bots.map(({ client }) => client.tick - tick)));
    for (const { hashes } of bots) hashes.clear();
    server = await serve();
  }
  await expectNothingLost(bots);
  expect(compared).toBeGreaterThan(signals.length / 2);
  expect(lostTicks.at(-1)).toBe(0);
  if (!isFull) return;
  console.log(`${compared} hashes compared. Ticks lost at each kill: ${lostTicks.join(" ")}`);
  expect((Math.max(...lostTicks) * 1000) / 60).toBeLessThanOrEqual(100);
});

const prlimit = findProgram(["prlimit"], "util-linux");

it.runIf(prlimit)(
  "pauses with a clear error while its disk takes nothing, and then goes on with nothing lost",
  async () => {
    const { server, bots, expectNothingLost } = await startSite();
    const [{ client }] = bots;
    await bots[0].playing();
    const limitFiles = (bytes: string) =>
      execFileSync(prlimit!, ["--pid", `${server.pid}`, `--fsize=${bytes}:`]);
    limitFiles("1");
    await eventually(() => expect(server.output()).toMatch(/journal\.db failed: .*(disk|full).*Rooms pause/));
    await eventually(async () => {
      const { tick } = client;
      await sleep(300);
      expect(client.tick).toBe(tick);
    });
    expect(client.status).toBe("connected");
    limitFiles("unlimited");
    await expectNothingLost(bots);
  },
);
