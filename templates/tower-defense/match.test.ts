// Whole games, with the real host and real clients on a virtual clock: minutes of play take a second or so.
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { playAsBot } from "./bot/play.ts";
import type room from "./room.ts";
import { SHELL, STARTING_GOLD, STARTING_LIVES } from "./rules/state.ts";

const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));

async function twoPlayers(options: Parameters<typeof createMatch>[1] = { seed: 1 }) {
  const match = createMatch(game, options);
  onTestFinished(() => match.close());
  const ann = await match.join();
  const bob = await match.join();

  /** Plays until the game is over, and returns the most creeps that were seen at once. */
  async function playOut() {
    let peak = 0;
    while (match.state.shell.phase !== "gameover" && match.tick < 30_000) {
      await match.run(60);
      peak = Math.max(peak, match.state.creeps.length);
    }
    expect(match.faults).toEqual([]);
    return peak;
  }
  return { match, ann, bob, playOut };
}

it("is won by two bots, against hundreds of creeps", { timeout: 60_000 }, async () => {
  const { match, ann, bob, playOut } = await twoPlayers();
  playAsBot(ann);
  playAsBot(bob);
  expect(await playOut()).toBeGreaterThan(200);
  expect(match.state).toMatchObject({ wave: 4, creeps: [], shell: { phase: "gameover" } });
  expect(match.state.lives).toBeGreaterThan(0);
});

it("is lost by two who do nothing, and then a new game gathers", async () => {
  const { match, ann, bob, playOut } = await twoPlayers();
  ann.sendEvent({ type: "ready" });
  bob.sendEvent({ type: "ready" });
  await playOut();
  expect(ann.state).toMatchObject({ lives: 0, wave: 0 });
  await match.run(SHELL.gameoverTicks);
  expect(ann.state).toMatchObject({ lives: STARTING_LIVES, creeps: [], shell: { phase: "gathering" } });
});

it("has a bot leave its teammate half of the gold", async () => {
  const { match, ann, bob } = await twoPlayers();
  playAsBot(bob);
  ann.sendEvent({ type: "ready" });
  await match.run(600);
  expect(ann.state.towers).toMatchObject([{ builder: 1 }, { builder: 1 }]);
  expect(ann.state.gold).toBe(STARTING_GOLD / 2);
});

it.each([{}, { predict: true }, { sync: "rollback" as const }])(
  "keeps both players in step on a poor link, with %o",
  async (mode) => {
    const { match, ann, bob } = await twoPlayers({
      seed: 2,
      ...mode,
      network: { latencyMs: 60, jitterMs: 20 },
    });
    playAsBot(ann);
    playAsBot(bob);
    await match.run(1500);
    expect(match.state.scores[0].kills + match.state.scores[1].kills).toBeGreaterThan(0);
    for (const { confirmed, stats } of [ann, bob]) {
      expect(confirmed.state).toEqual(match.stateAt(confirmed.tick));
      expect(stats.desyncs).toBe(0);
    }
  },
);
