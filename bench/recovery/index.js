// From a server's start on the journal that a crash left, until every player has its room's state again.
// Each case is run small and ten times as large, and may take twelve times as long.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { connect } from "../../dist/client/index.js";
import { Debugger } from "../../dist/runtime/debugger.js";
import { createServer } from "../../dist/tools/server/index.js";
import { loadGame } from "../../dist/tools/testing/index.js";
import { median, within } from "../measure.js";

const RUNS = 3;
/** `ticks` are those since the last checkpoint, of which there is one every 600. */
const BASE = { units: 100, ticks: 55, rooms: 1 };
const CASES = {
  "a state of 2,000 units, against 200": [{ units: 200 }, { units: 2000 }],
  "a state of 20,000 units, against 2,000": [{ units: 2000 }, { units: 20_000 }],
  "a log of 550 ticks, against 55": [{}, { ticks: 550 }],
  "40 rooms of 300 ticks, against 4": [
    { rooms: 4, ticks: 300 },
    { rooms: 40, ticks: 300 },
  ],
};

export default async function* ({ wanted }) {
  const game = await loadGame(new URL("./room.js", import.meta.url));
  for (const [name, sizes] of Object.entries(CASES)) {
    if (!wanted(name)) continue;
    const timesMs = [];
    for (const size of sizes) timesMs.push(await recoveryMs(game, { ...BASE, ...size }));
    yield within(`recovery of ${name}`, "ms", timesMs[1], timesMs[0], 12);
  }
}

async function recoveryMs(game, size) {
  const folder = mkdtempSync(join(tmpdir(), "tickwork-recovery-"));
  const start = (data) =>
    createServer({ games: { game }, data, options: (asked) => asked, webTransport: false, workers: 0 });
  const copies = Array.from({ length: RUNS }, () => mkdtempSync(join(folder, "copy-")));
  try {
    await crash(await start(folder), size, join(folder, "journal.db"), copies);
    const timesMs = [];
    for (const copy of copies) {
      const startedAtMs = performance.now();
      const server = await start(copy);
      const clients = await joinAll(await server.listen({ port: 0 }), size);
      timesMs.push(performance.now() - startedAtMs);
      if (clients.some(({ state }) => state.ticks < size.ticks)) throw new Error("A room lost ticks.");
      for (const client of clients) client.leave();
      await server.close();
    }
    return median(timesMs);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Plays each room for its ticks, and copies the journal as a crash would leave it: with no last checkpoint. */
async function crash(server, size, journal, copies) {
  const clients = await joinAll(await server.listen({ port: 0 }), size);
  for (const client of clients) client.on("state", (_, tick) => tick % 8 === 0 && client.send(tick));
  const debug = new Debugger(server.runtime);
  const rooms = server.runtime.rooms().map(({ id }) => debug.room(id));
  for (const room of rooms) room.pause(Math.max(0, size.ticks - room.tick));
  while (rooms.some(({ tick }) => tick < size.ticks)) await sleep(20);
  await server.runtime.services.node.sync();
  const source = new Database(journal);
  for (const file of copies.map((copy) => join(copy, "journal.db"))) {
    source.prepare("VACUUM INTO ?").run(file);
    // A successor at the same address ends the lease at once, and these have other ports.
    const copy = new Database(file);
    copy.exec("DELETE FROM nodes");
    copy.close();
  }
  source.close();
  for (const client of clients) client.leave();
  await server.close();
}

function joinAll(url, { rooms, units }) {
  const joinOne = (_, n) =>
    connect(url, {
      room: `${n}`,
      secret: `the player in room ${n}`,
      options: { units },
      transport: "websocket",
    });
  return Promise.all(Array.from({ length: rooms }, joinOne));
}
