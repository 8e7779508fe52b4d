import { expect, it } from "vitest";
import { nodePorts } from "../../adapters/node/node-ports.ts";
import { VirtualClock } from "../../adapters/simulated/virtual-clock.ts";
import { createMemoryStore } from "../../adapters/stores/memory/memory-store.ts";
import { type Limits, resolveLimits } from "../../core/protocol/limits.ts";
import type { RoomRunner } from "../runner/room-runner.ts";
import type { Store } from "../store.ts";
import { ClusterNode, COMMIT_MS } from "./node.ts";

/** A node whose runner never has a write. */
function nodeOn(store: Store, clock: VirtualClock, limits: Limits, idleUntilMs = () => Infinity) {
  const collect = async () => ({ writes: [], ticks: [], idleUntilMs: idleUntilMs() });
  const runner = { collect, confirm() {}, extendLease() {} } as unknown as RoomRunner;
  const owner = {
    describe: () => ({ load: 0, codes: {} }),
    committed() {},
    deliver() {},
    attend() {},
    async syncDeploys() {},
    async recordDeploys() {},
    async repeatPartings() {},
    reclaim: async () => [],
  };
  return new ClusterNode({ ...nodePorts(store), clock }, limits, runner, owner);
}

/** A node with one room, and the times at which the room is asked for its write. */
async function startNode() {
  const clock = new VirtualClock();
  const store = {
    heartbeat: async () => [],
    commit: async () => ({ fenced: [], mail: [] }),
    sweep: async () => ({ due: [], reports: [] }),
  } as unknown as Store;
  const room = { isResting: false, askedAtMs: [] as number[] };
  const node = nodeOn(store, clock, resolveLimits(), () => {
    room.askedAtMs.push(clock.now());
    return room.isResting ? Infinity : 0;
  });
  await node.sync(true);
  node.expectWrites();
  const run = async (forMs: number) => {
    room.askedAtMs = [];
    for (let left = forMs; left > 0; left--) {
      clock.runUntil(clock.now() + 1);
      await new Promise(setImmediate);
    }
    return room.askedAtMs;
  };
  return { clock, node, room, run };
}

it("commits every 50 ms while a room is busy", async () => {
  const { run } = await startNode();
  expect(await run(260)).toEqual([51, 101, 151, 201, 251]);
});

it("only keeps its lease while every room rests, and commits as soon as one wakes", async () => {
  const { clock, node, room, run } = await startNode();
  room.isResting = true;
  expect(await run(3100)).toEqual([51, 750, 1500, 2250, 3000]);
  expect(node.holdsLease(clock.now())).toBe(true);
  room.isResting = false;
  node.expectWrites();
  expect(await run(2 * COMMIT_MS + 1)).toEqual([3151, 3201]);
});

it("keeps replays within limits.replayBytes once they are a minute old, and an unused room for a day", async () => {
  const clock = new VirtualClock();
  const store = createMemoryStore(clock);
  const node = nodeOn(store, clock, resolveLimits({ replayBytes: 15_000 }));
  const partings = { older: "end", newer: "end", idle: "unused" } as const;
  for (const [id, parting] of Object.entries(partings)) {
    await store.claim({ game: "g", key: id }, node.id, id);
    const records = [{ bytes: new Uint8Array(10_000), isCheckpoint: true }];
    await store.commit(node.id, [{ id, epoch: 1, firstSeq: 0, records, parting }]);
  }
  const keptAt = async (atMs: number) => {
    clock.runUntil(atMs);
    await node.sync(true);
    return [...store.snapshot().tables.rooms.rows.values()].map(({ id }) => id);
  };
  expect(await keptAt(59_000)).toEqual(["older", "newer", "idle"]);
  expect(await keptAt(61_000)).toEqual(["newer", "idle"]);
  expect(await keptAt(24 * 3_600_000)).toEqual(["newer"]);
  expect(await keptAt(7 * 24 * 3_600_000)).toEqual([]);
});
