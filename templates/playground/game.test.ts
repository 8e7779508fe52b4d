// The real host and real clients on a virtual clock.
import { createMatch, loadGame, type MatchOptions } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { Jump, Throw, Walk } from "./code-gen/core.ts";
import type playground from "./game.ts";
import { FULL_TILT, RESTACK_TICKS } from "./rules/balance.ts";
import { CRATES, SPRING, spawnPlace } from "./rules/island.ts";

const game = await loadGame<typeof playground>(new URL("./game.ts", import.meta.url));

async function start(options: MatchOptions) {
  const match = createMatch(game, options);
  onTestFinished(() => match.close());
  const ann = await match.join();
  await match.run(40);
  const { Transform3d, Player, entities } = match.state;
  const body = Transform3d.getCursor(entities.resolve(Player.walker[0]) as number);
  /** Heads for a place for some ticks, and gives the greatest height on the way. */
  async function walkTo({ x, z }: { x: number; z: number }, ticks: number) {
    let top = body.positionY;
    for (let tick = 0; tick < ticks; tick += 4) {
      const [dx, dz] = [x - body.positionX, z - body.positionZ];
      const scale = FULL_TILT / Math.max(1, Math.hypot(dx, dz));
      ann.addRPC(Walk, { x: dx * scale, z: dz * scale });
      await match.run(4);
      top = Math.max(top, body.positionY);
    }
    return top;
  }
  return { match, ann, body, walkTo };
}

it("lets a walker jump, bounce, climb the steps, and come back from the sea", async () => {
  const { match, ann, body, walkTo } = await start({ sync: "state" });
  ann.addRPC(Jump);
  expect(await walkTo(spawnPlace(0), 60)).toBeGreaterThan(2.3);
  expect(await walkTo(SPRING, 80)).toBeGreaterThan(5);
  await walkTo({ x: -8.5, z: 6 }, 140);
  await walkTo({ x: -8.5, z: -2 }, 140);
  expect(body.positionY).toBeCloseTo(2.57, 1);
  await match.run(900);
  expect(match.state.Island.toppled).toBe(0);
  while (body.positionY > -2) await walkTo({ x: -30, z: -2 }, 4);
  ann.addRPC(Walk, {});
  await match.run(90);
  expect([Math.round(body.positionZ), Math.round(body.positionY), match.faults]).toEqual([
    spawnPlace(0).z,
    1,
    [],
  ]);
});

it("stacks all the crates again once they are down, whatever is in their way", {
  timeout: 60_000,
}, async () => {
  const { match, ann, body, walkTo } = await start({ sync: "state" });
  const { Island, Crate, Crates, Balls } = match.state;
  for (let tries = 0; Island.toppled < CRATES.length && tries < 60; tries++) {
    const standing = Crates.entities.find((crate) => !Crate.unsafe.isToppled[crate]) as number;
    await walkTo(CRATES[Crate.unsafe.home[standing]], 40);
    // A crate may have come to rest on its head.
    if (tries % 5 === 4) await walkTo(spawnPlace(0), 20);
  }
  expect(Island.toppled).toBe(CRATES.length);
  // The walker stands where the big stack goes, and throws a ball at the last moment.
  await walkTo(CRATES[2], Island.lastFallTick + RESTACK_TICKS - match.tick - 12);
  ann.addRPC(Walk, {});
  ann.addRPC(Throw);
  await match.run(4);
  expect(Math.hypot(body.positionX - CRATES[2].x, body.positionZ - CRATES[2].z)).toBeLessThan(1);
  expect([Island.rounds, Balls.length]).toEqual([1, 1]);
  await match.run(12);
  expect([Island.rounds, Balls.length]).toEqual([2, 0]);
  await match.run(180);
  expect([Island.toppled, Crates.length]).toEqual([0, CRATES.length]);
  expect(Island.bestTicks).toBe(Island.lastFallTick - Island.firstFallTick);
  expect(Island.bestTicks).toBeGreaterThan(60);
});

it.each<MatchOptions>([{ sync: "rollback" }, { sync: "state", predict: true }])(
  "shows a player who joins in the middle of a collapse the same crates (%j)",
  async (options) => {
    const { match, ann } = await start({ ...options, network: { latencyMs: 75, jitterMs: 15 } });
    ann.addRPC(Throw);
    await match.run(40);
    const bob = await match.join();
    await match.run(40);
    expect(match.state.Island.toppled).toBeGreaterThan(0);
    for (const { confirmed, stats } of [ann, bob])
      expect([confirmed.hash, stats.desyncs]).toEqual([match.hashAt(confirmed.tick), 0]);
  },
);

it("stops a walker whose link drops", async () => {
  const { match, ann, body } = await start({ sync: "state" });
  ann.addRPC(Walk, { x: FULL_TILT, z: 0 });
  await match.run(10);
  match.drop(ann);
  await match.run(30);
  const { positionX } = body;
  await match.run(60);
  expect(body.positionX).toBeCloseTo(positionX, 1);
});
