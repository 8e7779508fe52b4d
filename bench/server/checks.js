// Whether a real client sees the game that was asked for.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { GAMES, isInSight, MAX_SPEED } from "./games/rules.js";

const PATIENCE_MS = 5000;
/** Of the 200 that a player sees on average. */
const FEWEST_IN_SIGHT = 30;

async function eventually(check) {
  for (const endMs = performance.now() + PATIENCE_MS; ; ) {
    await sleep(50);
    try {
      return check();
    } catch (thrown) {
      if (performance.now() > endMs) throw thrown;
    }
  }
}

/** After one more move, the board's latest marks are the cells played, in order. */
export async function checkBoard(witness, played) {
  const marks = new Map([...played, 0].map((cell, at) => [cell, at - played.length]));
  await sleep(100);
  witness.send({ cell: 0 });
  await eventually(() => {
    const { cells, moves } = witness.read();
    for (const [cell, age] of marks) assert.equal(cells[cell], moves + age);
  });
}

/** Its own entity obeys it, the others turn and move, and it sees those that it should. */
export async function checkEntities(witness, game) {
  const read = () => new Map(witness.read().entities.map((entity, at) => [entity.id ?? at, entity]));
  const before = read();
  witness.send({ x: 0.25, y: 0 });
  await eventually(() => {
    const entities = read();
    const own = [...entities.values()].find(
      ({ vx, vy }) => Math.abs(Math.hypot(vx, vy) - MAX_SPEED / 4) < 1e-6,
    );
    assert(own, "no entity obeyed the input");
    // A player's entity stands by its last input.
    const kept = [...entities].filter(([id]) => id >= GAMES[game].players && before.has(id));
    const moved = kept.filter(([id, { x, vx }]) => x !== before.get(id).x && vx !== before.get(id).vx);
    assert(moved.length > 0.9 * kept.length, "the entities stand still");
    const { count, sight } = GAMES[game];
    if (!sight) return assert.equal(entities.size, count);
    // From a corner it sees a quarter as much. An interest area keeps what has only just left it.
    const near = [...entities.values()].filter((entity) => isInSight(entity, own.x, own.y, sight));
    assert(near.length > FEWEST_IN_SIGHT, `it sees only ${near.length} entities`);
    for (const { x, y } of entities.values()) assert(Math.hypot(x - own.x, y - own.y) < 1.5 * sight);
  });
}
