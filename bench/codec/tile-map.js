// A room whose player walks over a 256 x 256 tile map that does not change. The time is that of a tick and its update.
import assert from "node:assert/strict";
import { interleave, seededRandom, within } from "../measure.js";
import { gameOf, streamRoom } from "./streamed-room.js";

const SIDE = 256;
const BUDGET_US = 50;
const NAMES = ["grass", "wall", "water"];

const random = seededRandom(1);
const tiles = (length) => Array.from({ length }, () => Math.floor(random() * 12));
const flatAt = (map, x, y) => map[y * SIDE + x];

const FORMS = {
  "nested arrays": [() => Array.from({ length: SIDE }, () => tiles(SIDE)), (map, x, y) => map[y][x]],
  "a flat array": [() => tiles(SIDE * SIDE), flatAt],
  "a Uint8Array": [() => Uint8Array.from(tiles(SIDE * SIDE)), flatAt],
  "nested arrays of names": [
    () => Array.from({ length: SIDE }, () => tiles(SIDE).map((tile) => NAMES[tile % NAMES.length])),
    (map, x, y) => map[y][x],
  ],
  "an Int32Array": [() => Int32Array.from(tiles(SIDE * SIDE)), flatAt],
};

export function* tileMapRows(wanted) {
  for (const [form, [make, tileAt]] of Object.entries(FORMS)) {
    const title = `tile map as ${form}`;
    if (!wanted(title)) continue;
    const room = streamRoom(
      gameOf({
        init: () => ({ player: { x: 0, y: 0, floor: 0 }, map: make() }),
        tick(state) {
          const { player, map } = state;
          player.x = (player.x + 1) % SIDE;
          player.y = (player.y + 7) % SIDE;
          player.floor = tileAt(map, player.x, player.y);
          return state;
        },
      }),
    );
    const updates = [];
    const { tickUs } = interleave({ tickUs: () => updates.push(room.encode()) }, { warmUpMs: 400 });
    const start = performance.now();
    for (const update of updates) room.replica.apply(update);
    const decodeUs = ((performance.now() - start) * 1000) / updates.length;
    assert.deepEqual(room.replica.state, room.simulation.state);
    yield within(`${title}: a tick`, "us", tickUs, BUDGET_US);
    yield within(`${title}: decode`, "us", decodeUs, BUDGET_US, null);
  }
}
