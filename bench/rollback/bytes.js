import assert from "node:assert/strict";
import { createMatch, loadGame } from "../../dist/tools/testing/index.js";
import { seededRandom, within } from "../measure.js";

const BUDGET_BYTES_PER_SECOND = 1500;
const PLAYERS = 4;
const SECONDS = 20;

/** A thumb on a stick: it wanders round the rim and trembles, so no two ticks are alike. */
function thumb(seed) {
  const random = seededRandom(seed);
  let angle = random() * 6;
  let spin = 0;
  return () => {
    spin = spin * 0.95 + (random() - 0.5) * 0.04;
    angle += spin;
    const tilt = 0.9 + random() * 0.02;
    return { x: Math.cos(angle) * tilt, y: Math.sin(angle) * tilt };
  };
}

const CASES = [
  {
    name: "the arena, two sticks each",
    entry: "../../templates/arena/game.ts",
    send: (addRPC, move, aim) =>
      addRPC("Steer", {
        moveX: Math.round(move.x * 32),
        moveY: Math.round(move.y * 32),
        aim: Math.round(Math.atan2(aim.y, aim.x) * 128),
        isFiring: 1,
      }),
  },
  {
    name: "a stick of two unrounded float32s",
    entry: "../../src/game/world/fixtures/game.ts",
    send: (addRPC, move) => addRPC("Move", move),
  },
];

/** What one client is sent under rollback, with each packet's WebSocket frame header. */
export async function* bytesRows(wanted) {
  for (const { name: game, entry, send } of CASES) {
    const name = `${PLAYERS} players steering, ${game}: down a client`;
    if (!wanted(name)) continue;
    const network = { latencyMs: 40, jitterMs: 5 };
    const match = createMatch(await loadGame(new URL(entry, import.meta.url)), { sync: "rollback", network });
    const clients = [];
    for (let seat = 0; seat < PLAYERS; seat++) {
      const [move, aim] = [thumb(seat), thumb(seat + 100)];
      clients.push(await match.join());
      clients[seat].drainInputs((_tick, addRPC) => send(addRPC, move(), aim()));
    }
    await match.run(60);
    const [client] = clients;
    const before = match.received(client).length;
    await match.run(SECONDS * 60);
    assert.equal(client.confirmed.hash, match.hashAt(client.confirmed.tick));
    const packets = match.received(client).slice(before);
    const bytes = packets.reduce((sum, { length }) => sum + length + (length < 126 ? 2 : 4), 0);
    match.close();
    yield within(name, "B/s", bytes / SECONDS, BUDGET_BYTES_PER_SECOND);
  }
}
