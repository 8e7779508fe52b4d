import { afterEach, expect, it, vi } from "vitest";
import { RoomSimulation } from "../../game/room/room-simulation.ts";
import { gameFrom } from "../../host/fixtures/matches.ts";
import { virtualSite } from "../fixtures/virtual-site.ts";

const TICK_COST_MS = 6;
const counter = (version: number) =>
  gameFrom(`export default {
    init: () => ({ ticks: 0, version: 0 }),
    tick: (state) => ({ ticks: state.ticks + 1, version: ${version} }),
  };`);

afterEach(() => void vi.restoreAllMocks());

/** A site on which each tick takes time. `work` counts the ticks, in all and between two turns of the event loop. */
function costlySite() {
  const site = virtualSite({ createRunner: undefined });
  const work = { ticks: 0, inBlock: 0, mostInBlock: 0, busyUntilMs: 0 };
  const now = () => Math.max(site.loop.clock.now(), work.busyUntilMs);
  const { step } = RoomSimulation.prototype;
  vi.spyOn(RoomSimulation.prototype, "step").mockImplementation(function (this: RoomSimulation, ...given) {
    work.ticks++;
    work.mostInBlock = Math.max(work.mostInBlock, ++work.inBlock);
    work.busyUntilMs = now() + TICK_COST_MS;
    return step.apply(this, given);
  });
  const start = async (name: string, version: number) => {
    const node = await site.start(name, { games: { game: await counter(version) } });
    const deliver = node.process.deliver.bind(node.process);
    node.process.now = now;
    node.process.deliver = (task) => {
      work.inBlock = 0;
      deliver(task);
    };
    return node;
  };
  return { ...site, start, work };
}

it("resumes a room with slow ticks from a recent checkpoint, a tick at a time", async () => {
  const site = costlySite();
  const a = await site.start("a", 1);
  const client = await site.join("ann");
  await site.start("b", 1);
  while (client.tick < 570) await site.run(100);
  await a.kill();
  await site.run(50);
  const [tick, ticksRun] = [client.tick, site.work.ticks];
  await site.run(6000);
  expect(client.tick).toBeGreaterThan(tick);
  const replayed = site.work.ticks - ticksRun - (client.tick - tick);
  expect(replayed * TICK_COST_MS).toBeLessThan(600);
  expect(site.work.mostInBlock).toBe(1);
});

it("tries new code on such a room a tick at a time", async () => {
  const site = costlySite();
  const a = await site.start("a", 1);
  const client = await site.join("ann");
  await site.start("b", 2);
  await site.run(1000);
  await a.stop();
  await site.run(3000);
  expect(client.state.version).toBe(2);
  expect(site.work.ticks).toBeGreaterThan(client.tick + 100);
  expect(site.work.mostInBlock).toBe(1);
});
