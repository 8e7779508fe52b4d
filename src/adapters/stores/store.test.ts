import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished } from "vitest";
import type { Claimed } from "../../runtime/store.ts";
import { eventually } from "../node/fixtures/loopback.ts";
import { redisPath, startRedis, temporaryFolder } from "../node/fixtures/redis.ts";
import { kinds, LONG_MS, name, node, records, startStore, valuesOf } from "./fixtures/stores.ts";
import { openRedisStore } from "./redis/redis-store.ts";
import { openSqliteStore } from "./sqlite/sqlite-store.ts";

describe.each(kinds)("the %s store", (kind) => {
  const start = () => startStore(kind);

  it("frees a key that its owner asks for again without having written to it", async () => {
    const { a, b } = await start();
    const fresh = { game: "g", key: "fresh" };
    await a.claim(fresh, "a", "x");
    expect([await a.claim(fresh, "a"), await b.locate(fresh)]).toEqual([undefined, undefined]);
  });

  it("gives a key that many ask for at once to one node", async () => {
    const { a, b } = await start();
    const fresh = { game: "g", key: "fresh" };
    const claims = await Promise.all([a.claim(fresh, "a", "x"), b.claim(fresh, "b", "y")]);
    expect(claims.map((claim) => "epoch" in claim!).sort()).toEqual([false, true]);
    expect(claims[0]!.id).toBe(claims[1]!.id);
    expect(await b.locate(name)).toEqual({ id: "one", owner: node("a") });
    expect(await b.claim({ game: "other", key: name.key }, "b")).toBeUndefined();
  });

  it("hands the next owner the last checkpoint and what follows, and fences the old one", async () => {
    const { a, b, write } = await start();
    await write({ records: records(1, 101, 2, 3), metadata: "notes" });
    await a.retire("a");
    const claimed = (await b.claim(name, "b")) as Claimed;
    expect([valuesOf(claimed.records), claimed.nextSeq, claimed.metadata]).toEqual([[101, 2, 3], 5, "notes"]);
    expect(claimed.records[0]).toEqual(Uint8Array.of(101, 0, 255));
    const report = { id: "r", game: "g", json: "1" };
    expect(
      (await write({ firstSeq: 5, records: records(9), reports: [report], parting: "end" })).fenced,
    ).toEqual(["one"]);
    expect(valuesOf(await b.readLog(name))).toEqual([100, 1, 101, 2, 3]);
    expect([(await b.sweep("b", ["g"], 0)).reports, await b.hasEnded("one", name)]).toEqual([[], false]);
  });

  it("lets a lease run out, and a successor at the same address end one at once", async () => {
    const { a, b, epoch } = await start();
    await a.heartbeat(node("a"), 200, false);
    await eventually(async () => expect(await b.heartbeat(node("b"), LONG_MS, false)).toEqual([node("b")]));
    const second = (await b.claim(name, "b")) as Claimed;
    expect(second.epoch).toBeGreaterThan(epoch);
    const live = await a.heartbeat({ ...node("b"), id: "heir" }, LONG_MS, true);
    expect(live.map(({ id }) => id)).toEqual(["heir"]);
    expect(((await a.claim(name, "heir")) as Claimed).epoch).toBeGreaterThan(second.epoch);
  });

  it("fences a write by another node with the right epoch, and a checkpoint whose code it lacks", async () => {
    const { a, b, write, epoch } = await start();
    expect((await b.commit("b", [{ id: "one", epoch, firstSeq: 1, records: records(1) }])).fenced).toEqual([
      "one",
    ]);
    expect((await write({ records: records(1, 103) })).fenced).toEqual(["one"]);
    expect(valuesOf(await a.readLog(name))).toEqual([100]);
  });

  it("lets a node reclaim a room that it lacks, unless the key has been claimed, or the room deleted, since", async () => {
    const { a, b, write, epoch } = await start();
    const held = { id: "lost", epoch: epoch - 1, isWritten: true, claimedSeq: 0 };
    const [free, planned] = ["free", "planned"].map((key) => ({ game: "g", key }));
    expect(await a.reclaim(name, "b", held)).toBeUndefined();
    const claimed = await a.reclaim(free, "a", held);
    expect([claimed?.nextSeq, await b.locate(free)]).toEqual([0, { id: "lost", owner: node("a") }]);
    // Its answer may have been lost.
    expect((await a.reclaim(free, "a", held))!.epoch).toBeGreaterThan(claimed!.epoch);
    await b.claim(planned, "b", "unwritten");
    expect(await a.reclaim(planned, "a", { ...held, id: "other", isWritten: false })).toBeUndefined();
    expect(await a.reclaim(planned, "a", { ...held, id: "other" })).toMatchObject({ id: "other" });
    await write({ parting: "end" });
    for (const keepMs of [LONG_MS, 0]) {
      await a.sweep("a", ["g"], keepMs);
      for (const id of ["one", "earlier"])
        expect(await b.reclaim(name, "b", { ...held, id })).toBeUndefined();
    }
  });

  it.each([false, true])(
    "keeps what an earlier owner wrote after a claim was forgotten: %s",
    async (hasWritten) => {
      const { a, b, write, epoch } = await start();
      if (hasWritten) await write({ records: records(1) });
      const reclaimed = await b.reclaim(name, "b", {
        id: "one",
        epoch: epoch + 1,
        isWritten: true,
        claimedSeq: 1,
      });
      expect([reclaimed?.nextSeq, (await a.locate(name))?.owner?.id]).toEqual(
        hasWritten ? [undefined, "a"] : [1, "b"],
      );
    },
  );

  it.skipIf(kind === "sqlite")(
    "uses no epoch or serial again that it has forgotten, and ends a room whose end it has",
    async () => {
      const { a, b, write, forget } = await start();
      const lose = await forget();
      const serialOfNext = async () =>
        (await b.post(name, "1", 9).then(() => a.commit("a", []))).mail[0].serial;
      const serial = await serialOfNext();
      await write({ parting: "end" });
      await sleep(2);
      const next = (await b.claim(name, "b", "two")) as Claimed;
      await sleep(2);
      await lose();
      expect(await serialOfNext()).toBeGreaterThan(serial);
      expect(
        (await b.reclaim(name, "b", { id: "two", epoch: next.epoch, isWritten: true, claimedSeq: 0 }))!.epoch,
      ).toBeGreaterThan(next.epoch);
      expect([await a.hasEnded("one", name), (await a.locate(name))?.id]).toEqual([true, "two"]);
    },
  );

  it("takes a write that is tried again only once", async () => {
    const { a, write } = await start();
    const reports = [{ id: "r", game: "g", json: "1" }];
    await write({ records: records(1, 2), reports });
    await write({ records: records(1, 2), reports });
    await write({ firstSeq: 3, records: records(3) });
    expect([valuesOf(await a.readLog("one")), (await a.sweep("a", ["g"], LONG_MS)).reports]).toEqual([
      [100, 1, 2, 3],
      reports,
    ]);
  });

  it("offers mail to the owner, in order, until it is taken", async () => {
    const { a, b, write } = await start();
    expect([await b.post(name, '"x y"', 2), await b.post(name, "2", 2), await b.post(name, "3", 2)]).toEqual([
      "posted",
      "posted",
      "full",
    ]);
    expect((await b.commit("b", [])).mail).toEqual([]);
    const { mail } = await a.commit("a", []);
    expect(mail).toMatchObject([
      { ...name, json: '"x y"' },
      { ...name, json: "2" },
    ]);
    expect((await write({ mailTaken: mail[0].serial })).mail).toEqual([mail[1]]);
    await write({ mailTaken: mail[1].serial });
    await b.post(name, "4", 2);
    expect((await a.commit("a", [])).mail[0].serial).toBeGreaterThan(mail[1].serial);
    expect((await b.sweep("b", ["g"], 0)).due).toEqual([]);
    await write({ parting: "release" });
    expect([(await b.sweep("b", ["g"], 0)).due, (await b.sweep("b", ["other"], 0)).due]).toEqual([
      [name],
      [],
    ]);
  });

  it("calls for a room with no owner once its time to wake has come", async () => {
    const { b, write } = await start();
    await write({ wakeAtMs: Date.now() + LONG_MS, parting: "release" });
    expect((await b.sweep("b", ["g"], 0)).due).toEqual([]);
    await write({ wakeAtMs: 1_700_000_000_123 });
    expect((await b.sweep("b", ["g"], 0)).due).toEqual([name]);
    expect(await b.claim(name, "b")).toMatchObject({ wakeAtMs: 1_700_000_000_123 });
  });

  it("passes a dead node's reports on, and unlists its rooms", async () => {
    const { a, b, write } = await start();
    const reports = [{ id: "r", game: "g", json: '{"won":[]}' }];
    await write({ reports, listing: "{}" });
    expect([(await b.sweep("b", ["g"], 0)).reports, await b.list("g")]).toEqual([
      [],
      [{ key: name.key, listing: "{}" }],
    ]);
    await a.retire("a");
    expect([(await b.sweep("b", ["g"], 0)).reports, await b.list("g")]).toEqual([reports, []]);
    await b.finishReport("r");
    expect((await b.sweep("b", ["g"], 0)).reports).toEqual([]);
  });

  it("lists a node's rooms again when it is back from a lapse of its lease", async () => {
    const { a, b, write } = await start();
    await write({ listing: "{}" });
    await a.retire("a");
    await b.list("g");
    await a.heartbeat(node("a"), LONG_MS, false);
    expect(await b.list("g")).toHaveLength(1);
  });

  it("offers no report that was finished before the sweep's answer, though the sweep deletes rooms", async () => {
    const { a, write } = await start();
    await write({ reports: [{ id: "r", game: "g", json: "1" }], parting: "end" });
    let isFinished = false;
    const offered = a.sweep("a", ["g"], 0).then(({ reports }) => isFinished && reports.length > 0);
    await a.finishReport("r");
    isFinished = true;
    expect(await offered).toBe(false);
  });

  it("changes entries only as they were read, each list whole or not at all", async () => {
    const { a, b } = await start();
    const entryWrite = (id: string, was: string | undefined, json?: string) => ({
      namespace: name.key,
      id,
      was,
      json,
      forMs: LONG_MS,
    });
    const rivals = await Promise.all([
      a.compareAndSet([[entryWrite("é😀", "", "1")]]),
      b.compareAndSet([[entryWrite("é😀", "", "1")]]),
    ]);
    expect(rivals.flat().sort()).toEqual([false, true]);
    const lists = [
      [entryWrite("x", "", "2"), entryWrite("é😀", "0", "3")],
      [entryWrite("y", undefined, '"\\ud800"'), entryWrite("é😀", "1")],
      [entryWrite("é😀", "1", "4")],
    ];
    expect(await a.compareAndSet(lists)).toEqual([false, true, false]);
    const left = [{ id: "y", json: '"\\ud800"' }];
    expect([await b.readEntries(name.key), await b.readEntries(name.key, "y")]).toEqual([left, left]);
    expect([await b.readEntries(name.key, "x"), await b.readEntries("other")]).toEqual([[], []]);
  });

  it("lets an entry run out unless it is written again", async () => {
    const { a } = await start();
    const entryWrite = (id: string, was: string, forMs: number) => [
      { namespace: "b", id, was, json: "1", forMs },
    ];
    await a.compareAndSet([
      entryWrite("brief", "", 30),
      entryWrite("kept", "", 5000),
      entryWrite("kept", "1", LONG_MS),
    ]);
    await sleep(50);
    expect([await a.readEntries("b"), await a.readEntries("b", "brief")]).toEqual([
      [{ id: "kept", json: "1" }],
      [],
    ]);
    expect(await a.compareAndSet([entryWrite("brief", "1", 30), entryWrite("brief", "", 30)])).toEqual([
      false,
      true,
    ]);
  });

  it("offers a long backlog of reports a page at a time, and then again", async () => {
    const { a, b, write } = await start();
    const ids = Array.from({ length: 1250 }, (_, n) => `r${n}`);
    await write({ reports: ids.map((id) => ({ id, game: "g", json: "1" })) });
    await a.retire("a");
    const pages: string[][] = [];
    while (pages.length < 6) pages.push((await b.sweep("b", ["g"], 0)).reports.map(({ id }) => id));
    // Redis ends a page at the edge of a bucket.
    expect(Math.max(...pages.map(({ length }) => length))).toBeLessThan(550);
    expect(pages.flat().sort()).toEqual([...ids, ...ids].sort());
  });

  it("offers a node all its reports, though another sweeps in step with it", async () => {
    const { a, b, write } = await start();
    const ids = Array.from({ length: 700 }, (_, n) => `r${n}`);
    await write({ reports: ids.map((id) => ({ id, game: "g", json: "1" })) });
    const offered = new Set<string>();
    for (let round = 0; round < 4; round++) {
      await b.sweep("b", ["g"], 0);
      for (const { id } of (await a.sweep("a", ["g"], 0)).reports) offered.add(id);
    }
    expect(offered.size).toBe(ids.length);
  });

  it("deletes a bundle once no log or live node has named it for a while", async () => {
    const { a, write } = await start();
    const hashes = ["c", "code 100", "code 101", "never run"];
    for (const hash of hashes) await a.saveBundle(hash, hash);
    const keptAfter = async (keepMs: number) => {
      await a.sweep("a", ["g"], keepMs);
      return (await Promise.all(hashes.map((hash) => a.loadBundle(hash)))).filter(Boolean);
    };
    expect(await keptAfter(LONG_MS)).toEqual(hashes);
    await write({ records: records(1, 101, 2) });
    expect(await keptAfter(0)).toEqual(["c", "code 100", "code 101"]);
    await write({ firstSeq: 4, keepFromSeq: 2 });
    expect(await keptAfter(0)).toEqual(["c", "code 101"]);
    await write({ firstSeq: 4, parting: "end" });
    expect(await keptAfter(0)).toEqual(["c"]);
  });

  it("changes entries with a room's write, however large, and not if it is fenced", async () => {
    const { a, b, write } = await start();
    const json = JSON.stringify("é".repeat(8 << 20));
    const entryWrite = { namespace: "saved", id: "x", json, forMs: 7 * 24 * 3_600_000 };
    await write({ records: records(1), entryWrites: [entryWrite] });
    expect((await b.readEntries("saved", "x"))[0].json === json).toBe(true);
    await write({ firstSeq: 2, records: records(2), entryWrites: [{ ...entryWrite, was: "", json: "2" }] });
    await write({ epoch: 9, entryWrites: [{ ...entryWrite, json: "3" }] });
    expect((await b.readEntries("saved", "x"))[0].json === json).toBe(true);
    await write({ firstSeq: 3, entryWrites: [{ namespace: "saved", id: "x" }], parting: "end" });
    expect([await b.readEntries("saved"), valuesOf(await a.readLog("one"))]).toEqual([[], [100, 1, 2]]);
  });

  it("saves each revision with a room's write, unless that is fenced or the store has a higher version", async () => {
    const { a, b, write } = await start();
    const version = Date.now();
    const revision = (id: string, step: number, gold: number) => ({
      namespace: "profiles/hero",
      id,
      json: JSON.stringify([version + step, null, `é${gold}`]),
      forMs: 3e12,
    });
    const gold = async () =>
      Object.fromEntries(
        (await b.readEntries("profiles/hero")).map(({ id, json }) => [id, JSON.parse(json)[2]]),
      );
    await write({ records: records(1), revisions: [revision("ann", 0, 1), revision("bob", 0, 1)] });
    await b.compareAndSet([[revision("bob", 1, 50)]]);
    await write({
      firstSeq: 2,
      records: records(2),
      revisions: [revision("bob", 0, 2), revision("ann", 0, 2)],
    });
    expect(await gold()).toEqual({ ann: "é2", bob: "é50" });
    await write({ epoch: 9, firstSeq: 3, records: records(3), revisions: [revision("ann", 5, 3)] });
    expect([await gold(), valuesOf(await a.readLog("one"))]).toEqual([
      { ann: "é2", bob: "é50" },
      [100, 1, 2],
    ]);
    await write({ firstSeq: 3, revisions: [revision("ann", 1, 4)], parting: "end" });
    await a.sweep("a", ["g"], 0);
    expect(await gold()).toEqual({ ann: "é4", bob: "é50" });
  });

  it("counts each game's rooms that have not ended, and the reports not yet finished", async () => {
    const { a, b, write } = await start();
    const reports = Array.from({ length: 1200 }, (_, n) => ({ id: `one-${n}`, game: "g", json: "1" }));
    await write({ reports, parting: "release" });
    await a.claim({ game: "g", key: "unwritten" }, "a", "two");
    await a.claim({ game: "g", key: "never made" }, "dead", "three");
    const { epoch } = (await a.claim({ game: "gone", key: "ended" }, "a", "one1")) as Claimed;
    const last = [{ id: "one1-0", game: "gone", json: "1" }];
    await write({ id: "one1", epoch, firstSeq: 0, records: records(100), reports: last, parting: "end" });
    await a.finishReport("one-7");
    expect(await Promise.all(["one", "one1", "on*"].map((id) => b.countReports(id)))).toEqual([1199, 1, 0]);
    expect([(await b.keys("g")).sort(), await b.keys("gone")]).toEqual([[name.key, "unwritten"], []]);
    expect((await b.games()).sort((x, y) => y.rooms - x.rooms)).toEqual([
      { game: "g", rooms: 2, reports: 1199 },
      { game: "gone", rooms: 0, reports: 1 },
    ]);
    await a.finishReport("one1-0");
    expect(await b.games()).toHaveLength(1);
  });

  it("keeps bundles by hash", async () => {
    const { a, b } = await start();
    await a.saveBundle("h", "é😀");
    expect([await b.loadBundle("h"), await b.loadBundle("other")]).toEqual(["é😀", undefined]);
  });
});

it("names a journal file that is not one, and a folder that cannot be made", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "journal.db"), "not a database, but long enough to be taken for one".repeat(99));
  await expect(openSqliteStore(folder)).rejects.toThrow(/journal\.db failed: .*not a database/);
  await expect(openSqliteStore(join(folder, "journal.db", "below"))).rejects.toThrow("--data");
});

it.runIf(redisPath)(
  "refuses a Redis that would lose rooms or is not there, and never prints its password",
  async () => {
    const redis = await startRedis([]);
    await expect(openRedisStore(redis.url)).rejects.toThrow("--appendonly yes");
    await redis.kill();
    const { message } = await openRedisStore(redis.url.replace("//", "//:hunter2@")).catch((error) => error);
    expect(message).toMatch(/^Redis at 127.0.0.1:\d+ failed: connect ECONNREFUSED/);
    expect(message).not.toContain("hunter2");
  },
);

it.runIf(redisPath)("makes rivals wait a whole lease after Redis itself was away", async () => {
  const redis = await startRedis();
  const store = await openRedisStore(redis.url);
  onTestFinished(() => store.close());
  await store.heartbeat(node("a"), 1000, false);
  await store.claim(name, "a", "one");
  await sleep(1100);
  const [, claimed] = await Promise.all([
    store.heartbeat(node("b"), 1000, false),
    store.claim(name, "b", "two"),
  ]);
  expect(claimed).toEqual({ id: "one", owner: node("a") });
});

it("refuses a call that comes while SQLite is closing", async () => {
  const store = await openSqliteStore(temporaryFolder());
  await store.heartbeat(node("a"), LONG_MS, false);
  const closing = store.close();
  await expect(store.heartbeat(node("a"), LONG_MS, false)).rejects.toThrow("it is closed");
  await closing;
});
