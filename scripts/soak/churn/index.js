// Bots join, leave, stall and send bad input over both transports, while the code is reloaded 200 times.
// It fails if an honest client is harmed, a room stops, or the server's memory grows.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { median, seededRandom } from "../../../bench/measure.js";
import { buildGames, startServer, startWitness } from "../processes.js";
import { misbehave, play, VISITS } from "./bots.js";

const BOTS = 12;
const RELOADS = 200;
const SAMPLES = 30;
/** Left alone, V8 doubles its young generation every so often, by up to 100 MB in all, which would read as a leak. */
const HEAP_FLAGS = ["--max-old-space-size=256", "--max-semi-space-size=8"];
/** Rooms come and go: each few seconds a key falls out of use, and a new one comes in. */
const KEY_MS = 5000;
const ALLOWED_GROWTH = { liveMB: 1.1, rssMB: 1.2 };
/** Bad input is meant to be logged. A room that stops, a desync or a failed store is not. */
const TROUBLE = /stopped|healed|could not|otherwise|failed:|another node|WebTransport is off/;

export async function churn(durationMs) {
  const games = await buildGames({
    room: { entry: new URL("./room.js", import.meta.url) },
    world: {
      entry: new URL("../../../src/game/world/fixtures/game.ts", import.meta.url),
      emptyTimeoutMs: 5000,
    },
  });
  const server = await startServer({ games, graceMs: 3000 }, HEAP_FLAGS);
  // It stays in the busiest room throughout.
  const witness = await startWitness(server.url, { game: "room" });
  const endMs = performance.now() + durationMs;
  const visits = Object.fromEntries(VISITS.map((visit) => [visit, 0]));
  const [samples] = await Promise.all([
    reloadAndSample(server, witness, durationMs),
    ...Array.from({ length: BOTS }, (_, seed) => runBot(server.url, seededRandom(seed), endMs, visits)),
  ]);
  await witness.check();
  await witness.stop();
  await server.stop();
  console.log(visits);
  for (const visit of VISITS) assert(visits[visit] > 0, `No bot ${visit}.`);
  for (const [figure, allowed] of Object.entries(ALLOWED_GROWTH)) checkFlat(samples, figure, allowed);
}

async function runBot(url, random, endMs, visits) {
  while (performance.now() < endMs) {
    const game = random() < 0.6 ? "room" : "world";
    const key = `key ${Math.floor(performance.now() / KEY_MS + 3 * random())}`;
    const room = game === "room" && random() < 0.4 ? "main" : key;
    const outcome = await (random() < 0.6 ? play : misbehave)(url, game, room, random).catch((error) => {
      if (error.code === "room-full") return error.code;
      throw error;
    });
    visits[outcome] = (visits[outcome] ?? 0) + 1;
  }
}

async function reloadAndSample(server, witness, durationMs) {
  const samples = [];
  const startedAtMs = performance.now();
  for (let serial = 1; serial <= RELOADS; serial++) {
    await sleep(Math.max(0, startedAtMs + (serial * durationMs) / RELOADS - performance.now()));
    await server.call("reload", serial % 2 === 0 ? "room" : "world");
    if (Math.floor((serial * SAMPLES) / RELOADS) === samples.length) continue;
    const troubles = (await server.call("takeLog")).filter((line) => TROUBLE.test(line));
    assert.deepEqual(troubles, []);
    await witness.check();
    const [rooms, { liveMB, rssMB }] = [await server.call("rooms"), await server.call("memory")];
    samples.push({ liveMB, rssMB });
    console.log(
      `${serial} reloads, ${rooms} rooms: ${liveMB.toFixed(1)} MB live, ${rssMB.toFixed(0)} MB resident`,
    );
  }
  return samples;
}

/** The first fifth of the run is warm-up; the second is compared with the last. */
function checkFlat(samples, figure, allowed) {
  const [early, late] = [1, 4].map((fifth) =>
    median(samples.slice((fifth * SAMPLES) / 5, ((fifth + 1) * SAMPLES) / 5).map((sample) => sample[figure])),
  );
  console.log(`${figure}: ${early.toFixed(1)} early, ${late.toFixed(1)} late`);
  assert(late <= early * allowed, `${figure} grew by over ${Math.round(100 * allowed - 100)}%`);
}
