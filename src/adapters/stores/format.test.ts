import { readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, it, onTestFinished } from "vitest";
import type { Claimed } from "../../runtime/store.ts";
import { redisPath, startRedis, temporaryFolder } from "../node/fixtures/redis.ts";
import { openRedisStore } from "./redis/redis-store.ts";
import { openSqliteStore } from "./sqlite/sqlite-store.ts";

const fixture = (name: string) => readFileSync(new URL(`./fixtures/${name}`, import.meta.url), "utf8");
const live = { game: "g", key: "é/😀" };
const logOf = (...values: number[]) => values.map((value) => Uint8Array.of(value, 0, 255));

/** Dumps of what format 1's stores wrote for the same calls. They must never be written again. */
const FORMAT_1 = {
  async SQLite() {
    const folder = temporaryFolder();
    const database = new Database(join(folder, "journal.db"));
    database.exec(fixture("format-1.sql"));
    database.close();
    return openSqliteStore(folder);
  },
  async Redis() {
    const redis = await startRedis();
    // Each line is a command, with a character for each byte.
    for (const line of fixture("format-1.redis").trim().split("\n")) {
      const [command, ...parameters] = JSON.parse(line) as string[];
      await redis.call(command, ...parameters.map((text) => Buffer.from(text, "latin1")));
    }
    return openRedisStore(redis.url);
  },
};

it.for(["SQLite", "Redis"] as const)("opens all that format 1 kept in %s", async (kind, { skip }) => {
  skip(kind === "Redis" && !redisPath);
  const store = await FORMAT_1[kind]();
  onTestFinished(() => store.close());
  await store.heartbeat({ id: "new", load: 0, startedAtMs: 0, codes: {}, isDraining: false }, 60_000, false);
  const sweep = (endedBytes: number) =>
    store.sweep("new", ["g"], Infinity, { endedBytes, unusedBytes: 0, unusedMs: 0, graceMs: -Infinity });
  expect(await sweep(10_000)).toEqual({
    due: [live],
    reports: [{ id: "ended-0", game: "g", json: '{"won":"a/é"}' }],
  });
  expect([await store.games(), await store.keys("g"), await store.countReports("ended")]).toEqual([
    [{ game: "g", rooms: 1, reports: 1 }],
    [live.key],
    1,
  ]);
  expect([
    await store.readLog({ game: "g", key: "over" }),
    await store.hasEnded("ended", { game: "g", key: "over" }),
  ]).toEqual([logOf(102, 4), true]);
  expect([await store.loadBundle("code 101"), await store.readEntries("plans/g")]).toEqual([
    '"é code 101"',
    [{ id: "code", json: "[1]" }],
  ]);
  const claimed = (await store.claim(live, "new")) as Claimed;
  expect(claimed).toEqual({
    id: "live",
    epoch: expect.any(Number),
    nextSeq: 7,
    records: logOf(101, 3, 5),
    metadata: "{}",
    wakeAtMs: 5,
  });
  const records = logOf(6).map((bytes) => ({ bytes, isCheckpoint: false }));
  expect(await store.commit("new", [{ id: "live", epoch: claimed.epoch, firstSeq: 7, records }])).toEqual({
    fenced: [],
    mail: [{ ...live, serial: 1, json: '"x y"' }],
  });
  // Its ended rooms count towards the budget.
  await sweep(1);
  expect([await store.readLog("ended"), await store.readLog(live)]).toEqual([
    undefined,
    logOf(101, 2, 101, 3, 5, 6),
  ]);
});
