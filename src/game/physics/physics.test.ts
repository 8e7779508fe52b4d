import { describe, expect, test } from "vitest";
import { at, ball, box, openScene, runnerClass } from "./fixtures/scene.ts";
import { TYPES } from "./fixtures/yard.ts";
import { colliderOutlines } from "./physics2d.ts";

describe.each(TYPES)("%s", (type) => {
  const is3d = type === "physics3d";
  const Runner = runnerClass(`simulationType: ${type}`);

  const open = (options?: object) => openScene(type, options);
  const weightless = { gravity: at(0, 0) };

  test("transforms follow their bodies until they sleep, and `prev` is a tick behind", () => {
    const { physics, transform, add, run, floor } = open();
    floor();
    const crate = add({ position: at(0, 3), collider: { shape: box(0.5) } });
    for (let tick = 0; tick < 240; tick++) {
      const before = transform.positionY[crate];
      run(1);
      expect(transform.prevPositionY[crate]).toBe(before);
    }
    expect(physics.isSleeping(crate)).toBe(true);
    expect(transform.positionY[crate]).toBeCloseTo(0.5, 1);
    expect(physics.castRay(at(0, 5), at(0, -2), 9).point.y).toBeCloseTo(transform.positionY[crate] + 0.5, 4);
    physics.teleport(crate, at(4, 2));
    expect([transform.positionX[crate], transform.prevPositionX[crate]]).toEqual([4, 4]);
    run(5);
    expect(transform.positionY[crate]).toBeLessThan(2);
  });

  test("impulses, forces, torques and settings act as they say", () => {
    const { physics, add, run } = open(weightless);
    const crate = add({ collider: { shape: box(0.5), density: 2 } });
    physics.applyImpulse(crate, at(4, 0));
    physics.applyForce(crate, at(0, 120));
    physics.applyTorque(crate, is3d ? at(0, 0, 20) : 20);
    run(3);
    expect([physics.mass(crate), physics.velocity(crate).x]).toEqual([2, 2]);
    expect(physics.velocity(crate).y).toBeCloseTo(1);
    expect(physics.angularVelocity(crate).z ?? physics.angularVelocity(crate)).toBeCloseTo(1);
    physics.configureBody(crate, { linearDamping: 50 });
    run(30);
    expect(physics.velocity(crate).x).toBeCloseTo(0);
  });

  test("a removed entity takes its body, colliders and joints at once, and its handle reaches no other", () => {
    const { runner, entities, physics, add, run } = open(weightless);
    const [first, second] = [0, 3].map((x) => add({ position: at(x, 0), collider: { shape: ball } }));
    const arm = physics.createCollider(first, { shape: ball, offset: at(0, 2) });
    const rope = physics.createJoint(first, second, { type: "rope", length: 5 });
    run(1);
    expect(physics.castRay(at(0, 5), at(0, -1), 9)).toMatchObject({ entity: first, collider: arm });
    const staleHandle = runner.Core.PhysicsRefs.unsafe.bodyHandle[first];

    entities.removeEntity(first);
    const heir = entities.createEntity();
    expect(heir).toBe(first);
    expect(physics.castRay(at(0, 5), at(0, -1), 9)).toBeUndefined();
    expect([entities.isAlive(arm), entities.isAlive(rope)]).toEqual([false, false]);
    const newcomer = add({ position: at(9, 0), collider: { shape: ball } });
    expect(runner.Core.PhysicsRefs.unsafe.bodyHandle[newcomer]).not.toBe(staleHandle);
    expect(() => physics.applyImpulse(heir, at(1, 0))).toThrow("Entity 0 has no body");
    run(2);
    expect(physics.velocity(newcomer).x).toBe(0);

    physics.removeBody(second);
    expect([physics.hasBody(second), runner.Core.PhysicsRefsFilter.entities]).toEqual([false, [newcomer]]);
    physics.createBody(second, { collider: { shape: ball } });
    run(1);
    expect(physics.overlapShape(ball, at(3, 0))).toEqual([second]);
  });

  test("collisions come by entity, once, and never name an entity that has gone", () => {
    const { entities, physics, hooks, add, run } = open(weightless);
    const gate = add({ type: "fixed", collider: { shape: box(1), sensor: true } });
    const mover = add({ position: at(-3, 0), velocity: at(30, 0), collider: { shape: ball } });
    const seen: unknown[] = [];
    hooks.after = () => {
      for (const { entity, other, started, sensor } of physics.collisions(mover))
        seen.push([entity, other, started, sensor, physics.overlapping(gate)]);
    };
    run(15);
    expect(seen).toEqual([
      [mover, gate, true, true, [mover]],
      [mover, gate, false, true, []],
    ]);

    // Both touch it in one step. The first removes it, and its id is reused.
    for (const x of [19.2, 20.8]) add({ type: "fixed", position: at(x, 0), collider: { shape: ball } });
    const bullet = add({ position: at(20, 0), collider: { shape: ball } });
    let hits = 0;
    hooks.after = () => {
      for (const _ of physics.collisions()) {
        hits++;
        entities.removeEntity(bullet);
        add({ position: at(40, 9), collider: { shape: ball } });
      }
    };
    run(3);
    expect(hits).toBe(1);

    const early = open();
    early.hooks.before = () => early.physics.collisions();
    expect(() => early.run(1)).toThrow("List `PhysicsStep`");
  });

  test("layers decide what collides, and what queries find", () => {
    const { physics, transform, add, run, floor } = open({ layers: ["ghost"] });
    const ground = floor();
    const ghost = add({
      position: at(0, 1),
      collider: { shape: ball, layer: "ghost", collidesWith: ["ghost"] },
    });
    const solid = add({ position: at(3, 1), collider: { shape: ball } });
    run(1);
    expect(physics.castRay(at(0, 5), at(0, -1), Infinity).entity).toBe(ghost);
    expect(physics.castRay(at(0, 5), at(0, -1), 9, { layers: ["default"] }).entity).toBe(ground);
    const hit = physics.castShape(ball, at(3, 5), at(0, -1), 9, { exclude: solid });
    expect([hit.entity, hit.distance, hit.point.x, hit.point.y, hit.normal.y]).toEqual(
      [ground, 4.5, 3, 0, 1].map((value) => expect.closeTo(value, 2)),
    );
    run(60);
    expect([transform.positionY[ghost] < -1, transform.positionY[solid] > 0]).toEqual([true, true]);
    physics.setLayer(solid, "ghost", []);
    run(60);
    expect(transform.positionY[solid]).toBeLessThan(-1);
  });

  test("joints hold, stop at their limits and follow their motors", () => {
    const { entities, physics, transform, add, run } = open();
    const hook = add({ type: "fixed" });
    const [slider, weight] = [0, 0].map(() => add({ collider: { shape: ball, collidesWith: [] } }));
    const rail = physics.createJoint(hook, slider, { type: "prismatic", axis: at(1, 0), limits: [0, 2] });
    const rope = physics.createJoint(hook, weight, { type: "rope", length: 1.5 });
    physics.setMotor(rail, { velocity: 3, damping: 100 });
    run(90);
    expect([transform.positionX[slider], transform.positionY[slider], transform.positionY[weight]]).toEqual(
      [2, 0, -1.5].map((value) => expect.closeTo(value, 1)),
    );
    entities.removeEntity(rope);
    run(30);
    expect(transform.positionY[weight]).toBeLessThan(-2);
  });

  test("a character climbs a step, stops at a wall and trips a sensor", () => {
    const { physics, hooks, transform, add, run, floor } = open();
    floor();
    add({ type: "fixed", position: at(4, 0), collider: { shape: box(2, 0.2) } });
    const wall = add({ type: "fixed", position: at(6, 2), collider: { shape: box(1, 2) } });
    const zone = add({ type: "fixed", position: at(4.5, 1), collider: { shape: box(0.5), sensor: true } });
    const shape = { type: "capsule", radius: 0.3, halfHeight: 0.5 };
    const hero = add({ type: "kinematic", position: at(0, 0.9), collider: { shape } });
    let move: any;
    hooks.before = () => {
      move = physics.moveCharacter(hero, at(0.1, -0.02), { stepHeight: 0.3 });
    };
    run(90);
    expect([transform.positionX[hero], transform.positionY[hero]]).toEqual(
      [4.7, 1].map((n) => expect.closeTo(n, 1)),
    );
    expect(move.grounded).toBe(true);
    expect(move.hits.find(({ entity }) => entity === wall).normal.x).toBeCloseTo(-1);
    expect(physics.overlapping(zone)).toEqual([hero]);
  });

  test("a difference that only Rapier holds changes the hash", () => {
    const [one, two] = [open(), open()];
    for (const { add } of [one, two]) add({ collider: { shape: ball } });
    expect(one.runner.hash()).toBe(two.runner.hash());
    two.physics.setVelocity(0, at(1, 0));
    expect(one.runner.hash()).not.toBe(two.runner.hash());
    one.runner.restore(two.runner.snapshot());
    expect([one.runner.hash(), one.physics.velocity(0).x]).toEqual([two.runner.hash(), 1]);
  });

  test("outlines lie where the colliders do", () => {
    const options = {
      meshes: { edge: { type: "polyline", points: is3d ? [0, 0, 0, 2, 1, 0] : [0, 0, 2, 1] } },
    } as const;
    const { runner, physics, add } = open(options);
    const quarterTurn = is3d ? { x: 0, y: 0, z: 1, w: 1 } : Math.PI / 2;
    const body = add({
      position: at(10, 0),
      rotation: quarterTurn,
      collider: { shape: box(2, 1), offset: at(3, 0) },
    });
    physics.createCollider(body, { shape: { type: "capsule", radius: 1, halfHeight: 2 }, sensor: true });
    add({ type: "fixed", collider: { shape: { type: "mesh", name: "edge" } } });
    const bounds = colliderOutlines(runner.Core, options).map(({ entity, sensor, bodyType, lines }) => {
      const [xs, ys] = [0, 1].map((axis) => lines.filter((_, index) => index % (is3d ? 3 : 2) === axis));
      const edges = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
      return [entity, sensor, bodyType, ...edges.map((edge) => Math.round(edge * 100) / 100 + 0)];
    });
    expect(bounds).toEqual([
      [0, false, "dynamic", 9, 11, 1, 5],
      [0, true, "dynamic", 7, 13, -1, 1],
      [2, false, "fixed", 0, 2, 0, 1],
    ]);
  });

  test.each([
    [{ position: at(Number.NaN, 0) }, "`position.x` is NaN"],
    [{ velocity: at(0, 1e39) }, "`velocity.y` is 1e+39"],
    [{ postion: at(0, 0) }, "Did you mean `position`?"],
    [{ type: "static" }, "`static` is not a type of body"],
    [{ collider: { shape: { type: "ball", radius: 0 } } }, "`radius` is 0. It must be above 0"],
    [{ collider: { shape: ball, layer: "wall" } }, "`wall` is not in `physics.layers`"],
    [{ collider: { shape: { type: "mesh", name: "hill" } } }, "`hill` is not in `physics.meshes`"],
    [{ collider: {} }, "is not a shape"],
  ])("%j is refused, and leaves nothing behind", (options, message) => {
    const { runner, entities, physics } = open();
    const entity = entities.createEntity();
    const hash = runner.hash();
    expect(() => physics.createBody(entity, options)).toThrow(message);
    expect(runner.hash()).toBe(hash);
  });

  test("bad settings are refused by name", () => {
    expect(() => open({ gravty: at(0, 0) })).toThrow("Did you mean `gravity`?");
    expect(() => open({ layers: [..."abcdefghijklmnop"] })).toThrow("more than 15");
    expect(() => open({ meshes: { hill: { type: "polyline", points: [1] } } })).toThrow(
      "`physics.meshes.hill.points`",
    );
    expect(() => new Runner()).toThrow(`await startPhysics${type.slice(-2)}(RAPIER)`);
    expect(() => new (runnerClass("{}"))({ physics: {} })).toThrow(
      "`physics` needs a schema with `simulationType",
    );
  });
});
