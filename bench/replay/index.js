// Opening a recording and playing it through the public player, hashes checked, against the time that the game took.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";
import { openReplay } from "../../dist/client/index.js";
import { ownEntries } from "../../dist/tools/bundle/own-entries.js";
import { loadGame } from "../../dist/tools/testing/index.js";
import { median, timesBetter } from "../measure.js";

const RUNS = 5;
const TICK_US = 1e6 / 60;
const pathOf = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const importSource = async (path) => (await runnerImport(pathOf(path), { plugins: [ownEntries()] })).module;

/** A whole game that two bots win, with their pointers moving all the while. */
async function recordTowerDefense() {
  const [{ recordGame }, { choosePurchase }, loaded] = await Promise.all([
    importSource("src/core/journal/fixtures/record-game.ts"),
    importSource("templates/tower-defense/bot/strategy.ts"),
    loadGame(pathOf("templates/tower-defense/room.ts")),
  ]);
  const ids = ["ann", "bob"];
  let end;
  const entriesAt = (tick, read) => {
    if (tick === 0) return ids.map((id) => ({ kind: "join", id }));
    const state = read();
    if (state.shell.phase === "gameover") end ??= { tick, lives: state.lives };
    const orderOf = (seat) =>
      tick === 1 ? { type: "ready" } : tick % 40 === 20 * seat && choosePurchase(state, seat)?.order;
    return [
      ...ids.flatMap((id, seat) => (orderOf(seat) ? { kind: "event", id, data: orderOf(seat) } : [])),
      ...ids.map((id, seat) => ({ kind: "input", id, data: { x: tick % 400, y: (seat * 90 + tick) % 700 } })),
    ];
  };
  recordGame([{ loaded, ticks: 20_000 }], entriesAt);
  assert.ok(end?.lives > 0, "the bots did not win, so the game was not played to its last wave");
  return recordGame([{ loaded, ticks: end.tick }], entriesAt);
}

export default async function* ({ wanted }) {
  const cases = [
    ["replay, tower defense: a tick, against real time", (replay) => replay.step(1e9)],
    [
      "replay, tower defense, reading each state: a tick",
      (replay) => {
        replay.on("state", (state) => assert.ok(state.creeps));
        while (replay.tick < replay.info.lastTick) replay.step();
      },
    ],
  ].filter(([name]) => wanted(name));
  if (cases.length === 0) return;
  const { bytes, hashes } = await recordTowerDefense();
  for (const [name, play] of cases) {
    const ticksUs = [];
    for (let run = 0; run < RUNS; run++) {
      const startMs = performance.now();
      const replay = await openReplay(bytes, { trust: true });
      play(replay);
      ticksUs.push(((performance.now() - startMs) * 1000) / hashes.length);
      assert.deepEqual([replay.confirmed.hash, replay.stats.desyncs], [hashes.at(-1), 0]);
    }
    yield timesBetter(name, "µs", median(ticksUs), TICK_US, 200);
  }
}
