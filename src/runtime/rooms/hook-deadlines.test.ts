import { expect, it } from "vitest";
import { Metrics } from "../../adapters/node/operations/metrics.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { virtualCluster } from "../fixtures/virtual-cluster.ts";
import { roomHandle } from "./room-handle.ts";

const SOURCE = `export default { tick(state = {}, inputs, ctx) {
  for (const { data } of inputs) if (data === "end") ctx.end("won"); else for (let n = 0; n < data; n++) ctx.report(n);
  return state;
} };`;
const never = () => new Promise<never>(() => {});

async function start(hooks, otherHooks = {}) {
  const [cluster, entry] = [virtualCluster(), await gameFrom(SOURCE)];
  const games = { slow: { entry, hooks }, other: { entry, hooks: otherHooks } };
  const { runtime } = await cluster.start("a", { games });
  const send = async (game: string, event: unknown) => {
    const room = roomHandle(runtime, game, "main");
    await cluster.finish(room.create().then(() => room.send(event)));
    await cluster.loop.run(500);
  };
  return { ...cluster, runtime, send };
}

it("delivers other hooks' results while 1,000 calls hang, and tries those again after a deadline", async () => {
  let isHanging = true;
  const [taken, others] = [new Set(), [] as unknown[]];
  const { send, loop, log, runtime } = await start(
    {
      onReport: ({ data }) => (isHanging ? never() : taken.add(data)),
      onMatchEnd: ({ result }) => others.push(result),
    },
    { onReport: ({ data }) => others.push(data) },
  );
  await send("slow", 1200);
  await send("slow", "end");
  await send("other", 1);
  expect(others).toEqual(["won", 0]);
  isHanging = false;
  await loop.run(40_000);
  expect(taken.size).toBe(1200);
  expect(log.join()).toMatch(/onReport did not settle within 30000 ms/);
  expect(await new Metrics(runtime).read()).toContain(
    'tickwork_hook_timeouts_total{game="slow",hook="onReport"} 1000',
  );
});

it("counts a call that resolves after its deadline, so that a slow hook is not called for ever", async () => {
  const calls: string[] = [];
  const { send, loop, store } = await start({
    onReport: ({ id }) =>
      new Promise((resolve) => calls.push(id) && loop.clock.setTimer(45_000, () => resolve(id))),
  });
  await send("slow", 1);
  await loop.run(200_000);
  expect([calls.length, await store.countReports(calls[0].split("-")[0])]).toEqual([2, 0]);
});

it("gives up on an authenticate that hangs, and names it", async () => {
  const { runtime, finish, log } = await start({ authenticate: never });
  const listing = runtime.acceptor.list(
    { game: "slow" },
    {},
    { address: "127.0.0.1", path: "/", headers: {} },
  );
  await expect(finish(listing)).rejects.toMatchObject({ code: "unavailable" });
  expect(log.join()).toMatch(/authenticate did not settle within 5000 ms/);
});
