import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually } from "../src/adapters/node/fixtures/loopback.ts";
import { redisPath, startRedis } from "../src/adapters/node/fixtures/redis.ts";
import { openRedisStore } from "../src/adapters/stores/redis/redis-store.ts";
import { range } from "../src/host/fixtures/matches.ts";
import { LEASE_MS } from "../src/runtime/cluster/node.ts";
import { type Bot, isFull, startBot, tallySite } from "./fixtures/tally-site.ts";

/** Three nodes on a real Redis, and six rooms of one bot each, all of whom come in by the first node. */
async function startCluster() {
  const site = tallySite();
  const [redis, built] = await Promise.all([startRedis(), site.build(1)]);
  const startNode = (build = built) => site.serve(build, ["--redis", redis.url]);
  const nodes = await Promise.all(range(3).map(() => startNode()));
  const store = await openRedisStore(redis.url);
  onTestFinished(() => store.close());
  const ownerOf = async ({ client }: Bot) =>
    (await store.locate({ game: "room", key: client.room }))?.owner?.url;
  const bots: Bot[] = [];
  for (const n of range(6)) bots.push(await startBot(nodes[0].url, { room: `room ${n}` }));
  const playing = () => Promise.all(bots.map((bot) => bot.playing()));
  await playing();
  return { ...site, redis, nodes, startNode, ownerOf, bots, playing };
}

function checkPause(what: string, bots: Bot[], limitMs: number) {
  if (!isFull) return;
  const pausesMs = bots.map((bot) => bot.longestPauseMs());
  console.log(`${what}: each room's longest pause, in ms: ${pausesMs.join(" ")}`);
  expect(Math.max(...pausesMs)).toBeLessThan(limitMs);
}

describe.runIf(redisPath)("a cluster", { timeout: 120_000 }, () => {
  it("spreads rooms, keeps one room a key, and plays a killed node's rooms elsewhere", async () => {
    const { nodes, bots, ownerOf, playing, expectNothingLost } = await startCluster();
    expect(new Set(await Promise.all(bots.map(ownerOf))).size).toBe(3);

    const crowd = await Promise.all(range(20).map((n) => startBot(nodes[n % 2].url, { room: "crowded" })));
    for (const bot of crowd) bot.stop();
    await eventually(() =>
      expect(crowd.map(({ client }) => client.state.story.length)).toEqual(Array(20).fill(20)),
    );

    await nodes[0].stop("SIGKILL");
    await playing();
    expect(new Set(await Promise.all(bots.map(ownerOf)))).toEqual(new Set([nodes[1].url, nodes[2].url]));
    await Promise.all(crowd.map(({ client }) => eventually(() => expect(client.status).toBe("connected"))));
    await expectNothingLost([...bots, ...crowd.filter((bot) => bot.sent() > 0)]);
    checkPause("A node killed", bots, 5000);
  });

  it("rolls onto new code, only ever forwards, and loses no event", async () => {
    const { nodes, bots, build, startNode, playing, expectNothingLost } = await startCluster();
    const versions = bots.map(({ client }) => {
      const seen = [1];
      client.on("state", ({ version }) => version === seen.at(-1) || seen.push(version));
      return seen;
    });
    const next = await build(2);
    for (const node of nodes) {
      expect(await node.stop()).toBe(0);
      await playing();
      await startNode(next);
    }
    await expectNothingLost(bots);
    expect(versions).toEqual(bots.map(() => [1, 2]));
    checkPause("A rolling restart", bots, 500);
  });

  it("lets a node that was paused past its lease write nothing, and records one result", async () => {
    const { nodes, bots, ownerOf, playing, distinctOutputs, expectNothingLost } = await startCluster();
    const [stale] = nodes;
    const owners = await Promise.all(bots.map(ownerOf));
    const bot = bots[owners.indexOf(stale.url)];
    stale.signal("SIGSTOP");
    // It reaches the stale node's socket, and is sent again to the next owner.
    bot.client.sendEvent({ say: "to both" });
    await playing();
    stale.signal("SIGCONT");
    await eventually(() => expect(stale.output()).toContain("is on another node now"));
    await expectNothingLost(bots);
    bot.client.sendEvent({ end: "won" });
    await eventually(() => expect(bot.client.error?.code).toBe("ended"));
    await eventually(() => expect(distinctOutputs().flatMap(({ result }) => result ?? [])).toEqual(["won"]));
  });

  it("pauses while Redis is away, ends no room, and moves none", async () => {
    const { redis, nodes, bots, ownerOf, playing, expectNothingLost } = await startCluster();
    const owners = await Promise.all(bots.map(ownerOf));
    const statuses: string[] = [];
    for (const { client } of bots) client.on("status", (status) => statuses.push(status));
    await redis.kill();
    await sleep(LEASE_MS);
    const ticksOf = () => bots.map(({ client }) => client.tick);
    const expectStill = async (forMs: number) => {
      const ticks = ticksOf();
      await sleep(forMs);
      expect(ticksOf()).toEqual(ticks);
    };
    // The last ticks' packets may still be on their way.
    await eventually(() => expectStill(500));
    await expectStill(isFull ? 6500 : 500);
    await redis.start();
    await playing();
    await expectNothingLost(bots);
    // The test's own link to Redis comes back in its own time.
    const ownersAfter = await eventually(() => Promise.all(bots.map(ownerOf)));
    expect([statuses, ownersAfter]).toEqual([[], owners]);
    for (const node of nodes) expect(node.output()).toMatch(/Redis at .* failed[\s\S]*works again/);
  });
});
