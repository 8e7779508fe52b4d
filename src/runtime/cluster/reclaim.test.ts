import { expect, it, vi } from "vitest";
import { TickworkError } from "../../core/errors.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { virtualCluster } from "../fixtures/virtual-cluster.ts";
import { roomHandle } from "../rooms/room-handle.ts";
import type { Claimed } from "../store.ts";

/** Two nodes. The first has an idle room whose sum is 5. Each event has it report its sum. */
async function start(options = {}) {
  const cluster = virtualCluster();
  const game = await gameFrom(`export default { tick(sum = 0, inputs, ctx) {
    for (const { data = 0 } of inputs) ctx.report((sum += data));
    return sum;
  } };`);
  const sums: unknown[] = [];
  const shared = { games: { game }, hooks: { onReport: ({ data }) => sums.push(data) }, ...options };
  const [a, b] = [await cluster.start("a", shared), await cluster.start("b", shared)];
  const [onA, onB] = [a, b].map(({ runtime }) => roomHandle(runtime, "game", "main"));
  await cluster.finish(onA.create().then(() => onA.send(5)));
  await cluster.loop.run(500);
  return { ...cluster, a, b, onB, sums };
}

it("writes an idle room back into an emptied store, and lets no other node make its key meanwhile", async () => {
  const { store, loop, finish, a, onB, sums } = await start();
  store.restore();
  await expect(finish(onB.create())).rejects.toMatchObject({ code: "unavailable" });
  await loop.run(1000);
  await a.kill();
  await finish(onB.send(1));
  await loop.run(6000);
  expect(sums).toEqual([5, 6]);
});

it("writes back a room that has been idle since the writes that the store forgot", async () => {
  const { store, loop, finish, a, onB, sums } = await start();
  const earlier = store.snapshot();
  await finish(roomHandle(a.runtime, "game", "main").send(10));
  await loop.run(500);
  store.restore(earlier);
  await loop.run(4000);
  await a.kill();
  await finish(onB.send(1));
  await loop.run(6000);
  expect(sums).toEqual([5, 15, 16]);
});

it("closes a room in time though the store forgot that its node let it go", async () => {
  const { store, loop, a, sums } = await start({ emptyTimeoutMs: 10_000 });
  const earlier = store.snapshot();
  a.runtime.rooms()[0].release();
  await loop.run(500);
  store.restore(earlier);
  await loop.run(15_000);
  expect(sums).toEqual([5, 5]);
});

it("keeps a room ended though the store forgot its end", async () => {
  const { store, loop, finish, a, onB } = await start();
  const earlier = store.snapshot();
  await finish(roomHandle(a.runtime, "game", "main").end());
  store.restore(earlier);
  await loop.run(4000);
  await expect(finish(onB.send(1))).rejects.toMatchObject({ code: "no-such-room" });
});

it("takes up a room whose claim the store made and did not answer, though nobody asks for it again", async () => {
  const { store, loop, a, sums } = await start({ emptyTimeoutMs: 10_000 });
  await a.stop();
  const { claim } = store;
  vi.spyOn(store, "claim").mockImplementationOnce(async (...given) => {
    await claim(...given);
    throw new TickworkError("store-failed", "No answer.");
  });
  await loop.run(15_000);
  // The second is from its closing tick.
  expect(sums).toEqual([5, 5]);
});

it("keeps a room ended though the store forgot its end twice, and saves its undelivered result again", async () => {
  let isDown = true;
  const results: unknown[] = [];
  const onMatchEnd = ({ key }) => (isDown ? Promise.reject(new Error("Down.")) : results.push(key));
  const { store, loop, finish, a, onB } = await start({ hooks: { onMatchEnd } });
  const earlier = store.snapshot();
  const { id, name } = a.runtime.rooms()[0];
  await finish(roomHandle(a.runtime, "game", "main").end());
  for (const _ of [1, 2]) {
    store.restore(earlier);
    for (let left = 40; left > 0 && !(await store.hasEnded(id, name)); left--) await loop.run(100);
  }
  await expect(finish(onB.send(1))).rejects.toMatchObject({ code: "no-such-room" });
  await a.kill();
  isDown = false;
  await loop.run(6000);
  expect(results).toEqual(["main"]);
});

it("does not call a room damaged when the store is emptied as it is taken up", async () => {
  const { store, finish, a, b, log, ...cluster } = await start();
  await Promise.all([a.stop(), b.stop()]);
  const game = await gameFrom("export default { tick: (sum = 0) => sum };");
  const { runtime } = await cluster.start("c", { games: { game } });
  vi.spyOn(store, "loadBundle").mockImplementationOnce(async () => void store.restore());
  const state = roomHandle(runtime, "game", "main").state();
  await expect(finish(state)).rejects.toMatchObject({ code: "no-such-room" });
  expect(log.join()).not.toContain("stays as it was saved");
});

it.each([
  ["release", "no-such-room"],
  [undefined, "unavailable"],
] as const)(
  "does not take an event for a room that is claimed and never made (%s)",
  async (parting, code) => {
    const { store, loop, finish, a, b } = await start();
    const { id: nodeId } = a.runtime.services.node;
    await a.kill();
    const { id, epoch } = (await store.claim({ game: "game", key: "new" }, nodeId, "fresh")) as Claimed;
    const sent = roomHandle(b.runtime, "game", "new")
      .send(1)
      .catch((error) => error.code);
    await loop.run(200);
    await store.commit(nodeId, [{ id, epoch, firstSeq: 0, records: [], parting }]);
    expect(await finish(sent)).toBe(code);
  },
);

it("closes a room in time though the store forgot its node's second claim of it, and the release after that", async () => {
  const { store, loop, finish, a, sums } = await start({ emptyTimeoutMs: 10_000 });
  const earlier = store.snapshot();
  // The first leaves memory without a write, as when a worker dies.
  for (const kind of ["drop", "release"] as const) {
    await finish(roomHandle(a.runtime, "game", "main").state());
    a.runtime.rooms()[0].command({ kind });
    await loop.run(200);
  }
  store.restore(earlier);
  await loop.run(15_000);
  expect(sums).toEqual([5, 5]);
});
