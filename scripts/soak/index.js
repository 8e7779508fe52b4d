// npm run soak [-- --minutes 30]
//
// Bots join, leave, stall and send bad input over both transports, on loopback, while the code is reloaded 200
// times. It fails if an honest client is harmed, a room stops, or the server's memory grows.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { median, seededRandom } from "../../bench/measure.js";
import { startChild } from "../../bench/server/calls.js";
import { connect } from "../../dist/client/index.js";
import { misbehave, play } from "./bots.js";

const BOTS = 12;
const RELOADS = 200;
const SAMPLES = 30;
/** Rooms come and go: each few seconds a key falls out of use, and a new one comes in. */
const KEY_MS = 5000;
const ALLOWED_GROWTH = { liveMB: 1.1, rssMB: 1.2 };

const { minutes } = parseArgs({ options: { minutes: { type: "string", default: "30" } } }).values;
const durationMs = Number(minutes) * 60_000;
assert(durationMs > 0 && durationMs <= 24 * 3_600_000, "--minutes is a number above 0, up to a day's");
const server = await startChild(new URL("./server.js", import.meta.url), {});
const url = await server.call("url");
const isOver = (
  (endMs) => () =>
    performance.now() > endMs
)(performance.now() + durationMs);
const visits = {};

async function runBot(seed) {
  const random = seededRandom(seed);
  while (!isOver()) {
    const game = random() < 0.6 ? "room" : "world";
    const room =
      game === "room" && random() < 0.4
        ? "main"
        : `key ${Math.floor(performance.now() / KEY_MS + 3 * random())}`;
    const outcome = await (random() < 0.6 ? play : misbehave)(url, game, room, random).catch((error) => {
      if (error.code === "room-full") return error.code;
      throw error;
    });
    visits[outcome] = (visits[outcome] ?? 0) + 1;
  }
}

/** Stays in the busiest room throughout, and must hear each of its own events once and in order. */
async function runWitness() {
  const client = await connect(url, { game: "room" });
  let [sent, heard] = [0, 0];
  client.on("status", (status, error) =>
    assert(isOver() && !error, `The witness became ${status}: ${error?.message}`),
  );
  client.on("event", ([from, n]) => from === client.id && assert.equal(n, heard++));
  while (!isOver()) await sleep(100, client.sendEvent({ n: sent++, text: "here" }));
  await sleep(3000);
  assert.equal(heard, sent);
  client.leave();
}

async function watchServer() {
  const samples = [];
  for (let serial = 1; serial <= RELOADS; serial++) {
    await sleep(durationMs / RELOADS - 20);
    await server.call("reload", serial);
    if (Math.floor((serial * SAMPLES) / RELOADS) === samples.length) continue;
    const sample = await server.call("sample");
    assert.deepEqual(sample.troubles, []);
    samples.push(sample);
    console.log(
      `${serial} reloads, ${sample.rooms} rooms: ${sample.liveMB.toFixed(1)} MB live, ${sample.rssMB.toFixed(0)} MB resident`,
    );
  }
  return samples;
}

const [samples] = await Promise.all([
  watchServer(),
  runWitness(),
  ...Array.from({ length: BOTS }, (_, seed) => runBot(seed)),
]);
await server.call("close");
await server.stop();
console.log(visits);
for (const [figure, allowed] of Object.entries(ALLOWED_GROWTH)) {
  // The first fifth is warm-up; the second is compared with the last.
  const [early, late] = [1, 4].map((fifth) =>
    median(samples.slice((fifth * SAMPLES) / 5, ((fifth + 1) * SAMPLES) / 5).map((sample) => sample[figure])),
  );
  console.log(`${figure}: ${early.toFixed(1)} early, ${late.toFixed(1)} late`);
  assert(late <= early * allowed, `${figure} grew by over ${Math.round(100 * allowed - 100)}%`);
}
console.log("The soak passed.");
