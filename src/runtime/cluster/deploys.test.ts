import { beforeEach, expect, it } from "vitest";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { virtualCluster } from "../fixtures/virtual-cluster.ts";
import { roomHandle } from "../rooms/room-handle.ts";

/** Each event has it report its state. Its `migrate` keeps only the fields that it knows. */
const purse = (fields: string) =>
  gameFrom(`const blank = () => (${fields});
    export default {
      init: blank,
      migrate: (old) => Object.fromEntries(Object.entries(blank()).map(([name, none]) => [name, old[name] ?? none])),
      tick(state, inputs, ctx) {
        for (const { data } of inputs.filter(({ kind }) => kind === "event")) {
          for (const name of Object.keys(state)) state[name] += data?.[name] ?? 0;
          ctx.report(state);
        }
        return state;
      },
    };`);
let [v1, v2] = [] as Awaited<ReturnType<typeof purse>>[];
beforeEach(async () => {
  v1 ??= await purse("{ gold: 0 }");
  v2 ??= await purse("{ gold: 0, gems: 0 }");
});

function site() {
  const cluster = virtualCluster();
  let onState = (_: unknown) => {};
  const hooks = { onReport: ({ data }) => onState(data) };
  const start = (name: string, game, options = {}) =>
    cluster.start(name, { games: { game }, hooks, ...options });
  const send = async ({ runtime }, event = {}) => {
    const room = roomHandle(runtime, "game", "main");
    const reported = new Promise((resolve) => (onState = resolve));
    return cluster.finish(room.create().then(() => room.send(event).then(() => reported)));
  };
  return { ...cluster, start, send };
}

/** Node a runs v1. Node b runs v2, and has a room with gems in it. */
async function midDeploy() {
  const cluster = site();
  const [a, b] = [await cluster.start("a", v1), await cluster.start("b", v2)];
  await cluster.send(b, { gems: 5000 });
  return { ...cluster, a, b };
}

it.each(["stop", "kill"])(
  "keeps a room on its newer code when the only node with that code gets a %s",
  async (how) => {
    const { start, send, a, b } = await midDeploy();
    await b[how]();
    expect(await send(a)).toEqual({ gold: 0, gems: 5000 });
    const next = await start("b", v2);
    await a.stop();
    expect(await send(next)).toEqual({ gold: 0, gems: 5000 });
  },
);

it("takes an old node's restart for no deploy, even when it is alone, and says how to roll back", async () => {
  const { start, send, log, a, b } = await midDeploy();
  await a.stop();
  await b.stop();
  expect(await send(await start("a", v1))).toEqual({ gold: 0, gems: 5000 });
  expect(log.join()).toContain("--deploy-id");
});

it("takes an old node's restart for no deploy after many deploys that left the game's code alone", async () => {
  const { start, send } = site();
  await start("a", v1);
  for (let commit = 99; commit > 70; commit--) await (await start("b", v1, { deployId: `${commit}` })).stop();
  const b = await start("b", v2, { deployId: "gems" });
  await send(b, { gems: 5000 });
  await b.stop();
  expect(await send(await start("c", v1, { deployId: "71" }))).toEqual({ gold: 0, gems: 5000 });
});

it("rolls back when older code starts with a new deployId, and only that once", async () => {
  const { start, send, a, b, loop } = await midDeploy();
  await b.stop();
  await send(a);
  const back = await start("b", v1, { deployId: "undo" });
  await loop.run(2000);
  expect(await send(a)).toEqual({ gold: 0 });
  await a.stop();
  await back.stop();
  const mended = await start("a", v2, { deployId: "again" });
  await send(mended, { gems: 7 });
  await mended.stop();
  expect(await send(await start("b", v1, { deployId: "undo" }))).toEqual({ gold: 0, gems: 7 });
});

it.each([true, false])("rolls one node back with no flag, where isCluster is %s", async (isCluster) => {
  const { start, send, log } = site();
  for (const [game, state, warnings] of [
    [v1, { gold: 1 }, 0],
    [v2, { gold: 2, gems: 0 }, 0],
    [v1, { gold: 3 }, 1],
    [v1, { gold: 4 }, 1],
    [v2, { gold: 5, gems: 0 }, 2],
  ]) {
    const node = await start("a", game, { isCluster });
    expect(await send(node, { gold: 1 })).toEqual(state);
    expect(log.filter((line) => /goes back to.*tickwork restore/.test(line))).toHaveLength(warnings);
    await node.stop();
  }
});

it("knows when each code was deployed, on each node and after a restart or a loss of the store", async () => {
  const { start, loop, store, a, b } = await midDeploy();
  const timesOn = ({ runtime }) => [v1, v2].map(({ bundle }) => runtime.deployedAtMs("game", bundle.hash));
  const times = timesOn(b);
  expect(times[1]).toBeGreaterThan(times[0]);
  await loop.run(2000);
  expect([timesOn(a), a.runtime.deployedAtMs("game")]).toEqual([times, times[0]]);
  store.restore();
  await loop.run(2000);
  await b.stop();
  expect(timesOn(await start("b", v2, { deployId: "the same code" }))).toEqual(times);
});
