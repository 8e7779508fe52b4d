import { expect, it } from "vitest";
import { VirtualClock } from "../../simulated/virtual-clock.ts";
import { createMemoryStore } from "./memory-store.ts";

const name = { game: "g", key: "k" };
const node = (id: string) => ({ id, load: 0, startedAtMs: 0, codes: {}, isDraining: false });

async function start() {
  const clock = new VirtualClock();
  const store = createMemoryStore(clock);
  await store.heartbeat(node("a"), 3000, false);
  await store.claim(name, "a", "one");
  const write = (firstSeq: number, value: number) => {
    const records = [{ bytes: new Uint8Array(firstSeq ? 1 : 100).fill(value), isCheckpoint: firstSeq === 0 }];
    return store.commit("a", [{ id: "one", epoch: 1, firstSeq, records, metadata: `${value}` }]);
  };
  await write(0, 100);
  return { clock, store, write, log: async () => (await store.readLog(name))?.map(([value]) => value) };
}

it("goes back to any snapshot, as often as asked, or to nothing", async () => {
  const { store, write, log } = await start();
  const early = store.snapshot();
  await write(1, 1);
  const late = store.snapshot();
  for (const value of [2, 3]) {
    store.restore(early);
    await write(1, value);
    expect(await log()).toEqual([100, value]);
  }
  store.restore(structuredClone(late));
  expect([await log(), await store.claim(name, "a")]).toMatchObject([[100, 1], { epoch: 2, metadata: "1" }]);
  store.restore();
  expect([await log(), await store.locate(name)]).toEqual([undefined, undefined]);
});

it("fences a write that follows records which it has forgotten", async () => {
  const { store, write, log } = await start();
  const early = store.snapshot();
  await write(1, 1);
  store.restore(early);
  expect([(await write(2, 2)).fenced, await log()]).toEqual([["one"], [100]]);
});

it("ends a lease by the clock that it is given, but gives a whole one after it was itself away", async () => {
  const { clock, store } = await start();
  const claims = [];
  for (const atMs of [60_000, 61_000, 62_000, 62_999, 63_000]) {
    clock.runUntil(atMs);
    await store.heartbeat(node("b"), 3000, false);
    claims.push("epoch" in (await store.claim(name, "b"))!);
  }
  expect(claims).toEqual([false, false, false, false, true]);
});
