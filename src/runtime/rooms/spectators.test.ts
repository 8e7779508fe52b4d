import { expect, it } from "vitest";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { virtualSite } from "../fixtures/virtual-site.ts";

it("keeps a spectator's delay through a worker, a move to another node and a kill", async () => {
  const game = await gameFrom(`export default {
    tickRate: 10, spectatorDelayMs: 2000, init: () => ({ atMs: 0 }), tick: (_, __, ctx) => ({ atMs: ctx.now }),
  };`);
  const site = virtualSite({ games: { game } });
  let node = await site.start("a");
  await site.join("ann");
  const spectator = await site.join("bob", "main", { spectate: true });
  const agesMs: number[] = [];
  spectator.on("state", ({ atMs }) => agesMs.push(site.loop.clock.date() - atMs));
  for (const [name, end] of [
    ["b", "stop"],
    ["c", "kill"],
  ] as const) {
    await site.run(3000);
    await node[end]();
    node = await site.start(name);
    await site.run(100);
    while (spectator.status !== "connected") await site.run(100);
    await site.run(500);
    expect(agesMs.at(-1)).toBeLessThan(2200);
  }
  expect(Math.min(...agesMs)).toBeGreaterThanOrEqual(2000);
});

it("tells `mayFollow` who a spectator is that comes back to a room which has ended", async () => {
  const game = await gameFrom(`export default {
    init: () => ({}),
    tick(state, inputs, ctx) {
      if (inputs.some(({ kind }) => kind === "event")) ctx.end(null);
      return state;
    },
    view: (_, id) => ({ id }),
    mayFollow: (_, spectator) => spectator.data?.name === "BOB",
  };`);
  const site = virtualSite({ games: { game } });
  await site.start("a");
  const ann = await site.join("ann");
  const bob = await site.join("bob", "main", { spectate: true, follow: "ann" });
  bob.route.drop();
  ann.sendEvent("end");
  await site.run(500);
  bob.route.restore();
  await site.run(1500);
  expect([bob.error?.code, bob.state]).toEqual(["ended", { id: "ann" }]);
});
