import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { eventually, join } from "../src/adapters/node/fixtures/loopback.ts";
import { freePort, temporaryFolder } from "../src/adapters/node/fixtures/redis.ts";
import { tallySource } from "../src/adapters/node/fixtures/tally-source.ts";
import { KeyedRandom } from "../src/core/math/keyed-random.ts";
import { isFull, startBot, tallySite } from "./fixtures/tally-site.ts";

/** The tally, which also fills an array of any size, and can be made to work hard in each tick. */
const SOURCE = tallySource(
  1,
  `tick(state, inputs, ctx) {
    for (const { data } of inputs) {
      if (data?.size > 0) state.filled = new Array(data.size).fill(0).length;
      if (data?.work > 0) state.work = data.work;
    }
    for (let step = 0; step < state.work; step++) state.noise = (state.noise * 31 + step) % 1000;
    return tally(1).tick(state, inputs, ctx);
  }`,
);

/** The processes that are alive, as `[pid, parent]`. */
const processes = () =>
  execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .filter((line) => !line.includes("Z"))
    .map((line) => line.trim().split(/\s+/, 2).map(Number));
const workersOf = (main: number) => processes().flatMap(([pid, parent]) => (parent === main ? pid : []));

async function startSite(flags: string[] = []) {
  const site = tallySite();
  const [built, data, port] = [await site.build(1, SOURCE), temporaryFolder(), await freePort()];
  const serve = () => site.serve(built, ["--port", `${port}`, "--data", data, ...flags]);
  return { ...site, serve, server: await serve() };
}

it("loses no event and no report when workers or the main process are killed", {
  timeout: 600_000,
}, async () => {
  const { serve, expectNothingLost, ...site } = await startSite(["--workers", "2"]);
  let { server } = site;
  const bots = [];
  for (const room of ["a", "b", "a", "b"]) bots.push(await startBot(server.url, { room }));
  const random = new KeyedRandom(new Uint8Array(16));
  const playAWhile = () =>
    Promise.all(bots.map((bot) => bot.playing())).then(() => sleep(300 * random.next()));
  const kills = isFull ? 50 : 2;
  for (let kill = 1; kill <= kills; kill++) {
    await playAWhile();
    const workers = workersOf(server.pid);
    process.kill(workers[Math.floor(random.next() * workers.length)], "SIGKILL");
    await eventually(() => expect(server.output().match(/A worker ended/g)).toHaveLength(kill));
  }
  await playAWhile();
  if (isFull) console.log(`Longest pauses in ${kills} kills: ${bots.map((bot) => bot.longestPauseMs())} ms`);
  for (let left = isFull ? 20 : 1; left > 0; left--) {
    await playAWhile();
    const workers = workersOf(server.pid);
    expect(workers.length).toBeGreaterThanOrEqual(2);
    process.kill(server.pid, "SIGKILL");
    await eventually(() => expect(processes().filter(([pid]) => workers.includes(pid))).toEqual([]));
    server = await serve();
  }
  await expectNothingLost(bots);
});

it("blames an entry that ends its worker, and moves a heavy room away, with no harm to the others", async () => {
  const { server, expectNothingLost } = await startSite();
  const light = await startBot(server.url, { room: "light" });
  const neighbour = await startBot(server.url, { room: "victim" });
  const sender = await join(server.url, { room: "victim" });
  const rejected: unknown[] = [];
  sender.on("rejected", (event) => rejected.push(event));
  await light.playing();
  sender.sendEvent({ size: 1e8 });
  sender.sendEvent({ size: 3 });
  await eventually(() => expect([rejected, sender.state.filled]).toEqual([[{ size: 1e8 }], 3]));
  expect(server.output()).toMatch(/A worker ended while it ran room \\"victim\\"/);
  expect(server.output()).toMatch(new RegExp(`victim.*from ${sender.id}.*ended the worker`));
  const pauseMs = light.longestPauseMs();

  const longestGapMs = async () => {
    const times: number[] = [];
    const stop = light.client.on("state", () => times.push(performance.now()));
    await sleep(5000);
    stop();
    return Math.round(Math.max(...times.slice(1).map((atMs, index) => atMs - times[index])));
  };
  const aloneMs = isFull && (await longestGapMs());
  const heavy = await join(server.url, { room: "heavy" });
  const statuses: string[] = [];
  heavy.on("status", (status) => statuses.push(status));
  light.client.on("status", (status) => statuses.push(`light ${status}`));
  heavy.sendEvent({ work: 2e6 });
  await eventually(() => expect(statuses).toEqual(["reconnecting", "connected"]));
  if (isFull) {
    const fromTick = heavy.tick;
    const gapMs = await longestGapMs();
    const tookMs = Math.round(5000 / (heavy.tick - fromTick));
    console.log(
      `Paused ${pauseMs} ms. Longest gap: ${aloneMs} ms, and ${gapMs} ms beside ticks of ${tookMs} ms.`,
    );
    expect(pauseMs).toBeLessThan(1000);
    expect(gapMs).toBeLessThanOrEqual(2 * (1000 / light.client.tickRate));
  }
  await expectNothingLost([light, neighbour]);
});
