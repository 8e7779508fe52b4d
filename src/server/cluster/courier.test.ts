import { expect, it } from "vitest";
import { range } from "../../sync/fixtures/matches.ts";
import { VirtualClock } from "../../testing/virtual-clock.ts";
import type { Store } from "../store/store.ts";
import { Courier } from "./courier.ts";

const settle = () => new Promise(setImmediate);
const report = (id: string) => ({ id, game: "g", json: "" });
const store = { finishReport: async () => {} } as unknown as Store;

it("delivers a report however many others the hook keeps rejecting", async () => {
  const delivered: string[] = [];
  const courier = new Courier(store, new VirtualClock(), async ({ id }) => {
    if (id !== "sound") throw new Error("no such account");
    delivered.push(id);
  });
  // Each sweep offers all that the store holds, oldest first.
  for (const _ of range(4)) {
    for (const n of range(2500)) courier.carry(report(`${n}`));
    if (delivered.length === 0) courier.carry(report("sound"));
    await settle();
  }
  expect(delivered).toEqual(["sound"]);
});

it("has at most 1,000 calls of the hook under way, retries included", async () => {
  const clock = new VirtualClock();
  let [isHanging, hanging] = [false, 0];
  const courier = new Courier(store, clock, () =>
    isHanging ? new Promise(() => hanging++) : Promise.reject(new Error("down")),
  );
  for (const _ of range(3)) {
    for (const n of range(2500)) courier.carry(report(`${n}`));
    await settle();
  }
  isHanging = true;
  clock.runUntil(60_000);
  expect(hanging).toBe(1000);
});
