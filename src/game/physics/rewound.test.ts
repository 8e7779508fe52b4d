import { describe, expect, it, onTestFinished } from "vitest";
import { ECSSystem, Match } from "../world/index.ts";
import { at, ball, box, engines, runnerClass } from "./fixtures/scene.ts";
import { Physics2d } from "./physics2d.ts";
import { Physics3d } from "./physics3d.ts";

describe.each(["physics2d", "physics3d"] as const)("queries of what was seen, in %s", (type) => {
  const is3d = type === "physics3d";
  const transform = { schemaName: is3d ? "Transform3d" : "Transform2d", id: 0 };
  const turn = (angle: number) =>
    is3d ? { x: 0.2 * angle, y: 0, z: Math.sin(angle / 2), w: Math.cos(angle / 2) } : angle;
  const near = (value) =>
    JSON.parse(JSON.stringify(value), (_, part) =>
      typeof part === "number" ? expect.closeTo(part, 1) : part,
    );

  /** A runner's systems see the start of the tick, so what `inTick` changes is what the player has not seen. */
  function open(history: any = [transform]) {
    const given: any = {};
    class Probe {
      constructor(physics, match) {
        Object.assign(given, { physics, match });
      }
      update = () => given.work?.(given.match.seenBy({ meta: {} }));
    }
    ECSSystem(is3d ? Physics3d : Physics2d, Match)(Probe);
    const Runner = runnerClass(`simulationType: ${type}`);
    const runner = new Runner({
      systems: [Probe],
      engine: engines[type],
      history,
      physics: { layers: ["glass"] },
    });
    onTestFinished(() => runner.dispose());
    const add = (body) =>
      given.physics.createBody(runner.entities.createEntity(), { type: "kinematic", ...body });
    const inTick = (work) => {
      runner.step();
      given.work = work;
      runner.step();
      given.work = undefined;
    };
    return { physics: given.physics, entities: runner.entities, add, inTick };
  }

  it("give what they gave before a body of two colliders was moved and turned", () => {
    const { physics, add, inTick } = open();
    const body = add({ position: at(5, 0), rotation: turn(0.4), collider: { shape: box(1, 0.5) } });
    physics.createCollider(body, { shape: ball, offset: at(0.5, 2), rotation: turn(1) });
    add({ type: "fixed", position: at(9, 0), collider: { shape: box(0.5, 9) } });
    const ask = (filter) =>
      [0, 0.3, 2, 5].flatMap((y) => [
        physics.castRay(at(0, y), at(1, 0), 20, filter),
        physics.castShape(ball, at(0, y), at(1, 0), 20, filter),
        physics.castShape(box(0.6, 0.1), at(0, y), at(1, 0), 20, { ...filter, rotation: turn(0.9) })
          ?.distance,
        physics.overlapShape(box(0.8, 0.1), at(4, y), { ...filter, rotation: turn(0.3) }),
      ]);
    let [before, after]: any[] = [];
    inTick((seen) => {
      before = ask({});
      physics.teleport(body, at(2, 5), turn(-1.3));
      after = ask({ seen });
    });
    expect(new Set(before.map((hit) => hit?.collider))).toEqual(new Set([0, 1, 2, undefined]));
    expect(after.map((found) => found ?? null)).toEqual(near(before));
  });

  it("keep to the filter, and pass over what is new, gone, or in the place of what is gone", () => {
    const { physics, entities, add, inTick } = open();
    const colliders = [{}, {}, { sensor: true }, { layer: "glass" }, {}];
    const bodies = colliders.map((more, x) =>
      add({ position: at(2 * x + 2, 0), collider: { shape: ball, ...more } }),
    );
    inTick((seen) => {
      for (const body of bodies) physics.teleport(body, at(0, 9));
      entities.removeEntity(bodies[0]);
      expect(add({ position: at(1, 0), collider: { shape: ball } })).toBe(bodies[0]);
      const filters = [
        {},
        { exclude: 1 },
        { exclude: 1, sensors: true },
        { exclude: 1, layers: ["default"] },
      ];
      const met = filters.map(
        (filter) => physics.castRay(at(0, 0), at(1, 0), 20, { ...filter, seen }).entity,
      );
      expect(met).toEqual([1, 3, 2, 4]);
      expect(seen.entities(transform)).toEqual([1, 2, 3, 4]);
      expect([seen.get(0, transform), seen.get(1, transform).positionX]).toEqual([undefined, 4]);
    });
  });

  it("say what is missing", () => {
    const { physics, inTick } = open([{ schemaName: "PhysicsRefs" }]);
    const cast = (seen) => () => physics.castRay(at(0, 0), at(1, 0), 1, { seen });
    inTick((seen) => expect(cast(seen)).toThrow(/does not remember `Transform.d`/));
    expect(cast({})).toThrow(/match.seenBy/);
    expect(() => open(["Position"])).toThrow(/`history\[0\]` is not one of this world's components/);
  });
});
