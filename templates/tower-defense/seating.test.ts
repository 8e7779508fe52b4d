// Who plays, as people and bots come and go.
import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { playAsBot } from "./bot/play.ts";
import type room from "./room.ts";
import { STARTING_GOLD } from "./rules/state.ts";

const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));
const GRACE_TICKS = 60;
const FRESH = { gold: STARTING_GOLD, towers: [], creeps: [], shell: { phase: "gathering" } };

/** Ann is in the first wave, with a teammate. */
async function startGame(teammate: "bot" | "person") {
  const match = createMatch(game, { graceMs: 1000 });
  onTestFinished(() => match.close());
  const [ann, mate] = [await match.join(), await match.join()];
  if (teammate === "bot") playAsBot(mate);
  for (const client of [ann, mate]) client.sendEvent({ type: "ready" });
  await match.run(5);
  ann.sendEvent({ type: "build", slot: 0, kind: "archer" });
  ann.sendEvent({ type: "hurry" });
  await match.run(5);
  expect(match.state).toMatchObject({ towers: [{}], creeps: [{}] });
  return { match, ann, mate, seated: () => match.state.shell.seats.map(({ id }) => id) };
}

it.each([
  ["bot", 5],
  ["person", 5],
  ["bot", GRACE_TICKS + 5],
] as const)(
  "gives a visitor a fresh game when a player and a %s have dropped %i ticks before",
  async (teammate, ticks) => {
    for (const order of [
      [0, 1],
      [1, 0],
    ]) {
      const { match, ann, mate, seated } = await startGame(teammate);
      for (const seat of order) {
        match.drop([ann, mate][seat]);
        await match.run(3);
      }
      await match.run(ticks);
      const cy = await match.join();
      await match.run(GRACE_TICKS + 5);
      expect(match.state).toMatchObject(FRESH);
      expect(seated().filter(Boolean)).toEqual([cy.id]);
    }
  },
);

it("keeps the game for a player who is back within the grace time", async () => {
  const { match, ann, mate, seated } = await startGame("bot");
  await match.join();
  match.drop(ann);
  await match.run(10);
  expect(match.state.members.map(({ isAway }) => isAway)).toEqual([true, false, false]);
  await match.join({ as: ann });
  await match.run(GRACE_TICKS + 5);
  expect([match.state.shell.phase, ...seated()]).toEqual(["playing", ann.id, mate.id]);
});

it("gives a free seat to the person who has waited longest, though a bot came first", async () => {
  const { match, ann, mate, seated } = await startGame("person");
  const bot = await match.join();
  playAsBot(bot);
  const [cy] = [await match.join(), await match.join()];
  await match.run(5);
  mate.leave();
  bot.sendEvent({ type: "ready" });
  await match.run(5);
  expect([match.state.shell.phase, ...seated()]).toEqual(["playing", ann.id, cy.id]);
});

it("has a bot give way to a waiting person between games", async () => {
  const { match, ann, mate, seated } = await startGame("bot");
  const cy = await match.join();
  await match.run(5);
  expect(seated()).toEqual([ann.id, mate.id]);
  ann.sendEvent({ type: "restart" });
  await match.run(5);
  expect(seated()).toEqual([ann.id, cy.id]);
  cy.leave();
  await match.run(5);
  expect(seated()).toEqual([ann.id, mate.id]);
  const dee = await match.join();
  await match.run(5);
  expect(seated()).toEqual([ann.id, dee.id]);
});

it("starts afresh only for a player with no person beside them", async () => {
  const { match, ann, mate } = await startGame("person");
  const cy = await match.join();
  for (const client of [ann, cy]) client.sendEvent({ type: "restart" });
  await match.run(5);
  match.drop(mate);
  await match.run(5);
  cy.sendEvent({ type: "restart" });
  await match.run(5);
  expect(match.state.shell.phase).toBe("playing");
  ann.sendEvent({ type: "restart" });
  await match.run(5);
  expect(match.state).toMatchObject(FRESH);
});
