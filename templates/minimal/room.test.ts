import { createMatch, loadGame } from "tickwork/testing";
import { expect, it } from "vitest";
import type room from "./room.ts";

const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));

it("gives the coin to the player who reaches it, and shows everyone", async () => {
  const match = createMatch(game, { seed: 1, network: { latencyMs: 50 } });
  const [ann, bob] = [await match.join(), await match.join()];
  ann.send(ann.state.coin);
  await match.run(180);
  expect(bob.state.players.map(({ score }) => score)).toEqual([1, 0]);
});

it("triples a player's speed in a dash", async () => {
  const match = createMatch(game);
  const ann = await match.join();
  async function stride() {
    const [before] = match.state.players;
    await match.run(5);
    const [after] = match.state.players;
    return Math.hypot(after.x - before.x, after.y - before.y);
  }
  ann.send({ x: ann.state.players[0].x < 300 ? 600 : 0, y: 0 });
  await match.run(2);
  const walked = await stride();
  ann.sendEvent("dash");
  expect(await stride()).toBeCloseTo(walked * 3);
  expect(walked).toBeGreaterThan(0);
});

it("ignores nonsense, and forgets a player who leaves", async () => {
  const match = createMatch(game);
  const [ann, bob] = [await match.join(), await match.join()];
  ann.send(null as never);
  ann.sendEvent({ score: 1000 });
  bob.leave();
  await match.run(5);
  expect(match.faults).toEqual([]);
  expect(match.state.players).toMatchObject([{ id: ann.id, score: 0 }]);
});
