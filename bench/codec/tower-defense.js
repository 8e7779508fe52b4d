import assert from "node:assert/strict";
import { loadGame } from "../../dist/tools/bundle/load-game.js";
import { within } from "../measure.js";
import { streamRoom } from "./streamed-room.js";

const BUDGET_BYTES = 40;
/** Two of the packet's and two of the WebSocket frame's. */
const HEADER_BYTES = 4;
const SEATS = ["ann", "bob"];
const TOWER_COUNT = 8;
const CREEP_COUNT = 14;
const MAX_TICKS = 60_000;

/** The template's own room, played until it ends, with both players' pointers moving all the time. */
export async function* towerDefenseRows(wanted) {
  const name = "tower defense, 8 towers, 14 or more creeps";
  if (!wanted(name)) return;
  const { game } = await loadGame(new URL("../../templates/tower-defense/room.ts", import.meta.url));
  const { simulation, replica, encode } = streamRoom(game);
  const event = (id, data) => ({ kind: "event", id, data });
  replica.apply(encode(SEATS.map((id) => ({ kind: "join", id }))));
  replica.apply(encode(SEATS.map((id) => event(id, { type: "ready" }))));
  const busyBytes = [];
  for (let tick = 0; tick < MAX_TICKS && replica.state.shell.phase === "playing"; tick++) {
    const { towers, creeps } = replica.state;
    const build = { type: "build", slot: towers.length, kind: towers.length % 4 === 3 ? "cannon" : "archer" };
    const orders = towers.length < TOWER_COUNT && tick % 30 === 0 ? [event(SEATS[0], build)] : [];
    const update = encode([...orders, ...SEATS.map((id, seat) => pointer(id, tick + seat * 100))]);
    replica.apply(update);
    if (towers.length === TOWER_COUNT && creeps.length >= CREEP_COUNT) busyBytes.push(update.length);
  }
  assert.deepEqual(replica.state, simulation.state);
  assert.ok(busyBytes.length >= 300, `only ${busyBytes.length} ticks were busy enough`);
  const mean = busyBytes.reduce((sum, bytes) => sum + bytes) / busyBytes.length;
  yield within(`${name}: bytes`, "B", mean + HEADER_BYTES, BUDGET_BYTES);
}

function pointer(id, tick) {
  const [x, y] = [400 + 300 * Math.sin(tick / 40), 300 + 200 * Math.cos(tick / 23)].map(Math.round);
  return { kind: "input", id, data: { x, y, bot: false } };
}
