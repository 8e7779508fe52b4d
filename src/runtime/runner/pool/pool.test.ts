import { expect, it } from "vitest";
import { SimulatedWorker } from "../../../adapters/simulated/simulated-worker.ts";
import { gameFrom } from "../../../host/fixtures/matches.ts";
import { virtualCluster } from "../../fixtures/virtual-cluster.ts";
import { roomHandle } from "../../rooms/room-handle.ts";
import { PoolRunner } from "./pool-runner.ts";
import type { WorkerListener } from "./worker.ts";

const SOURCE = `export default {
  init: ({ options }) => ({ filler: "x".repeat(options ?? 0).replace(/x/g, (_, at) => (at * at) % 9973) }),
  tick(state, inputs, ctx) {
    for (const { data } of inputs) ctx.report(data);
    return state;
  },
};`;

async function start(least: number, most: number) {
  const cluster = virtualCluster();
  const reports: unknown[] = [];
  const listeners: WorkerListener[] = [];
  const logger = { ...console, error: (text: string) => void cluster.log.push(text) };
  const { runtime } = await cluster.start("a", {
    games: { game: await gameFrom(SOURCE) },
    hooks: { onReport: ({ data }) => reports.push(data) },
    createRunner: (setup, owner) =>
      new PoolRunner(setup, owner, {
        least,
        most,
        logger,
        start: (given, listener) =>
          new SimulatedWorker(
            { ...setup, guard: (run) => run() },
            given,
            listeners[listeners.push(listener) - 1],
            () => 1,
          ),
      }),
  });
  const { pool } = runtime.services.runner as PoolRunner;
  const room = (key: string) => roomHandle(runtime, "game", key);
  const placed = (key: string) => {
    const { id } = runtime.game("game").rooms.get(key)!;
    const member = pool.homes.get(id)!;
    return { ...member.rooms.get(id)!, worker: member.worker as SimulatedWorker };
  };
  /** Makes rooms, or wakes them. */
  const open = async (...keys: string[]) => {
    for (const key of keys)
      await cluster.finish(
        room(key)
          .create()
          .then(() => runtime.game("game").open(key)),
      );
  };
  const slow = (key: string, ...turnsMs: number[]) => {
    const { worker, name, id } = placed(key);
    for (const tookMs of turnsMs) worker.owner.notify(name, id, { kind: "slow", tookMs });
    return cluster.loop.run(200);
  };
  const layout = () =>
    [...pool.members].map(({ kind, rooms }) =>
      [kind, ...[...rooms.values()].map(({ name }) => name.key)].join(" "),
    );
  return { ...cluster, runtime, listeners, reports, room, placed, open, slow, layout };
}

it("starts workers as the load asks, up to its bound, and closes those that it no longer needs", async () => {
  const { loop, open, placed, layout } = await start(1, 2);
  await open("a", "b");
  await loop.run(2000);
  expect(layout()).toEqual(["light a b"]);
  const { worker } = placed("a");
  worker.busy = 0.6;
  await loop.run(2000);
  await open("c");
  const second = placed("c").worker;
  second.busy = 0.6;
  await loop.run(2000);
  expect(layout()).toEqual(["light a b", "light c"]);
  worker.busy = second.busy = 0;
  await loop.run(70_000);
  expect(layout()).toEqual(["light"]);
});

it("has another worker ready while one is stalled, and keeps to its count once that has passed", async () => {
  const { loop, listeners, open, layout } = await start(1, 1);
  await open("a");
  listeners[0].stalled();
  expect(layout()).toEqual(["light a", "light"]);
  await loop.run(1100);
  await open("b");
  expect(layout()).toEqual(["light a b", "light"]);
  await loop.run(31_000);
  expect(layout()).toHaveLength(1);
});

it("moves a room that is slow again and again, but not one that has met a stall", async () => {
  const { open, slow, layout } = await start(1, 1);
  await open("a", "b");
  await slow("a", 5000);
  await slow("b", ...Array(8).fill(30));
  await open("b");
  expect(layout()).toEqual(["light a", "heavy b"]);
});

it("leaves a heavy room that is alone where it is, and puts the next room elsewhere", async () => {
  const { open, slow, layout } = await start(1, 1);
  await open("a");
  await slow("a", 100, 100, 100);
  expect(layout()).toEqual(["light a"]);
  await open("b");
  expect(layout()).toEqual(["heavy a", "light b"]);
});

it("keeps a room with a large save apart, and then makes the game's next one apart", async () => {
  const { loop, finish, room, open, layout } = await start(1, 1);
  await open("a");
  for (const key of ["b", "c"]) await finish(room(key).create({ options: 600_000 }));
  await loop.run(1200);
  await open("b");
  expect(layout()).toEqual(["light a", "heavy c b"]);
});

it("commits the other workers' rooms while one is stalled, and has a flush wait for that one", async () => {
  const { loop, runtime, reports, room, open, placed } = await start(2, 2);
  await open("a", "b");
  placed("a").worker.pause(5000);
  let isFlushed = false;
  void runtime.services.node.flush().then(() => (isFlushed = true));
  await loop.run(4000);
  void Promise.all([room("a").send("to a"), room("b").send("to b")]);
  await loop.run(300);
  expect([reports, isFlushed]).toEqual([["to b"], false]);
  await loop.run(2000);
  expect([reports, isFlushed]).toEqual([["to b", "to a"], true]);
});

it("makes a room again whose worker dies before its first commit", async () => {
  const { loop, finish, room, runtime, store, placed } = await start(1, 1);
  const made = room("a").create();
  while (runtime.rooms().length === 0) await loop.run(0.5);
  placed("a").worker.kill({ cause: "it was killed" });
  expect(await finish(made)).toBe(true);
  expect(await store.readLog({ game: "game", key: "a" })).not.toEqual([]);
});

it("stops a room that ends each worker with no entry to blame, and no other", async () => {
  const { loop, log, open, placed, layout } = await start(1, 1);
  await open("a", "b");
  for (const entries of [undefined, []]) {
    const { worker, serial } = placed("a");
    worker.kill({ cause: "it hung", serial, entries, isProven: true });
    await loop.run(100);
  }
  expect(layout()).toEqual(["light b"]);
  expect(log.at(-1)).toMatch(/"a" could not be resumed.*It ends each worker that runs it: it hung/s);
});

it("takes no kill from outside for a room's fault, unless each strikes at the same point", async () => {
  const { loop, open, placed, layout } = await start(1, 1);
  await open("a");
  const kill = async (entries?: []) => {
    const { worker, serial } = placed("a");
    worker.kill({ cause: "it was killed", serial, entries });
    await loop.run(100);
  };
  for (let round = 0; round < 4; round++)
    for (const entries of [[], [], undefined]) await kill(entries as []);
  expect(layout()).toEqual(["light", "suspect a"]);
  for (let round = 0; round < 4; round++) await kill([]);
  expect(layout()).toEqual(["light"]);
});
