import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import type room from "./room.ts";
import { chooseMove } from "./rules/bots.ts";

const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));

it("shows each player's trusted name, and adds a round's winnings to the purse", async () => {
  const match = createMatch(game, { seed: 1, profile: "purse" });
  onTestFinished(() => match.close());
  const purses = ["ann", "bob"].map((id) => match.server.profile("purse", id));
  for (const purse of purses) await purse.update(() => ({ chips: 10 }));
  const ann = await match.join({ id: "ann", data: { name: "Ann" } });
  const bob = await match.join({ id: "bob", data: { name: "Bob" } });
  for (const client of [ann, bob]) client.sendEvent({ type: "ready" });
  await match.run(3);
  while (match.state.shell.phase === "playing" && match.tick < 5000) {
    const mover = [ann, bob][match.state.table.turn];
    mover.sendEvent(chooseMove(mover.state));
    await match.run(1);
  }
  const { prize, winner: account } = match.state.result!;
  const winner = ["ann", "bob"].indexOf(account!.id);
  await match.run(100);
  expect(prize).toBeGreaterThan(0);
  expect(await purses[winner].get()).toEqual({ chips: 10 + prize });
  expect(bob.state.players[winner]).toMatchObject({ name: ["Ann", "Bob"][winner], chips: 10 + prize });
  ann.leave();
  await match.run(2);
  expect(Object.keys(match.state.players)).toEqual(["bob"]);
});
