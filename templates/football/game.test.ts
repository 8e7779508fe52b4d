// The real host and real clients on a virtual clock.
import { createMatch, loadGame, type MatchOptions } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { Run } from "./code-gen/core.ts";
import type football from "./game.ts";
import { FULL_TILT, PAUSE_TICKS, Phase } from "./rules/balance.ts";
import { GOAL, PITCH } from "./rules/pitch.ts";
import { Kicked, Scored } from "./rules/signals.ts";

const game = await loadGame<typeof football>(new URL("./game.ts", import.meta.url));

function start(options: MatchOptions) {
  const match = createMatch(game, options);
  onTestFinished(() => match.close());
  return match;
}

it("has bots play a whole match, with every goal over the line", { timeout: 60_000 }, async () => {
  // A client that only follows makes this quick.
  const match = start({ sync: "state" });
  const ann = await match.join();
  const { Fixture, Transform2d, entities } = match.state;
  const goals: number[] = [];
  ann.signal(Scored).Verified.subscribe(({ data }) => goals.push(data.side));
  while (Fixture.phase !== Phase.fullTime) {
    await match.run(30);
    const ball = Transform2d.getCursor(entities.resolve(Fixture.ball) as number);
    expect(Math.abs(ball.positionX)).toBeLessThan(PITCH.halfLength + GOAL.depth);
    expect(Math.abs(ball.positionY)).toBeLessThan(PITCH.halfWidth);
    if (Fixture.phase === Phase.goal && Fixture.phaseTicks < 5)
      expect(Math.abs(ball.positionX)).toBeGreaterThan(PITCH.halfLength);
  }
  expect(goals.length).toBeGreaterThan(1);
  expect([...Fixture.goals]).toEqual([0, 1].map((side) => goals.filter((scorer) => scorer === side).length));
  await match.run(PAUSE_TICKS.fullTime);
  expect([...Fixture.goals, ...match.faults]).toEqual([0, 0]);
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
