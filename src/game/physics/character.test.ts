import { describe, expect, test } from "vitest";
import { loadBundle } from "../../adapters/node/loader/open-bundle.ts";
import { REVISION, REVISION_EXPORT } from "../../core/simulation/revision.ts";
import { at, box, openScene } from "./fixtures/scene.ts";
import { frameOf, loadYard, SEED, TYPES } from "./fixtures/yard.ts";

const PLAYGROUND = { offset: 0.02, stepHeight: 0.4, snapDistance: 0.2, mass: 70 };
const SHAPES = {
  capsule: { type: "capsule", radius: 0.3, halfHeight: 0.5 },
  box: box(0.3, 0.8),
  ball: { type: "ball", radius: 0.8 },
};
const STRIDE = 3 / 60;

describe.each(TYPES)("a character in %s", (type) => {
  const is3d = type === "physics3d";
  const turn = (angle: number) =>
    is3d ? { x: 0, y: 0, z: Math.sin(angle / 2), w: Math.cos(angle / 2) } : angle;
  const slab = (type: string, more = {}) => ({
    type,
    position: at(0, -1),
    collider: { shape: box(60, 1) },
    ...more,
  });
  const mesh = is3d
    ? { type: "triangles", points: [-9, 0, -9, -9, 0, 9, 60, 0, -9, 60, 0, 9], indices: [0, 1, 2, 2, 1, 3] }
    : { type: "polyline", points: [-9, 0, 5, 0, 11, 0, 60, 0] };
  const tiles = (type: string) =>
    Array.from({ length: 34 }, (_, x) => ({ type, position: at(x, -0.5), collider: { shape: box(0.5) } }));

  /** Bodies, and how far the first moves in a tick. */
  const GROUNDS: Record<string, [object[], { x: number; y: number }?]> = {
    "a fixed box": [[slab("fixed")]],
    "a kinematic box at rest": [[slab("kinematic")]],
    "a conveyor": [[slab("kinematic")], at(0.02, 0)],
    "a rising lift": [[slab("kinematic")], at(0, 0.02)],
    "a sinking lift": [[slab("kinematic")], at(0, -0.02)],
    "a dynamic slab": [[slab("dynamic"), slab("fixed", { position: at(0, -3) })]],
    "fixed tiles": [tiles("fixed")],
    "kinematic tiles": [tiles("kinematic")],
    "a mesh": [[{ type: "fixed", collider: { shape: { type: "mesh", name: "mesh" } } }]],
    "a fixed ramp": [[slab("fixed", { rotation: turn(0.3), position: at(0, -1.2) })]],
    "a kinematic ramp": [[slab("kinematic", { rotation: turn(0.3), position: at(0, -1.2) })]],
    "a kinematic way down": [[slab("kinematic", { rotation: turn(-0.3), position: at(0, -1.2) })]],
  };

  /** A character that has landed, and that `walk` moves as the playground does. */
  function stand(bodies: object[], shape: object, options: object, drift?: { x: number; y: number }) {
    const scene = openScene(type, { meshes: { mesh } });
    const { physics, hooks, transform, add, run } = scene;
    const [floor] = bodies.map(add);
    const hero = add({ type: "kinematic", position: at(0, 0.9), collider: { shape } });
    const { positionX: x, positionY: y } = transform;
    const body = { fall: 0, wish: 0, grounded: false };
    hooks.before = () => {
      if (drift) physics.moveTo(floor, at(x[floor] + drift.x, y[floor] + drift.y));
      body.fall -= 20 / 3600;
      body.grounded = physics.moveCharacter(hero, at(body.wish, body.fall), options).grounded;
      if (body.grounded) body.fall = 0;
    };
    run(20);
    /** Each tick's way over the first body. */
    const walk = (stride: number, ticks: number) =>
      Array.from({ length: ticks }, () => {
        const before = x[hero] - x[floor];
        body.wish = stride;
        run(1);
        return { stride: x[hero] - x[floor] - before, grounded: body.grounded };
      });
    return { ...scene, walk, body, place: () => ({ x: x[hero], y: y[hero] }) };
  }
  const near = (x: number, y: number) => ({ x: expect.closeTo(x, 2), y: expect.closeTo(y, 2) });
  const ledge = (height: number) => ({
    type: "fixed",
    position: at(6, 0),
    collider: { shape: box(5, height) },
  });

  test("walks 30 m in ten seconds on a kinematic box at rest", () => {
    const { walk, place } = stand([slab("kinematic")], SHAPES.capsule, PLAYGROUND);
    walk(STRIDE, 600);
    expect(place()).toEqual(near(30, 0.82));
  });

  test.each(Object.keys(GROUNDS))("walks evenly on %s, and stands still on it", (ground) => {
    const [bodies, drift] = GROUNDS[ground];
    // Going up, it slides along the ramp. Going down, it needs `snapDistance` to stay on it.
    const expected = ground.endsWith("ramp") ? STRIDE * Math.cos(0.3) ** 2 : STRIDE;
    for (const options of [
      PLAYGROUND,
      ground.endsWith("down") || ground.endsWith("ramp") ? { snapDistance: 0.1 } : {},
    ]) {
      for (const shape of Object.values(SHAPES)) {
        const { walk } = stand(bodies, shape, options, drift);
        const isOff =
          (by: number, most: number) =>
          ({ stride, grounded }) =>
            !grounded || Math.abs(stride - by) > most;
        expect(walk(STRIDE, 60).filter(isOff(expected, STRIDE / 5))).toEqual([]);
        expect(walk(0, 10).filter(isOff(0, 1e-4))).toEqual([]);
      }
    }
  });

  describe.each(Object.entries(SHAPES))("as a %s", (name, shape) => {
    const radius = name === "ball" ? 0.8 : 0.3;

    test.each([STRIDE, STRIDE / 10, STRIDE * 4])(
      "climbs a step at %d a tick, and comes down again",
      (stride) => {
        for (const height of [0.1, 0.38]) {
          const { walk, place } = stand([slab("fixed"), ledge(height)], shape, PLAYGROUND);
          walk(stride, 2 / stride);
          expect(place()).toEqual({ x: expect.closeTo(2, 0), y: expect.closeTo(0.82 + height, 2) });
          walk(-STRIDE, 70);
          expect(place().y).toBeCloseTo(0.82, 2);
        }
      },
    );

    test("rests against a wall", () => {
      const { walk, place } = stand([slab("fixed"), ledge(2)], shape, PLAYGROUND);
      walk(STRIDE, 20);
      expect(walk(STRIDE, 20).filter(({ stride }) => Math.abs(stride) > 1e-3)).toEqual([]);
      expect(place()).toEqual(near(0.98 - radius, 0.82));
    });

    test("climbs neither a high step nor a steep slope", () => {
      const steep = slab("fixed", { rotation: turn(1), position: at(3, 0) });
      for (const obstacle of [ledge(0.45), steep]) {
        const { walk, place } = stand([slab("fixed"), obstacle], shape, PLAYGROUND);
        walk(STRIDE, 100);
        expect(place().x).toBeLessThan(2);
        expect(place().y).toBeCloseTo(0.82, 1);
      }
    });
  });

  test("slides down a steep slope", () => {
    const steep = slab("fixed", { rotation: turn(1), position: at(1, -1) });
    const { walk, place } = stand([steep], SHAPES.capsule, PLAYGROUND);
    expect(walk(0, 30).some(({ grounded }) => grounded)).toBe(false);
    expect(place().y).toBeLessThan(-2);
  });

  test("jumps, and is stopped by a ceiling", () => {
    const { walk, body, place } = stand(
      [slab("fixed"), slab("fixed", { position: at(0, 3) })],
      SHAPES.capsule,
      PLAYGROUND,
    );
    body.fall = 0.2;
    expect(walk(0, 5).some(({ grounded }) => grounded)).toBe(false);
    expect(place()).toEqual(near(0, 1.18));
  });

  test("gets out of a floor that it was put into", () => {
    const { place } = stand([slab("fixed", { position: at(0, -0.6) })], SHAPES.capsule, PLAYGROUND);
    expect(place()).toEqual(near(0, 1.22));
  });

  test("gets out of a floor of many tiles by no more than its depth", () => {
    const { physics, hooks, transform, add, run } = openScene(type);
    for (const tile of tiles("fixed").slice(0, 4)) add(tile);
    const hero = add({ type: "kinematic", position: at(1.5, 0.6), collider: { shape: box(0.9, 0.8) } });
    run(1);
    hooks.before = () => void physics.moveCharacter(hero, at(0, 0), PLAYGROUND);
    run(2);
    expect(transform.positionY[hero]).toBeCloseTo(0.82, 2);
  });

  test("pushes a crate only if it has a mass", () => {
    const pushed = [PLAYGROUND, {}].map((options) => {
      const { walk, add, transform } = stand([slab("fixed")], SHAPES.capsule, options);
      const crate = add({ position: at(1.5, 0.6), collider: { shape: box(0.6) } });
      walk(STRIDE, 60);
      return transform.positionX[crate] - 1.5;
    });
    expect(pushed[0]).toBeGreaterThan(1.5);
    expect(pushed[1]).toBeCloseTo(0, 2);
  });

  test("comes to rest against another who walks the other way", () => {
    const { physics, hooks, transform, add, run, floor } = openScene(type);
    floor();
    const pair = [0, 2.03].map((x) =>
      add({ type: "kinematic", position: at(x, 0.82), collider: { shape: SHAPES.capsule } }),
    );
    hooks.before = () => {
      for (const [index, hero] of pair.entries())
        physics.moveCharacter(hero, at(index ? -STRIDE : STRIDE, -0.01), PLAYGROUND);
    };
    run(30);
    for (let tick = 0; tick < 10; tick++) {
      run(1);
      expect(transform.positionX[pair[1]] - transform.positionX[pair[0]]).toBeCloseTo(0.62, 2);
    }
  });

  test("moves in stored code of revision 1 as it did in version 0.1.0", async () => {
    const { bundle, engine } = await loadYard(type);
    const code = bundle.code.replace(`${REVISION_EXPORT}: ${REVISION}`, "");
    const simulation = loadBundle({ ...bundle, code }, engine).game.create(SEED);
    for (let tick = 0; tick < 200; tick++) simulation.step(frameOf(tick));
    expect(simulation.hash()).toBe(is3d ? 3934077251 : 1980937111);
  });
});
