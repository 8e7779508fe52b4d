import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import type { Budget } from "../../runtime/retention.ts";
import type { Claimed, RoomWrite, Store } from "../../runtime/store.ts";
import { kinds, LONG_MS, name, records, startStore, valuesOf } from "./fixtures/stores.ts";

describe.each(kinds)("the %s store", (kind) => {
  const start = () => startStore(kind);

  it("drops old records when told, and still resumes", async () => {
    const { a, write } = await start();
    await write({ records: records(1, 101, 2, 102, 3), keepFromSeq: 2, parting: "release" });
    expect(valuesOf(await a.readLog(name))).toEqual([101, 2, 102, 3]);
    expect([await a.readLog(name, 3), await a.readLog("one", 99)].map(valuesOf)).toEqual([
      [2, 102, 3],
      [101, 2, 102, 3],
    ]);
    const claimed = (await a.claim(name, "b")) as Claimed;
    expect([valuesOf(claimed.records), claimed.nextSeq]).toEqual([[102, 3], 6]);
  });

  it("frees an ended room's key, and keeps its log for a while", async () => {
    const { a, write } = await start();
    await write({ records: records(1), parting: "end" });
    expect(await a.hasEnded("one", { ...name, key: "other" })).toBe(false);
    expect([await a.locate(name), await a.hasEnded("one", name), await a.post(name, "1", 9)]).toEqual([
      undefined,
      true,
      "no-such-room",
    ]);
    expect(valuesOf(await a.readLog(name))).toEqual([100, 1]);
    expect(await a.claim(name, "a", "two")).toMatchObject({ id: "two", nextSeq: 0, records: [] });
    await a.sweep("a", ["g"], LONG_MS);
    expect(valuesOf(await a.readLog("one"))).toEqual([100, 1]);
    await a.sweep("a", ["g"], 0);
    expect([await a.readLog("one"), (await a.locate(name))?.id]).toEqual([undefined, "two"]);
  });

  /** Makes a room of about so many kilobytes and parts with it, a moment after the one before. */
  async function leave(store: Store, key: string, kilobytes: number, parting: RoomWrite["parting"]) {
    const { id, epoch, nextSeq } = (await store.claim({ game: "g", key }, "a", key)) as Claimed;
    const log = [{ bytes: randomBytes(1000 * kilobytes), isCheckpoint: true, code: "c" }];
    const write = { id, epoch, firstSeq: nextSeq, records: log, parting };
    await sleep(2);
    for (const _ of ["sent", "sent again"]) await store.commit("a", [write]);
  }

  async function keptOf(store: Store, ids: string[], budget: Partial<Budget>) {
    const whole = { endedBytes: 1e9, unusedBytes: 1e9, unusedMs: LONG_MS, graceMs: 0, ...budget };
    await store.sweep("a", ["g"], LONG_MS, whole);
    const logs = await Promise.all(ids.map((id) => store.readLog(id)));
    return ids.filter((_, index) => logs[index]);
  }

  it("keeps ended logs within a budget, oldest first, and never a room that has not ended", async () => {
    const { a } = await start();
    await leave(a, "asleep", 500, "release");
    for (const key of ["z", "y", "x", "w"]) await leave(a, key, 100, "end");
    const ids = ["one", "asleep", "z", "y", "x", "w"];
    expect(await keptOf(a, ids, { endedBytes: 480_000 })).toEqual(ids);
    expect(await keptOf(a, ids, { endedBytes: 1, graceMs: LONG_MS })).toEqual(ids);
    for (const _ of [1, 2])
      expect(await keptOf(a, ids, { endedBytes: 280_000 })).toEqual(["one", "asleep", "x", "w"]);
    expect(await keptOf(a, ids, { endedBytes: 1, unusedBytes: 1, unusedMs: 0 })).toEqual(["one", "asleep"]);
  });

  it("deletes a room released as unused, when old or over its own budget, unless it was claimed or sent mail", async () => {
    const { a, b } = await start();
    const ids = ["played", "claimed", "mailed", "older", "newer", "over"];
    for (const key of ids) await leave(a, key, 100, key === "over" ? "end" : "unused");
    await leave(a, "played", 1, "release");
    await b.claim({ game: "g", key: "claimed" }, "b");
    await b.post({ game: "g", key: "mailed" }, "1", 9);
    expect(await keptOf(a, ids, { unusedBytes: 380_000 })).toEqual(ids);
    expect(await keptOf(a, ids, { unusedBytes: 180_000 })).toEqual(ids.filter((id) => id !== "older"));
    expect(await keptOf(a, ids, { unusedMs: 0 })).toEqual(["played", "claimed", "mailed", "over"]);
    expect([
      await a.hasEnded("newer", { game: "g", key: "newer" }),
      await a.locate({ game: "g", key: "newer" }),
    ]).toEqual([false, undefined]);
  });

  it("calls for every room that is due, in a few sweeps, though none is opened", async () => {
    const { a } = await start();
    const keys = Array.from({ length: 420 }, (_, n) => `k${n}`);
    const claims = await Promise.all(keys.map((key) => a.claim({ game: "g", key }, "dead", key)));
    await a.commit(
      "dead",
      (claims as Claimed[]).map(({ id, epoch }) => ({
        id,
        epoch,
        firstSeq: 0,
        records: records(100),
        wakeAtMs: 1,
      })),
    );
    const called = new Set<string>();
    for (const _ of [1, 2, 3]) for (const { key } of (await a.sweep("a", ["g"], 0)).due) called.add(key);
    expect(called).toEqual(new Set(keys));
  });

  it("forgets a room that was claimed and never made", async () => {
    const { a } = await start();
    const stillborn = { game: "g", key: "stillborn" };
    const { epoch } = (await a.claim(stillborn, "a", "x")) as Claimed;
    expect(await a.post(stillborn, "1", 9)).toEqual({ unwritten: "x" });
    await a.commit("a", [{ id: "x", epoch, firstSeq: 0, records: [], parting: "release" }]);
    expect([await a.locate(stillborn), await a.readLog("x")]).toEqual([undefined, undefined]);
  });
});
