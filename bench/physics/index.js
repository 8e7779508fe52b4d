// What a world adds to Rapier: a server's tick beside one step, and a client's correction beside eight.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { loadEngine } from "../../dist/adapters/node/loader/rapier-package.js";
import { EventReconciler } from "../../dist/client/timeline/event-reconciler.js";
import { Predictor } from "../../dist/client/timeline/predictor.js";
import { defineWorld, ECSSystem, EntitiesManager } from "../../dist/game/index.js";
import { createWorldGame } from "../../dist/game/world/world-game.js";
import { generatedRunner } from "../ecs/generated.js";
import { median, seededRandom, within } from "../measure.js";

const DEPTH = 8;
const SETTLE_TICKS = 90;
/** A world takes a checkpoint this often, so each sample of the server's ticks holds one. */
const TICKS_PER_SAMPLE = 30;
const SEED = new Uint8Array(16);

const frameOf = (tick) => ({ tick, entries: [], skipped: false });

/** The processor's time, so that a busy machine does not count. */
function cpuUs(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

/** A heap of boxes and balls in a bin, none of which may sleep. */
function heap(count, is3d) {
  const random = seededRandom(count);
  const side = Math.ceil(is3d ? Math.sqrt(count / 4) : count / 8);
  const half = 0.6 * side + 0.5;
  const walls = [{ at: [0, -1, 0], size: [half + 2, 1, half + 2] }];
  for (const edge of [-half - 1, half + 1]) {
    walls.push({ at: [edge, 10, 0], size: [1, 10, half] });
    if (is3d) walls.push({ at: [0, 10, edge], size: [half, 10, 1] });
  }
  const place = (index) => 1.2 * (index - (side - 1) / 2) + 0.15 * random();
  const bodies = Array.from({ length: count }, (_, n) => ({
    at: [
      place(n % side),
      0.6 + 1.1 * Math.floor(n / (is3d ? side * side : side)),
      place(Math.floor(n / side) % side),
    ],
    size: n % 2 === 0 ? [0.5, 0.5, 0.5] : undefined,
    isDynamic: true,
  }));
  return [...walls, ...bodies];
}

function bareWorld(rapier, things) {
  const { World, RigidBodyDesc, ColliderDesc } = rapier;
  const world = new World({ x: 0, y: -9.81, z: 0 });
  for (const { at, size, isDynamic } of things) {
    const body = (isDynamic ? RigidBodyDesc.dynamic() : RigidBodyDesc.fixed()).setCanSleep(false);
    const shape = size ? ColliderDesc.cuboid(...size) : ColliderDesc.ball(0.5);
    world.createCollider(shape, world.createRigidBody(body.setTranslation(...at)));
  }
  return world;
}

/** The least that any rollback through Rapier's API adds: a snapshot, a restore, and freeing a world. */
function copyBare({ World }, world) {
  const parts = world.serializationPipeline.raw.deserializeAll(world.takeSnapshot());
  World.fromRaw(parts).free();
  parts.free();
}

async function ourGame(engine, things) {
  const vector = ([x, y, z]) => ({ x, y, z });
  class Setup {
    constructor(entities, physics) {
      for (const { at, size, isDynamic } of things) {
        const shape = size ? { type: "box", halfExtents: vector(size) } : { type: "ball", radius: 0.5 };
        const type = isDynamic ? "dynamic" : "fixed";
        physics.createBody(entities.createEntity(), {
          type,
          position: vector(at),
          canSleep: false,
          collider: { shape },
        });
      }
    }
    update() {}
  }
  ECSSystem(EntitiesManager, engine.exports.Physics2d ?? engine.exports.Physics3d)(Setup);
  const runner = await generatedRunner({ simulationType: engine.type });
  return createWorldGame(defineWorld({ runner, systems: [Setup] }), {}, engine);
}

/** Both sides run the same bodies in the same Rapier, tick for tick, and take turns. */
async function race(type, count) {
  const engine = await loadEngine(type, fileURLToPath(import.meta.url));
  const things = heap(count, type === "physics3d");
  const bare = bareWorld(engine.runtime.rapier, things);
  const game = await ourGame(engine, things);
  const confirmed = game.create(SEED);
  const base = { tick: -1, source: confirmed };
  const predictor = new Predictor(game.createBlank(SEED), base, new EventReconciler(() => {}), "me");
  const stepOurs = (ticks) => {
    for (let step = 0; step < ticks; step++) confirmed.step(frameOf(++base.tick));
  };
  const stepBare = (ticks) => {
    for (let step = 0; step < ticks; step++) bare.step();
  };
  stepOurs(SETTLE_TICKS);
  stepBare(SETTLE_TICKS);

  const ticks = Array.from({ length: count > 100 ? 7 : 41 }, () => [
    cpuUs(() => stepOurs(TICKS_PER_SAMPLE)) / TICKS_PER_SAMPLE,
    cpuUs(() => stepBare(TICKS_PER_SAMPLE)) / TICKS_PER_SAMPLE,
  ]);
  // The confirmed world moves on between corrections, as in play, so each pays for a fresh snapshot.
  const corrections = Array.from({ length: count > 100 ? 15 : 101 }, () => {
    const ours = cpuUs(() => {
      predictor.rewind();
      predictor.runTo(base.tick + DEPTH, frameOf);
    });
    const peer = cpuUs(() => stepBare(DEPTH));
    stepOurs(DEPTH);
    return [ours, peer, cpuUs(() => copyBare(engine.runtime.rapier, bare))];
  });

  assert.equal(predictor.simulation.hash(), confirmed.hash());
  const heights = [];
  bare.forEachRigidBody((body) => heights.push(body.translation().y));
  const { positionY } = (confirmed.state.Transform2d ?? confirmed.state.Transform3d).unsafe;
  assert.deepEqual([...positionY.subarray(0, things.length)], heights);
  for (const simulation of [confirmed, predictor.simulation]) simulation.dispose();
  bare.free();
  const medians = (pairs) => pairs[0].map((_, side) => median(pairs.map((pair) => pair[side])));
  return { tick: medians(ticks), correction: medians(corrections) };
}

export default async function* ({ wanted }) {
  for (const type of ["physics2d", "physics3d"]) {
    for (const count of [100, 1000]) {
      const name = `${type}, ${count} bodies`;
      if (!wanted(name)) continue;
      // A small world is done before the compiler has optimised the code around it, so it is raced twice.
      if (count === 100) await race(type, count);
      const { tick, correction } = await race(type, count);
      const [ours, steps, copy] = correction;
      yield within(`${name}: server tick, against Rapier's step`, "µs", ...tick, 1.2);
      yield within(`${name}: ${DEPTH}-tick correction, against Rapier's steps`, "µs", ours, steps, 1.3);
      yield within(`${name}: the same, against steps and a restore`, "µs", ours, steps + copy, 1.1);
    }
  }
}
