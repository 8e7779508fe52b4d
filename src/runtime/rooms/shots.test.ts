import { openReplay } from "tickwork/client";
import { expect, it } from "vitest";
import { loadRoom, loadWorld, openPage, scoreOf } from "../../game/history/fixtures/range.ts";
import { virtualSite } from "../fixtures/virtual-site.ts";

const resultOf = ({ shots, Tally }) => shots ?? [Tally.shots, Tally.hits, Tally.distance];

it.each([
  ["room", loadRoom],
  ["world", loadWorld],
])("gives a %s's shots the same hits after a kill, after a move and in a replay", async (_, load) => {
  const site = virtualSite({ games: { range: await load() } });
  let node = await site.start("a");
  const client = await site.join("ann");
  const { view, aim, shoot } = openPage(client);
  /** Each shot is at what was drawn five frames before, so that it looks back past whatever comes between. */
  const drawn: [number, any][] = [];
  const fire = async (frames: number) => {
    for (let frame = 0; frame < frames; frame++) {
      await site.run(1000 / 60);
      view.update();
      if (drawn.push([view.remoteTick, aim()]) <= 5) continue;
      const [tick, place] = drawn.shift()!;
      client.noteDrawn(tick);
      shoot(place);
    }
  };
  const settled = async () => {
    await site.run(300);
    drawn.length = 0;
    return structuredClone(resultOf(client.confirmed.state));
  };
  const replace = async (name: string, end: () => Promise<void>) => {
    await end();
    node = await site.start(name);
    await site.run(100);
    while (client.status !== "connected") await site.run(100);
  };
  // A checkpoint falls at tick 600, among the shots, and the next node runs those after it again.
  while (client.confirmed.tick < 570) await site.run(100);
  await fire(50);
  const live = await settled();
  expect(scoreOf(client.confirmed.state)).toEqual({ shots: 45, hits: 45 });
  await replace("b", node.kill);
  expect(await settled()).toEqual(live);
  await fire(30);
  await replace("c", node.stop);
  const moved = await settled();
  expect(scoreOf(client.confirmed.state).shots).toBe(70);

  const file = await site.finish(node.server.room("range", "main").recording());
  const rapier = (await import("@dimforge/rapier2d-deterministic-compat")).default;
  const replay = await openReplay<any>(file, { trust: true, rapier });
  const desyncs: string[] = [];
  replay.on("desync", (report) => desyncs.push(report));
  replay.step(replay.info.lastTick);
  expect([resultOf(replay.state), desyncs]).toEqual([moved, []]);
  await replay.leave();
});
