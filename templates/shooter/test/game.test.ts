import { createInterpolator } from "tickwork/client";
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import type room from "../room.ts";
import { BOTS, HEALTH, RADIUS, RESPAWN_TICKS, SIGHT, WEAPONS } from "../rules/balance.ts";
import { angleTo, distance } from "../rules/state.ts";
import { FAIRNESS } from "../server/fairness.ts";

const game = await loadGame<typeof room>(new URL("../room.ts", import.meta.url));
const range = await loadGame<typeof room>(new URL("./range.ts", import.meta.url));

/** The middle of a tile. The plaza is open from 36 to 40, and has a crate at 35, 35. */
const tile = (column: number, row: number) => ({ x: column * 64 + 32, y: row * 64 + 32 });
const STILL = { moveX: 0, moveY: 0, aim: 0, isFiring: false };

function start(loaded = range, options = {}) {
  const match = createMatch(loaded, { stuckMs: Infinity, ...options });
  onTestFinished(() => {
    match.close();
    expect(match.faults).toEqual([]);
  });
  const fighter = ({ id }: { id: string }) => match.state.fighters.find((each) => each.id === id);
  async function enter(changes: object) {
    const client = await match.join();
    match.send({ id: client.id, name: "Ann", health: HEALTH, ...changes });
    await match.run(20);
    return client;
  }
  return { match, fighter, enter };
}

it("hits a runner where the shooter's screen shows it, and not where it is by then", async () => {
  const { match, fighter, enter } = start(range, { network: { latencyMs: 80, jitterMs: 10 } });
  const [ann, bob] = [await enter(tile(38, 36)), await enter(tile(35, 39))];
  const view = createInterpolator(ann);
  const fighters = view.track({
    entities: (state) => state.fighters,
    key: ({ id }) => id,
    values: { x: ({ x }) => x, y: ({ y }) => y },
    remote: ({ id }) => id !== ann.id,
  });
  const drawn = () => fighters.entities.find(({ key }) => key === bob.id);
  async function fireAt(target: () => { x: number; y: number }) {
    for (let frame = 0; frame < 30; frame++) {
      await match.run(1);
      view.update();
    }
    ann.sendEvent({ type: "fire", aim: angleTo(fighter(ann), target()) });
  }
  bob.send({ ...STILL, moveX: 1 });
  await fireAt(drawn);
  await fireAt(drawn);
  await fireAt(() => ({ ...fighter(bob), x: fighter(bob).x + 25 }));
  await match.run(20);
  expect([fighter(ann).shot.count, fighter(bob).health]).toEqual([3, HEALTH - 2 * WEAPONS.blaster.damage]);
});

it("moves a player, and tells it of its hit, before the server has heard", async () => {
  const { match, fighter, enter } = start(range, { network: { latencyMs: 100 } });
  const [ann, bob] = [await enter(tile(36, 39)), await enter(tile(40, 39))];
  const news = [];
  ann.on("event", (event) => news.push(event), { phase: "predicted" });
  ann.send({ ...STILL, moveX: 1, isFiring: true });
  await match.run(5);
  expect(ann.state.fighters[0].x).toBeGreaterThan(fighter(ann).x);
  expect([news, fighter(bob).health]).toEqual([[{ type: "hit", victim: bob.id, damage: 20 }], HEALTH]);
});

it("stops shots and feet at a crate", async () => {
  const { match, fighter, enter } = start();
  const [ann, bob] = [await enter(tile(34, 35)), await enter(tile(37, 35))];
  ann.send({ ...STILL, moveX: 1, isFiring: true });
  ann.sendEvent({ type: "dash" });
  await match.run(40);
  expect([fighter(ann).x, fighter(ann).shot.count, fighter(bob).health]).toEqual([
    35 * 64 - RADIUS,
    3,
    HEALTH,
  ]);
});

it("arms a player from a pickup, scores its kill, and lets the victim return with a shield", async () => {
  const { match, fighter, enter } = start();
  const [ann, bob] = [await enter(tile(38, 38)), await enter({ ...tile(41, 38), name: "Bob", score: 500 })];
  expect(fighter(ann)).toMatchObject({ weapon: "rail", ammo: WEAPONS.rail.ammo });
  ann.send({ ...STILL, isFiring: true });
  await match.run(WEAPONS.rail.restTicks + 5);
  bob.sendEvent({ type: "play", name: "Bob" });
  ann.send(STILL);
  await match.run(RESPAWN_TICKS);
  expect(fighter(bob)).toMatchObject({ health: 0, death: { by: ann.id, weapon: "rail" } });
  expect(bob.state.board.leaders).toMatchObject([
    { name: "Bob", score: 250 },
    { name: "Ann", score: 200 },
  ]);
  bob.sendEvent({ type: "play", name: "Bob" });
  await match.run(10);
  match.send({ id: bob.id, ...tile(41, 38) });
  await match.run(10);
  ann.sendEvent({ type: "fire", aim: 0 });
  await match.run(10);
  expect([fighter(ann).shot.count, fighter(bob).health, fighter(bob).death]).toEqual([3, HEALTH, null]);
});

it("makes sense of whatever a player sends, and forgets one who leaves", async () => {
  const { match, fighter } = start();
  const [ann, bob] = [await match.join(), await match.join()];
  ann.sendEvent({ type: "play", name: " \u202e<b>Ann</b>\n and a great deal more" });
  bob.sendEvent({ type: "play", name: 7 as never });
  for (const junk of [null, "fire", { type: "fire", aim: "up" }]) ann.sendEvent(junk as never);
  ann.send({ moveX: 1e300, moveY: [], aim: 1e300 } as never);
  await match.run(10);
  expect([fighter(ann).name, fighter(bob).name]).toEqual(["<b>Ann</b> and", "Rookie"]);
  expect(fighter(ann).vx).toBeLessThan(300);
  bob.leave();
  await match.run(5);
  expect(fighter(bob)).toBeUndefined();
});

it("gives a player time to react to a bot, which then fights", async () => {
  const { match, fighter, enter } = start(range, { opening: { options: { bots: 1 } } });
  const ann = await enter(tile(38, 39));
  const bot = match.state.fighters.find(({ isBot }) => isBot);
  match.send({ id: bot.id, ...tile(40, 40) });
  await match.run(FAIRNESS.reactionTicks);
  expect(fighter(bot).shot.count).toBe(0);
  await match.run(180);
  expect(fighter(ann).health).toBeLessThan(HEALTH);
});

it("drops a player in among the bots, and sends it only those that are near", async () => {
  const { match, fighter } = start(game);
  const ann = await match.join();
  ann.sendEvent({ type: "play", name: "Ann" });
  await match.run(40);
  const { fighters, minds, board } = ann.confirmed.state;
  expect([match.state.fighters.length, fighter(ann).health]).toEqual([BOTS + 1, HEALTH]);
  expect(fighters.length).toBeGreaterThan(1);
  expect(fighters.filter((other) => distance(other, fighter(ann)) > SIGHT * 1.15)).toEqual([]);
  expect([minds, board.leaders.length]).toEqual([{}, 6]);
});

it("keeps the bots' code out of what a page is sent", () => {
  const { code, clientCode } = game.bundle;
  for (const secret of [...Object.keys(FAIRNESS), "chooseEnemy", "Pretzel"]) {
    expect(code).toContain(secret);
    expect(clientCode).not.toContain(secret);
  }
  expect(clientCode).toContain("castRay");
});
