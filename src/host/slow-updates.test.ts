import { createMatch } from "tickwork/testing";
import { expect, it, onTestFinished, vi } from "vitest";
import { gameFrom } from "./fixtures/matches.ts";

// Spectators' links are told apart by their latency, and change feeds with each pong.
vi.mock("./congestion.ts", () => ({
  hasQueued: ({ leastMs }) => leastMs > 30,
  Congestion: class {
    isResting = false;
    isInDoubt = () => false;
    observe() {
      this.isResting = !this.isResting;
    }
  },
}));

it.each([
  ["game.ts", 0],
  ["secretive.ts", 0],
  ["secretive.ts", 300],
])("a link that changes feeds in %s, %i ms late, has a true state at each update", async (file, delayMs) => {
  const path = new URL(`../game/world/fixtures/${file}`, import.meta.url).pathname;
  const game = await gameFrom(`import world from ${JSON.stringify(path)};
export default { ...world, sync: "state", spectatorDelayMs: ${delayMs}, mayFollow: () => true };`);
  const match = createMatch<any, any, any>(game);
  onTestFinished(() => match.close());
  const [player, other] = [await match.join(), await match.join()];
  const hashes = new Map();
  player.on("state", () => hashes.set(player.confirmed.tick, player.confirmed.hash));
  const spectator = await match.join({ spectate: true, network: { latencyMs: 20 } });
  await spectator.follow(0);
  const updates = new Map();
  spectator.on("state", () => updates.set(spectator.confirmed.tick, spectator.confirmed.hash));
  for (let step = 0; step < 30; step++) {
    for (const client of [player, other]) client.addRPC("Move", { x: Math.cos(step), y: Math.sin(step) });
    other.addRPC("Fire", { angle: step });
    await match.run(10);
  }
  expect([...updates].filter(([tick, hash]) => hashes.has(tick) && hashes.get(tick) !== hash)).toEqual([]);
  expect([updates.size > 100, updates.size < 240, match.faults]).toEqual([true, true, []]);
});
