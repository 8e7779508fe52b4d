// A world with `interest`, through the real host and real clients on the test kit's network. Only the host is timed:
// its tick, every player's view and encoding, and the packets. It shares its thread, caches and heap with the clients.
import assert from "node:assert/strict";
import { copyFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Host } from "../../dist/host/host.js";
import { generate } from "../../dist/tools/codegen/generate.js";
import { createMatch, loadGame } from "../../dist/tools/testing/index.js";
import { withSchemaFile } from "../ecs/generated.js";
import { median, within } from "../measure.js";

const TICK_MS = 1000 / 60;
const WARM_UP_TICKS = 120;
const TIMED_TICKS = 300;
const SCHEMA = {
  components: {
    Body: { x: "float32", y: "float32", vx: "float32", vy: "float32", hp: "uint8" },
    Pilot: { slot: "uint8" },
    Cargo: { gold: "uint16" },
  },
  playerResources: { Player: { ship: "uint32" } },
  inputs: { PlayerJoined: { slot: "uint8" }, Move: { x: "float32", y: "float32" } },
  heldInputs: ["Move"],
  visibility: { Cargo: "owner", Player: "owner" },
  filters: { Bodies: { include: ["Body"] } },
};
/** A radius of 800 takes in about a 1280 by 960 screen. */
const BASE = { count: 20_000, players: 64, field: 8192, radius: 800, turn: 0 };
const CASES = {
  straight: {},
  steering: { turn: 0.02 },
  "steering, with precision": { turn: 0.02, precision: { Body: 1 / 64 } },
  "straight, with visible": { hasVisible: true },
};

export default async function* ({ wanted }) {
  const stopwatch = timeHosts();
  for (const [title, changes] of Object.entries(CASES)) {
    const name = `64 players, 20,000 entities, ${title}`;
    if (!wanted(name)) continue;
    const { tickMs, seen, bytes } = await play({ ...BASE, ...changes }, stopwatch);
    yield within(`${name}: median`, "ms", median(tickMs), TICK_MS, 0.5);
    yield within(
      `${name}: p99`,
      "ms",
      tickMs.toSorted((a, b) => a - b)[Math.floor(TIMED_TICKS * 0.99)],
      TICK_MS,
    );
    yield within(`${name}: in view`, "ents", seen, BASE.count, null);
    yield within(`${name}: an entity`, "B", bytes / seen, 17, null);
  }
}

/** Adds the time that hosts spend on ticks to the result's `ms`. */
function timeHosts() {
  const stopwatch = { ms: 0 };
  for (const name of ["prepare", "simulate", "publish"]) {
    const method = Host.prototype[name];
    Host.prototype[name] = function (nowMs) {
      const start = performance.now();
      method.call(this, nowMs);
      stopwatch.ms += performance.now() - start;
    };
  }
  return stopwatch;
}

function load(scenario) {
  return withSchemaFile(SCHEMA, (path) => {
    const entry = join(dirname(path), "game.js");
    generate(path);
    copyFileSync(new URL("game.js", import.meta.url), entry);
    writeFileSync(join(dirname(path), "scenario.js"), `export default ${JSON.stringify(scenario)};`);
    return loadGame(entry);
  });
}

async function play(scenario, stopwatch) {
  const match = createMatch(await load(scenario));
  const clients = [];
  while (clients.length < scenario.players) clients.push(await match.join());
  const bytesIn = () => clients.reduce((sum, client) => sum + client.stats.bytesIn, 0);
  const tickMs = [];
  let bytesBefore = 0;
  for (let tick = -WARM_UP_TICKS; tick < TIMED_TICKS; tick++) {
    for (const [slot, client] of clients.entries()) {
      if ((tick + slot) % 20 === 0)
        client.addRPC("Move", { x: Math.cos(slot + tick / 90), y: Math.sin(slot + tick / 90) });
    }
    if (tick === 0) bytesBefore = bytesIn();
    stopwatch.ms = 0;
    await match.run(1);
    if (tick >= 0) tickMs.push(stopwatch.ms);
  }
  assert.deepEqual(match.faults, []);
  const server = match.stateAt(clients[0].tick);
  for (const client of clients) checkView(client, server, scenario);
  const seen = clients.reduce((sum, client) => sum + client.state.Bodies.length, 0) / clients.length;
  const bytes = (bytesIn() - bytesBefore) / TIMED_TICKS / clients.length;
  match.close();
  return { tickMs, seen, bytes };
}

function checkView({ state, slot }, server, { radius, precision }) {
  const { x, y } = server.Body.unsafe;
  const ship = server.Player.ship[slot];
  const nearer = (reach) =>
    server.Bodies.entities.filter((id) => (x[id] - x[ship]) ** 2 + (y[id] - y[ship]) ** 2 <= reach ** 2);
  const near = new Set(state.Bodies.entities);
  assert(nearer(radius).every((id) => near.has(id)));
  assert.equal(nearer(1.1 * radius).filter((id) => near.has(id)).length, near.size);
  for (const id of near) assert.ok(Math.abs(state.Body.unsafe.x[id] - x[id]) <= (precision ? 1 / 128 : 0));
}
