import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "tickwork/client";
import { createServer } from "tickwork/server";
import { loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { redisPath, startRedis } from "../src/adapters/node/fixtures/redis.ts";
import { openRedisStore } from "../src/adapters/stores/redis/redis-store.ts";
import { range } from "../src/host/fixtures/matches.ts";
import { writeProject } from "../src/tools/bundle/fixtures/project.ts";
import { read } from "./doc-pages.ts";
import type portals from "./fixtures/portals.ts";
import { isFull } from "./fixtures/tally-site.ts";
import { runCli, startCli } from "./serve.ts";

const [PLAYERS, PASSES, KILLS] = isFull ? [100, 1000, 6] : [6, 24, 1];
const CONFIG = 'export default { profile: "purse", graceMs: 60_000 };';

it.runIf(redisPath)(
  `${PLAYERS} players pass ${PASSES} times through portals between two nodes, under kills, and nothing is lost or doubled`,
  { timeout: 240_000 },
  async () => {
    const entry = writeProject({ "room.ts": read("e2e/fixtures/portals.ts"), "tickwork.config.ts": CONFIG });
    const [redis, built] = await Promise.all([startRedis(), runCli(["build"], { cwd: dirname(entry) })]);
    expect(built).toMatchObject({ code: 0 });
    const serve = async (port = "0") => {
      const node = await startCli([
        "serve",
        join(dirname(entry), "dist"),
        "--redis",
        redis.url,
        "--port",
        port,
      ]);
      onTestFinished(async () => void (await node.stop("SIGKILL")));
      return node;
    };
    const nodes = await Promise.all([serve(), serve()]);
    const store = await openRedisStore(redis.url);
    onTestFinished(() => store.close());
    const ownerOf = async (key: string) => (await store.locate({ game: "room", key }))?.owner?.url;
    const keys = ["room 0"];
    /** A room on the other node, or a new one if a kill has left them all on this. */
    const keyAcross = async (from: string) => {
      const [own, ...owners] = await Promise.all([from, ...keys].map(ownerOf));
      const across = keys.filter((_, at) => owners[at] !== own);
      if (across.length === 0) keys.push(`room ${keys.length}`);
      return across[passes.length % across.length] ?? keys.at(-1);
    };

    const clients = await Promise.all(
      range(PLAYERS).map(() =>
        connect<typeof portals>(nodes[0].url, { room: keys[0], transport: "websocket" }),
      ),
    );
    onTestFinished(async () => void (await Promise.all(clients.map((client) => client.leave()))));
    const passes: { number: number; isAcross: boolean; tookMs: number }[] = [];
    const count = () => passes.filter(({ isAcross }) => isAcross).length;
    let [asked, kills, refusals] = [0, 0, 0];
    const travel = async (client: (typeof clients)[number]) => {
      let settle = (_: boolean) => {};
      client.on("room", () => settle(true));
      client.on("event", () => settle(false));
      while (count() < PASSES || kills < KILLS) {
        const [from, key, number] = [client.room, await keyAcross(client.room), asked++];
        const startedAtMs = performance.now();
        client.sendEvent({ key, data: number });
        const hasMoved = await new Promise((resolve) => (settle = resolve));
        const tookMs = performance.now() - startedAtMs;
        const [here, there] = await Promise.all([from, client.room].map(ownerOf));
        if (hasMoved) passes.push({ number, tookMs, isAcross: here !== there });
        else refusals++;
        expect(client.room).toBe(hasMoved ? key : from);
      }
    };
    const kill = async () => {
      for (; kills < KILLS; kills++) {
        const least = count() + PASSES / (KILLS + 1);
        while (count() < least) await sleep(7);
        const { url, stop } = nodes[kills % 2];
        await stop("SIGKILL");
        nodes[kills % 2] = await serve(new URL(url).port);
      }
    };
    await Promise.all([kill(), ...clients.map(travel)]);
    await Promise.all(clients.map((client) => client.leave()));

    const games = { room: await loadGame(entry) };
    await Promise.all(nodes.map(({ stop }) => stop()));
    const server = await createServer({
      games,
      redis: redis.url,
      workers: 0,
      logger: { ...console, info() {} },
    });
    onTestFinished(() => server.close());
    const stored = await store.keys("room");
    const rooms = await Promise.all(stored.map((key) => server.room<typeof portals>("room", key).state()));
    const purses = await Promise.all(clients.map(({ id }) => server.profile<number>("purse", id).get()));
    const sum = (numbers: (number | undefined)[]) => numbers.reduce((total = 0, each = 0) => total + each);
    const sorted = (numbers: number[]) => numbers.toSorted((a, b) => a - b);
    expect(sorted(rooms.flatMap(({ arrivals }) => arrivals))).toEqual(
      sorted(passes.map(({ number }) => number)),
    );
    expect(sum(rooms.map(({ departures }) => departures))).toBe(passes.length);
    expect(sum([...purses, ...rooms.map(({ floor }) => floor)])).toBe(100 * PLAYERS);
    const medianMs = Math.round(sorted(passes.map(({ tookMs }) => tookMs))[passes.length >> 1]);
    if (isFull)
      console.log(
        `${passes.length} passes, ${count()} between nodes, ${refusals} refused, ${kills} kills; median ${medianMs} ms`,
      );
  },
);
