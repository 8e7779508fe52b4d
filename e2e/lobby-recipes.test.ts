import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { eventually, startServer } from "../src/adapters/node/fixtures/loopback.ts";
import { virtualSite } from "../src/runtime/fixtures/virtual-site.ts";
import { loadGame } from "../src/tools/testing/index.ts";
import { filesOf } from "./doc-pages.ts";
import { makeProject } from "./project.ts";

/** Gives the path of each of the page's files. */
function saveRecipes() {
  const { cwd } = makeProject(filesOf("docs/lobbies.md"));
  return (name: string) => join(cwd, name);
}

it("the lobby's recipe shows rooms until they start, and sends latecomers to a new one", async () => {
  const pathOf = saveRecipes();
  const { url } = await startServer({ games: { race: pathOf("race.ts") } });
  const { showLobby, playNow } = await import(pathOf("lobby.ts"));
  let lines: string[] | undefined;
  onTestFinished(showLobby(url, (drawn: string[]) => (lines = drawn)));
  const players = [await playNow(url), await playNow(url)];
  onTestFinished(() => players.forEach((player) => void player.leave()));
  await eventually(() => expect(lines).toEqual(["2/8 waiting"]));
  players[0].sendEvent("start");
  await eventually(() => expect(lines).toEqual([]));
  players.push(await playNow(url));
  await eventually(() => expect(lines).toEqual(["1/8 waiting"]));
});

it("the bots' recipe starts two players after the wait, and bots take the other turns", async () => {
  const pathOf = saveRecipes();
  const { dice } = (await import(pathOf("tickwork.config.ts"))).default.games;
  const site = virtualSite({ games: { dice: { ...dice, entry: await loadGame(pathOf("dice.ts")) } } });
  await site.start("a");
  const queue = (name: string) => site.open(name, "", { find: { kind: "queue" } });
  const ann = queue("ann");
  await site.run(21_000);
  expect(ann.status).toBe("connecting");
  const bob = queue("bob");
  await site.run(1000);
  expect(ann.state.seats.map(({ id }: { id: string }) => id)).toEqual(["ann", "bob", null, null]);
  for (const player of [ann, bob]) {
    player.sendEvent("roll");
    await site.run(200);
  }
  expect(ann.state.turn).toBe(4);
});
