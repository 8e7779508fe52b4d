import assert from "node:assert/strict";
import { EventReconciler } from "../../dist/client/timeline/event-reconciler.js";
import { Predictor } from "../../dist/client/timeline/predictor.js";
import { defineWorld, ECSSystem, EntitiesManager, Prefab } from "../../dist/game/index.js";
import { createWorldGame } from "../../dist/game/world/world-game.js";
import { gameOf, streamRoom } from "../codec/streamed-room.js";
import { generatedRunner } from "../ecs/generated.js";
import { interleave, seededRandom, within } from "../measure.js";

const DEPTH = 8;
const SLOTS = 10_000;
const FIELD = 1024;
const DT = 1 / 60;
const SEED = new Uint8Array(16);
const FRAME_US = 1e6 / 60;

const frameOf = (tick) => ({ tick, entries: [], skipped: false });

function bodies(count) {
  const random = seededRandom(1);
  const speed = () => 200 * random() - 100;
  return Array.from({ length: count }, () => ({
    x: FIELD * random(),
    y: FIELD * random(),
    vx: speed(),
    vy: speed(),
    hp: 100,
  }));
}

/** Times a correction from `source` beside the same ticks run straight, and checks that it lands on the same state. */
function race(game, source, { isRead = false } = {}) {
  const predictor = new Predictor(
    game.createBlank(SEED),
    { tick: -1, source },
    new EventReconciler(() => {}),
    "me",
  );
  const straight = game.createBlank(SEED);
  straight.overwrite(source);
  const contenders = {
    correction() {
      predictor.rewind();
      predictor.runTo(DEPTH - 1, frameOf);
      return isRead && predictor.simulation.state;
    },
    steps() {
      for (let tick = 0; tick < DEPTH; tick++) straight.step(frameOf(tick));
    },
  };
  const times = interleave(contenders, { warmUpMs: 300, rounds: 61 });
  straight.overwrite(source);
  contenders.steps();
  assert.equal(predictor.simulation.hash(), straight.hash());
  assert.notEqual(predictor.simulation.hash(), source.hash());
  return times;
}

async function createWorld(count) {
  const runner = await generatedRunner({
    components: { Body: { x: "float32", y: "float32", vx: "float32", vy: "float32", hp: "uint8" } },
    filters: { Bodies: { include: ["Body"] } },
  });
  const { Body, Bodies } = runner.classes;
  class MotionSystem {
    constructor(entities, body, filter) {
      for (const fields of bodies(count)) Prefab.create(entities).with(Body, fields).build();
      this.body = body;
      this.filter = filter;
    }
    update() {
      const { x, y, vx, vy } = this.body.unsafe;
      const { entities } = this.filter;
      for (let index = 0; index < entities.length; index++) {
        const entity = entities[index];
        x[entity] += vx[entity] * DT;
        y[entity] += vy[entity] * DT;
        if (x[entity] < 0 || x[entity] > FIELD) vx[entity] = -vx[entity];
        if (y[entity] < 0 || y[entity] > FIELD) vy[entity] = -vy[entity];
      }
    }
  }
  ECSSystem(EntitiesManager, Body, Bodies)(MotionSystem);
  return createWorldGame(defineWorld({ runner, systems: [MotionSystem], config: { maxEntities: SLOTS } }));
}

export async function* worldRows(wanted) {
  for (const count of [SLOTS, SLOTS / 10]) {
    const name = `world, ${count} of ${SLOTS} slots`;
    if (!wanted(name)) continue;
    const game = await createWorld(count);
    const confirmed = game.create(SEED);
    const { correction, steps } = race(game, confirmed);
    yield within(`${name}: ${DEPTH}-tick correction, against plain steps`, "µs", correction, steps, 1.25);

    const [from, to] = [1, 0].map((byte) => new Uint8Array(confirmed.memory.usedBytes).fill(byte));
    const { hash, copy } = interleave({ hash: () => confirmed.hash(), copy: () => to.set(from) });
    yield within(`${name}: hash, against a copy`, "µs", hash, copy, count === SLOTS ? 8 : null);
  }
}

/** A page reads a room's state after each correction, which copies it, so that is timed too. */
export function* roomRows(wanted) {
  for (const count of [100, 10_000]) {
    const room = {
      init: () => ({ bodies: bodies(count) }),
      tick(state) {
        for (const body of state.bodies) {
          body.x += body.vx * DT;
          body.y += body.vy * DT;
          if (body.x < 0 || body.x > FIELD) body.vx = -body.vx;
          if (body.y < 0 || body.y > FIELD) body.vy = -body.vy;
        }
        return state;
      },
    };
    for (const mode of ["rollback", "predict"]) {
      const name = `room, ${count} entities, ${mode}`;
      if (!wanted(name)) continue;
      // The server's side is a game of its own, since a client's never generates code.
      const game = gameOf(room);
      const source = mode === "rollback" ? game.create(SEED) : streamRoom(gameOf(room)).replica;
      const { correction, steps } = race(game, source, { isRead: true });
      yield within(`${name}: ${DEPTH}-tick correction, against plain steps`, "µs", correction, steps, null);
      yield within(`${name}: the same, against a 60 Hz frame`, "µs", correction, FRAME_US, null);
    }
  }
}
