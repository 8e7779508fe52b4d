// How the game plays: the bots, and the rule for a dead ball. TICKWORK_FULL=1 plays 100 matches.
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { Run } from "./code-gen/core.ts";
import type football from "./game.ts";
import { FULL_TILT, MATCH_TICKS, PAUSE_TICKS, Phase, SEATS, TICK_RATE } from "./rules/balance.ts";
import { direction, distance, type Point, placeOf } from "./rules/geometry.ts";
import { GOAL, PITCH } from "./rules/pitch.ts";
import { Dropped, Scored } from "./rules/signals.ts";

const MATCHES = process.env.TICKWORK_FULL ? 100 : 3;
const game = await loadGame<typeof football>(new URL("./game.ts", import.meta.url));

/** A match whose ball is watched at every tick. It is dead for as long as it stays in a 2 m square while the clock runs. */
async function watch(seed: number, players: number) {
  // Clients that only follow make this quick.
  const match = createMatch(game, { seed, sync: "state", stuckMs: Infinity });
  onTestFinished(() => match.close());
  const clients = [];
  while (clients.length < players) clients.push(await match.join());
  const { Fixture, Footballers, Transform2d, entities } = clients[0].state;
  const ball = () => placeOf(Transform2d, entities.resolve(Fixture.ball) as number);
  const footballer = (seat: number) => placeOf(Transform2d, Footballers.entities[seat]);
  const seen = { ticks: 0, deadTicks: 0, scorers: [] as number[], drops: [] as Point[] };
  clients[0].signal(Scored).Verified.subscribe(({ data }) => seen.scorers.push(data.side));
  clients[0].signal(Dropped).Verified.subscribe(({ data }) => seen.drops.push(data));

  const [xs, ys]: number[][] = [[], []];
  clients[0].on("state", () => {
    if (Fixture.phase === Phase.playing) seen.ticks++;
    const { x, y } = ball();
    if (Math.abs(x) > PITCH.halfLength + GOAL.depth || Math.abs(y) > PITCH.halfWidth)
      expect.fail(`The ball is off the pitch in seed ${seed}.`);
    if (Fixture.phase === Phase.goal && Fixture.phaseTicks === 0)
      expect(Math.abs(x)).toBeGreaterThan(PITCH.halfLength);
    xs.push(x);
    ys.push(y);
    const isSpread = (values: number[]) => Math.max(...values) - Math.min(...values) > 2;
    while (xs.length > 0 && (Fixture.phase !== Phase.playing || isSpread(xs) || isSpread(ys)))
      for (const values of [xs, ys]) values.shift();
    seen.deadTicks = Math.max(seen.deadTicks, xs.length);
  });
  return { match, clients, ball, footballer, seen };
}

it("has bots score, and keep the ball alive, round a player who stands still", {
  timeout: MATCHES * 30_000,
}, async () => {
  const played = [];
  for (let seed = 1; seed <= MATCHES; seed++) {
    const { match, seen } = await watch(seed, 1);
    const { Fixture } = match.state;
    while (Fixture.phase !== Phase.fullTime && match.tick < 2 * MATCH_TICKS) await match.run(60);
    expect(seen.ticks).toBeGreaterThanOrEqual(MATCH_TICKS);
    expect(seen.deadTicks / TICK_RATE, `seed ${seed}`).toBeLessThanOrEqual(5);
    expect([...Fixture.goals]).toEqual([0, 1].map((side) => seen.scorers.filter((by) => by === side).length));
    await match.run(PAUSE_TICKS.fullTime);
    expect([Fixture.phase, ...Fixture.goals, ...match.faults]).toEqual([Phase.kickOff, 0, 0]);
    played.push(seen);
    match.close();
  }
  const scorers = played.flatMap((seen) => seen.scorers);
  expect(new Set(played.map((seen) => JSON.stringify(seen))).size).toBeGreaterThan(MATCHES / 2);
  expect(new Set(scorers)).toEqual(new Set([0, 1]));
  expect(scorers.length / MATCHES).toBeGreaterThan(1.5);
  // It is the bots that keep the ball moving, and not the referee.
  expect(played.flatMap((seen) => seen.drops).length / MATCHES).toBeLessThan(1);
});

it.each([
  ["is left on the centre spot", []],
  ["is squeezed between two players", [0, 1]],
  ["is held against the boards", [0]],
])("drops a ball that %s, as near to one side as to the other", async (_, pushers) => {
  const { match, clients, ball, footballer, seen } = await watch(1, SEATS);
  while (seen.drops.length === 0 && match.tick < 30 * TICK_RATE) {
    for (const seat of pushers) {
      const { x, y } = direction(footballer(seat), ball());
      // Alone, it steps to the side until it faces the corner, and then walks the ball there.
      const corner = direction(ball(), { x: PITCH.halfLength, y: PITCH.halfWidth });
      const sidestep = pushers.length === 1 ? 4 * (x * corner.y - y * corner.x) : 0;
      const run = direction({ x: 0, y: 0 }, { x: x + sidestep * y, y: y - sidestep * x });
      clients[seat].addRPC(Run, { x: (run.x * FULL_TILT) / 2, y: (run.y * FULL_TILT) / 2 });
    }
    const before = ball();
    await match.run(2);
    if (seen.drops.length === 0) continue;
    const nearest = (side: number) =>
      Math.min(...[0, 2, 4].map((seat) => distance(footballer(seat + side), ball())));
    expect(Math.abs(nearest(0) - nearest(1))).toBeLessThan(0.5);
    expect(nearest(0)).toBeGreaterThanOrEqual(2);
    if (pushers.length === 1) expect(before.y).toBeGreaterThan(PITCH.halfWidth - 3);
  }
  expect(seen.drops).toEqual([ball()]);
  expect(seen.deadTicks / TICK_RATE).toBeGreaterThan(2);
  expect(seen.deadTicks / TICK_RATE).toBeLessThanOrEqual(5);
});
