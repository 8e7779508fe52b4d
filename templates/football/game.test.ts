// The real host and real clients on a virtual clock.
import { createMatch, loadGame, type MatchOptions } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { Kick, Run } from "./code-gen/core.ts";
import type football from "./game.ts";
import { FULL_TILT, PAUSE_TICKS } from "./rules/balance.ts";
import { Kicked } from "./rules/signals.ts";

const game = await loadGame<typeof football>(new URL("./game.ts", import.meta.url));

function start(options: MatchOptions) {
  const match = createMatch(game, options);
  onTestFinished(() => match.close());
  return match;
}

it("lets a tap that comes a moment early meet the ball", async () => {
  const match = start({ sync: "state" });
  const ann = await match.join();
  const kickers: number[] = [];
  ann.signal(Kicked).Verified.subscribe(({ data }) => kickers.push(data.seat));
  ann.addRPC(Run, { x: FULL_TILT });
  await match.run(PAUSE_TICKS.kickOff + 2);
  ann.addRPC(Kick);
  await match.run(3);
  expect(kickers).toEqual([]);
  await match.run(20);
  expect(kickers[0]).toBe(0);
});

it.each<MatchOptions>([{ sync: "rollback" }, { sync: "state", predict: true }])(
  "lets two players race for the kick-off over a slow link (%j)",
  async (options) => {
    const match = start({ ...options, network: { latencyMs: 75, jitterMs: 15 } });
    const players = [await match.join(), await match.join()];
    const kickers: number[] = [];
    players[1].signal(Kicked).Verified.subscribe(({ data }) => kickers.push(data.seat));
    players[0].addRPC(Run, { x: FULL_TILT, isKicking: 1 });
    players[1].addRPC(Run, { y: FULL_TILT });
    await match.run(PAUSE_TICKS.kickOff + 60);
    expect(kickers[0]).toBe(0);
    for (const { confirmed, stats } of players)
      expect([confirmed.hash, stats.desyncs]).toEqual([match.hashAt(confirmed.tick), 0]);
  },
);

it("stops a player whose link drops", async () => {
  const match = start({ sync: "state" });
  const ann = await match.join();
  ann.addRPC(Run, { x: -FULL_TILT, y: 0, isKicking: 0 });
  await match.run(10);
  const runner = match.state.Footballer.unsafe.runX.indexOf(-1);
  expect(runner).toBeGreaterThanOrEqual(0);
  match.drop(ann);
  await match.run(5);
  expect(match.state.Footballer.unsafe.runX[runner]).toBe(0);
});
