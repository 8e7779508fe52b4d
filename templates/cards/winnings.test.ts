import { createMatch, loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { playAsBot } from "./bot.ts";
import type room from "./room.ts";

const game = await loadGame<typeof room>(new URL("./room.ts", import.meta.url));

it("shows each player's trusted name, and reports a round's winnings once", async () => {
  const match = createMatch(game, { seed: 1 });
  onTestFinished(() => match.close());
  const ann = await match.join({ id: "ann", data: { name: "Ann", chips: 10 } });
  const bob = await match.join({ id: "bob", data: { name: "Bob", chips: 10 } });
  for (const client of [ann, bob]) {
    playAsBot(client);
    client.sendEvent({ type: "ready" });
  }
  while (match.state.shell.phase !== "gameover" && match.tick < 5000) await match.run(1);
  const { winner, prize } = match.state.table;
  await match.run(100);
  expect(prize).toBeGreaterThan(0);
  expect(match.reports).toEqual([{ account: ["ann", "bob"][winner!], chips: prize }]);
  expect(bob.state.profiles[winner!]).toMatchObject({ name: ["Ann", "Bob"][winner!], chips: 10 + prize });
  ann.leave();
  await match.run(2);
  expect(Object.keys(match.state.profiles)).toEqual(["bob"]);
});
