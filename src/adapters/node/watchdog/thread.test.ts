import { AsyncLocalStorage } from "node:async_hooks";
import { MessageChannel } from "node:worker_threads";
import { expect, it, onTestFinished, vi } from "vitest";
import { CAN_WATCH, WatchdogThread } from "./thread.ts";

async function startThread(leastMs: number) {
  const thread = new WatchdogThread(leastMs);
  onTestFinished(() => thread.close());
  await vi.waitFor(() => expect(thread.isReady).toBe(true), { timeout: 20_000 });
  return thread;
}

const LOOPS = {
  "a loop that catches": () => {
    for (;;) {
      try {
        for (;;);
      } catch {}
    }
  },
  "a regular expression": () => /^(a+)+$/.test(`${"a".repeat(60)}b`),
};

it.skipIf(!CAN_WATCH).each(Object.entries(LOOPS))(
  "stops %s, and recovers before all else",
  async (_, loop) => {
    const earlier = new MessageChannel();
    const thread = await startThread(10);
    const later = new MessageChannel();
    const order: string[] = [];
    for (const { port1 } of [earlier, later]) {
      port1.on("message", () => order.push("port"));
      onTestFinished(() => port1.close());
    }
    for (let round = 0; round < 3; round++) {
      order.length = 0;
      const entry = () => {
        setTimeout(() => order.push("timer"));
        setImmediate(() => order.push("immediate"));
        process.nextTick(() => order.push("tick"));
        queueMicrotask(() => order.push("microtask"));
        for (const { port2 } of [earlier, later]) port2.postMessage(0);
        new AsyncLocalStorage().run(1, () => thread.watch(10, loop, false));
        order.push("returned");
      };
      thread.enter(entry, () => order.push("stopped"));
      await vi.waitFor(() => expect(order).toHaveLength(7), { timeout: 20_000, interval: 5 });
      expect(order[0]).toBe("stopped");
      expect(order).not.toContain("returned");
    }
  },
);

it.skipIf(!CAN_WATCH)("strikes nothing but the work, when that ends just at its deadline", async () => {
  const thread = await startThread(1);
  const busy = (forMs: number) => {
    for (const endMs = performance.now() + forMs; performance.now() < endMs; );
  };
  for (let round = 0; round < 100; round++) {
    let place = "";
    await new Promise<void>((resolve) => {
      const entry = () => {
        place = "work";
        thread.watch(1, () => busy(0.9 + round / 200), false);
        place = "after";
        busy(1);
        place = "done";
        resolve();
      };
      thread.enter(entry, resolve);
    });
    expect(place).not.toBe("after");
  }
});
