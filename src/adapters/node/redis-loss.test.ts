import { randomBytes } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import { gameFrom, range } from "../../host/fixtures/matches.ts";
import type { Claimed } from "../../runtime/store.ts";
import { openRedisStore } from "../stores/redis/redis-store.ts";
import { eventually, join, startServer } from "./fixtures/loopback.ts";
import { freePort, redisPath, startRedis } from "./fixtures/redis.ts";

const sum = (version: number) =>
  gameFrom(`export default { init: () => ({ sum: 0 }), tick(state, inputs) {
    for (const { kind, data } of inputs) if (kind === "event") state.sum += data;
    return { ...state, version: ${version} };
  } };`);

async function open(url: string) {
  const store = await openRedisStore(url);
  onTestFinished(() => store.close());
  return store;
}

describe.runIf(redisPath)("a cluster's Redis", () => {
  it("takes writes from one of two nodes only, though it lost the first one's claim", async () => {
    const redis = await startRedis();
    const store = await open(redis.url);
    const name = { game: "g", key: "k" };
    const write = async (node: string, { id, epoch, nextSeq }: Claimed, value: number) => {
      const records = [{ bytes: Uint8Array.of(value), isCheckpoint: false }];
      return (await store.commit(node, [{ id, epoch, firstSeq: nextSeq, records }])).fenced;
    };
    await write("first", (await store.claim(name, "first", "room")) as Claimed, 0);
    const lose = await redis.markForLoss();
    const a = (await store.claim(name, "a")) as Claimed;
    await lose();
    const b = (await store.claim(name, "b")) as Claimed;
    // Even if the clocks conspire to give both one epoch.
    const fenced = [await write("a", a, 1), await write("a", b, 1), await write("b", b, 2)];
    expect([fenced, await store.readLog(name)]).toEqual([
      [["room"], ["room"], []],
      [0, 2].map((value) => Uint8Array.of(value)),
    ]);
  });

  it.each(["everything", "its last moments"])(
    "loses nothing of a live room when it forgets %s",
    async (what) => {
      const [redis, port] = [await startRedis(), await freePort()];
      const first = await startServer({ games: { game: await sum(1) }, redis: redis.url }, port);
      const ann: any = await join(first.url);
      const lose = what === "everything" ? () => redis.call("FLUSHALL") : await redis.markForLoss();
      for (const _ of range(2)) {
        await first.server.room("game", "main").send(1000);
        ann.sendEvent(1500);
      }
      await eventually(() => expect(ann.state.sum).toBe(5000));
      await first.server.room("game", "main").recording();
      await lose();
      await eventually(() => expect(first.log.join()).toMatch(/The store has lost data|is on another node/));
      await eventually(() => first.server.room("game", "main").send(1));
      await eventually(() => expect(ann.state.sum % 10).toBe(1));
      const bob: any = await join(first.url, { room: "made afterwards" });
      bob.sendEvent(7);
      await eventually(() => expect(bob.state.sum).toBe(7));
      expect(ann.state.sum).toBe(5001);
      await first.server.close();
      await startServer({ games: { game: await sum(2) }, redis: redis.url }, port);
      await eventually(() =>
        expect([ann.state, bob.state]).toEqual([
          { sum: 5001, version: 2 },
          { sum: 7, version: 2 },
        ]),
      );
    },
  );

  it("keeps a room on newer code until the older is started under a new deployId", async () => {
    const [redis, port] = [await startRedis(), await freePort()];
    const start = async (version: number, publicUrl: string, deployId?: string) =>
      startServer(
        {
          games: { game: await sum(version) },
          redis: redis.url,
          publicUrl: `${publicUrl}:${port}`,
          deployId,
        },
        port,
      );
    await (await start(1, "http://127.0.0.1")).server.close();
    const newer = await start(2, "http://localhost");
    const ann: any = await join(newer.url);
    await newer.server.close();
    for (const [deployId, state] of [
      [undefined, { sum: 1, version: 2 }],
      ["undo", { sum: 2, version: 1 }],
    ] as const) {
      const { server } = await start(1, "http://127.0.0.1", deployId);
      ann.sendEvent(1);
      await eventually(() => expect(ann.state).toEqual(state));
      await server.close();
    }
  });

  it.each(["runs", "starts"])("is freed of old replays when it is full, by a node that %s", async (when) => {
    const redis = await startRedis();
    const start = async () => startServer({ games: { game: await sum(1) }, redis: redis.url });
    const running = when === "runs" ? await start() : undefined;
    const store = await open(redis.url);
    const { id, epoch } = (await store.claim({ game: "game", key: "old" }, "gone", "old")) as Claimed;
    const records = [{ bytes: randomBytes(8 << 20), isCheckpoint: false }];
    await store.commit("gone", [{ id, epoch, firstSeq: 0, records, parting: "end" }]);
    await redis.call("CONFIG", "SET", "maxmemory", "6mb");
    if (running) await eventually(() => expect(running.log.join()).toContain("OOM"));
    await redis.call(
      "EVAL",
      "redis.call('DEL', '-') redis.call('ZINCRBY', KEYS[1], -3600000, 'old')",
      "1",
      "tickwork:retained:ended",
    );
    const { url } = running ?? (await start());
    await eventually(async () => expect(await store.readLog("old")).toBeUndefined());
    expect((await join(url)).status).toBe("connected");
  });
});
