// Writes src/core/journal/fixtures/format-<version>: a journal and replays that every later Tickwork must still read.
// Run it, after `npm run build`, only when the format's version is raised. The older folders stay.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import Database from "libsql";
import { connect } from "../dist/client/index.js";
import { FORMAT_VERSION } from "../dist/core/journal/record.js";
import { Debugger } from "../dist/runtime/debugger.js";
import { loadGame } from "../dist/tools/bundle/load-game.js";
import { createServer } from "../dist/tools/server/index.js";

const KINDS = ["room", "world"];
const out = fileURLToPath(new URL(`../src/core/journal/fixtures/format-${FORMAT_VERSION}`, import.meta.url));
const load = (name) => loadGame(new URL(`../src/tools/simulator/room/fixtures/${name}.ts`, import.meta.url));

const data = mkdtempSync(join(tmpdir(), "tickwork-fixtures-"));
const games = Object.fromEntries(await Promise.all(KINDS.map(async (kind) => [kind, await load(kind)])));
const server = await createServer({ games, data, webTransport: false, workers: 0 });
const url = await server.listen({ port: 0 });
const { runtime } = server;
const { rooms } = runtime.services.runner;

/** Two players send held inputs and events, and one of them goes. The other stays, so the room is caught mid-game. */
async function play(game) {
  const clients = [await connect(url, { game }), await connect(url, { game })];
  for (let turn = 1; turn <= 12; turn++) {
    const client = clients[turn % 2];
    if (game === "room") {
      client.send({ dx: turn % 5 });
      client.sendEvent(turn);
    } else {
      client.addRPC("Walk", { dx: turn % 5 });
      client.addRPC("Note", { note: turn });
    }
    // By the game's time, so that a busy machine writes as much.
    const untilTick = client.tick + client.tickRate / 4;
    while (client.tick < untilTick) await sleep(20);
  }
  clients[1].leave();
  while (runtime.game(game).rooms.get("main").status.players.length > 1) await sleep(20);
  await sleep(200);
  return clients[0];
}

const stayers = await Promise.all(KINDS.map(play));
for (const client of stayers) client.leave();
for (const kind of KINDS) new Debugger(runtime).prepareReload(kind, await load(`${kind}-edited`))();
stayers.push(...(await Promise.all(KINDS.map(play))));

// As a crash would leave it: the last checkpoint has frames after it.
for (const { host } of rooms.values()) host.brake = () => true;
rmSync(out, { recursive: true, force: true });
mkdirSync(out, { recursive: true });
const expected = {};
for (const { name, host } of rooms.values()) {
  writeFileSync(join(out, `${name.game}.replay`), await server.room(name.game, name.key).recording());
  expected[name.game] = { tick: host.tick, hash: host.simulation.hash(), code: host.code };
}
writeFileSync(join(out, "expected.json"), `${JSON.stringify(expected, undefined, 2)}\n`);
const journal = new Database(join(data, "journal.db"));
journal.prepare("VACUUM INTO ?").run(join(out, "journal.db"));
journal.close();
// A reader whose clock is behind this one must not take the writer for alive.
const copy = new Database(join(out, "journal.db"));
copy.exec("DELETE FROM nodes; VACUUM");
copy.close();

for (const client of stayers) client.leave();
await server.close();
rmSync(data, { recursive: true });
console.log(`Wrote ${out}`);
