// The real host and real clients on a virtual clock: a round takes about a second.
import { createMatch, loadGame, type MatchOptions } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { Dash, Steer } from "./code-gen/core.ts";
import type arena from "./game.ts";
import { KILL_SCORE, Phase, SEATS, SHIP, STEER } from "./rules/balance.ts";
import { ARENA_RADIUS, lengthOf } from "./rules/map.ts";
import { type Blow, Destroyed } from "./rules/signals.ts";
import { standingsOf } from "./rules/standings.ts";

const game = await loadGame<typeof arena>(new URL("./game.ts", import.meta.url));

async function start(options: MatchOptions = {}) {
  const match = createMatch(game, options);
  onTestFinished(() => match.close());
  const ann = await match.join();
  await match.run(5);
  const shipOf = (seat: number) => match.state.Ship.getCursor(match.state.Ships.entities[seat]);
  const bodyOf = (seat: number) => match.state.Body.getCursor(match.state.Ships.entities[seat]);
  return { match, ann, shipOf, bodyOf };
}

it("gives a lone visitor a whole round against bots, and then another", { timeout: 60_000 }, async () => {
  const { match, ann } = await start();
  const { Round, Seat, Bullets, Pickups } = match.state;
  const kills: Blow[] = [];
  ann.signal(Destroyed).Verified.subscribe(({ data }) => kills.push(data));
  let busiest = 0;
  while (Round.phase !== Phase.podium) {
    await match.run(30);
    busiest = Math.max(busiest, Bullets.length + Pickups.length);
  }
  expect(busiest).toBeGreaterThan(300);
  expect(kills.length).toBeGreaterThan(10);
  for (const [seat, count] of Seat.kills.entries()) {
    expect(count).toBe(kills.filter(({ by }) => by === seat).length);
    expect(Seat.score[seat]).toBeGreaterThanOrEqual(count * KILL_SCORE);
  }

  // Newcomers take every other seat, and change nothing on the podium.
  const result = standingsOf(match.state, undefined);
  expect(result[0].score).toBe(Math.max(...Seat.score));
  const newcomers = [];
  while (newcomers.length < SEATS - 1) newcomers.push(await match.join());
  await match.run(10);
  for (const { state, slot } of newcomers) expect(standingsOf(state, slot)).toEqual(result);
  expect(standingsOf(ann.state, ann.slot).filter(({ isOwn }) => isOwn)).toMatchObject([{ seat: 0 }]);
  for (const newcomer of newcomers) newcomer.leave();

  await match.run(Round.endTick - match.tick + 1);
  expect([Round.number, Round.phase, Math.max(...Seat.score)]).toEqual([2, Phase.countdown, 0]);
  expect(match.faults).toEqual([]);
});

it("gives equal scores the same place", async () => {
  const { Round, Result, Seat } = (await start()).match.state;
  const score = Uint16Array.of(5, 9, 0, 9, 5, 1, 0, 0);
  const standings = standingsOf({ Round, Result, Seat: { ...Seat, score, kills: Seat.kills } }, 0);
  expect(standings.map(({ place }) => place)).toEqual([1, 1, 3, 3, 5, 6, 6, 6]);
});

it("brings a destroyed ship back whole", async () => {
  const { match, shipOf } = await start();
  while (shipOf(0).health > 0 && match.tick < 5000) await match.run(1);
  await match.run(SHIP.respawnTicks - 1);
  expect(shipOf(0).health).toBe(0);
  await match.run(1);
  expect(shipOf(0).health).toBe(SHIP.health);
});

it("hands a seat from a bot to a player and back", async () => {
  const { match } = await start();
  const bob = await match.join();
  expect([...match.state.Seat.isHuman]).toEqual([1, 1, 0, 0, 0, 0, 0, 0]);
  bob.leave();
  await match.run(2);
  expect([...match.state.Seat.isHuman]).toEqual([1, 0, 0, 0, 0, 0, 0, 0]);
});

it("gives no extra speed for an impossible tilt or for dashing on and on, and keeps ships inside", async () => {
  const { match, ann, bodyOf } = await start();
  const speed = () => lengthOf(bodyOf(0).vx, bodyOf(0).vy);
  ann.addRPC(Steer, { moveY: -127 });
  await match.run(40);
  expect(speed()).toBeLessThan(SHIP.thrust / (1 - SHIP.glide));
  ann.addRPC(Steer, { moveX: STEER.fullTilt });
  let dashes = 0;
  for (let tick = 0; tick < SHIP.dashRestTicks; tick++) {
    ann.addRPC(Dash);
    await match.run(1);
    if (speed() > SHIP.dashSpeed - 0.1) dashes++;
    expect(lengthOf(bodyOf(0).x, bodyOf(0).y)).toBeLessThan(ARENA_RADIUS);
  }
  expect(dashes).toBe(1);
});

it.each([{ sync: "rollback" }, { sync: "state", predict: true }] as const)(
  "keeps two players in step on a poor link, with %o",
  async (mode) => {
    const { match, ann } = await start({ ...mode, network: { latencyMs: 75, jitterMs: 15 } });
    const clients = [ann, await match.join()];
    for (const client of clients) {
      client.drainInputs((tick, addRPC) =>
        addRPC(Steer, { moveX: (tick % 90) - 45, aim: tick * 3, isFiring: 1 }),
      );
    }
    await match.run(600);
    for (const { confirmed, stats } of clients) {
      expect([confirmed.hash, stats.desyncs]).toEqual([match.hashAt(confirmed.tick), 0]);
    }
    expect(match.faults).toEqual([]);
  },
);
