import assert from "node:assert/strict";
import { createMatch, loadGame } from "../../dist/tools/testing/index.js";
import { median, timesBetter } from "../measure.js";

const GAMES = 5;

/** A whole game of the template by two clients, who build and upgrade whatever they can afford. */
async function play(game, seed) {
  const startMs = performance.now();
  const match = createMatch(game, { seed });
  const clients = [await match.join(), await match.join()];
  for (const client of clients) client.sendEvent({ type: "ready" });
  for (let turn = 0; match.state.shell.phase !== "gameover"; turn++) {
    const slot = turn % 14;
    const tower = match.state.towers.find((candidate) => candidate.slot === slot);
    const kind = slot % 3 === 2 ? "cannon" : "archer";
    clients[turn % 2].sendEvent(
      tower ? { type: "upgrade", slot, level: tower.level + 1 } : { type: "build", slot, kind },
    );
    await match.run(20);
  }
  const elapsedMs = performance.now() - startMs;
  assert.ok(match.state.wave >= 2, "the game ended too early to be a fair measure");
  assert.deepEqual(clients[0].state, match.state);
  match.close();
  return (elapsedMs * 1000) / match.tick;
}

export async function* kitRows(wanted) {
  const name = "test kit, tower defense with two clients: a tick, against real time";
  if (!wanted(name)) return;
  const game = await loadGame(new URL("../../templates/tower-defense/room.ts", import.meta.url));
  const ticksUs = [];
  for (let seed = 0; seed < GAMES; seed++) ticksUs.push(await play(game, seed));
  yield timesBetter(name, "µs", median(ticksUs), 1e6 / 60, 200);
}
