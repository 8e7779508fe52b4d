import { expect, it } from "vitest";
import { VirtualClock } from "../../testing/virtual-clock.ts";
import type { Store } from "../store/store.ts";
import { ClusterNode, COMMIT_MS } from "./node.ts";

/** A node with one room, and the times at which the room is asked for its write. */
async function startNode() {
  const clock = new VirtualClock();
  const store = {
    beat: async () => [],
    commit: async () => ({ fenced: [], mail: [] }),
    sweep: async () => ({ due: [], reports: [] }),
  } as unknown as Store;
  const owner = { describe: () => ({ load: 0, codes: {} }), deliver: () => {}, attend: () => {} };
  const node = new ClusterNode(store, clock, console, owner);
  const room = { isResting: false, askedAtMs: [] as number[] };
  await node.sync(true);
  node.add({
    id: "room",
    takeWrite: (nowMs) => void room.askedAtMs.push(nowMs),
    restsUntil: () => room.isResting,
    fenced: () => {},
  });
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
