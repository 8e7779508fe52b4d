import { expect, it } from "vitest";
import { VirtualClock } from "../../adapters/simulated/virtual-clock.ts";
import { range } from "../../host/fixtures/matches.ts";
import type { Store } from "../store.ts";
import { OutboxDispatcher } from "./outbox-dispatcher.ts";

const settle = () => new Promise(setImmediate);
const report = (id: string) => ({ id, game: "g", json: "" });
const store = { finishReport: async () => {} } as unknown as Store;

/** As sweeps do, a page at a time. */
async function offer(outbox: OutboxDispatcher, ids: (number | string)[]) {
  for (let first = 0; first < ids.length; first += 500) {
    for (const id of ids.slice(first, first + 500)) outbox.carry(report(`${id}`));
    await settle();
  }
}

it("delivers a report however many others the hook keeps rejecting", async () => {
  const delivered: string[] = [];
  const outbox = new OutboxDispatcher(store, new VirtualClock(), async ({ id }) => {
    if (id !== "sound") throw new Error("no such account");
    delivered.push(id);
  });
  await offer(outbox, [...range(2500), "sound"]);
  expect(delivered).toEqual(["sound"]);
});

it("has at most 1,000 calls of the hook under way, retries included", async () => {
  const clock = new VirtualClock();
  let [isHanging, hanging] = [false, 0];
  const outbox = new OutboxDispatcher(store, clock, () =>
    isHanging ? new Promise(() => hanging++) : Promise.reject(new Error("down")),
  );
  await offer(outbox, range(1000));
  isHanging = true;
  await offer(outbox, range(1500).slice(1000));
  clock.runUntil(60_000);
  expect(hanging).toBe(1000);
});

it("keeps at most 1,000 rejected reports in memory, and takes the others when they are offered again", async () => {
  const clock = new VirtualClock();
  const delivered = new Set<string>();
  let isDown = true;
  const outbox = new OutboxDispatcher(store, clock, async ({ id }) => {
    if (isDown) throw new Error("down");
    delivered.add(id);
  });
  await offer(outbox, range(5000));
  isDown = false;
  for (const second of range(60)) {
    clock.runUntil(1000 * second);
    await settle();
  }
  expect(delivered.size).toBe(1000);
  await offer(
    outbox,
    range(5000).filter((n) => !delivered.has(`${n}`)),
  );
  expect(delivered.size).toBe(5000);
});
