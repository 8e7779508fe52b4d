import fc from "fast-check";
import { expect, test } from "vitest";
import { defineWorld } from "../define-world.ts";
import { EntitiesManager } from "../entities/entities-manager.ts";
import { Bullet, Position } from "../fixtures/code-gen/core.ts";
import { MovingPrefab } from "../fixtures/code-gen/prefabs.ts";
import type { SkirmishCore } from "../fixtures/code-gen/runner.ts";
import skirmish from "../fixtures/game.ts";
import { event, frame, named, runnerFor, SEED, skirmishFrame, systemOf } from "../fixtures/worlds.ts";
import { PRNG } from "../systems/prng.ts";
import { createWorldGame } from "../world-game.ts";
import { WorldReplica } from "./world-replica.ts";

const game = createWorldGame(skirmish, { sync: "state" });

function play(ticks: number) {
  const simulation = game.create(SEED);
  const feed = simulation.openFeed();
  const replica = new WorldReplica<SkirmishCore>();
  const sent: Uint8Array[] = [];
  for (let tick = 0; tick < ticks; tick++) {
    simulation.step(skirmishFrame(tick));
    const update = feed.advance(tick, ["ann"]);
    sent.push((tick === 0 ? update.snapshot("ann") : update.delta("ann"))!);
    replica.apply(sent[tick]);
  }
  return { simulation, feed, replica, sent };
}

test("a replica has a working Core, with no game code", () => {
  const { simulation, replica } = play(40);
  const [here, there] = [simulation.state, replica.state];
  expect(replica.hash()).toBe(simulation.hash());
  expect(there.Position).not.toBeInstanceOf(Position);
  expect([...there.Bullets]).toEqual([...here.Bullets]);
  const bullet = there.Bullets.entities[3];
  expect(there.Position.getCursor(bullet).x).toBe(here.Position.unsafe.x[bullet]);
  expect(there.entities.hasComponent(bullet, Bullet)).toBe(true);
  expect(there.entities.resolve(there.Player.ship[1])).toBe(1);
  expect(there.Match.luck).toBe(here.Match.luck);
  expect(there.Match.luck).toBeGreaterThan(0);
  expect(there.Player.id[1]).toEqual(here.Player.id[1]);
  expect([replica.slotOf("bob"), replica.slotOf("cy")]).toEqual([1, undefined]);
});

test("nothing that is sent depends on the seed but through the state", () => {
  const sentWith = (seed: Uint8Array) => {
    const simulation = game.create(seed);
    simulation.step(frame(0));
    return [simulation.openFeed().advance(0, ["ann"]).snapshot("ann"), simulation.hash()];
  };
  expect(sentWith(SEED)).toEqual(sentWith(new Uint8Array(16)));
});

test("a simulation that is overwritten from a replica predicts the server's next state", () => {
  const { simulation, replica } = play(30);
  const predicted = game.createBlank(SEED);
  predicted.overwrite(replica);
  for (let tick = 30; tick < 70; tick++)
    for (const each of [simulation, predicted]) each.step(skirmishFrame(tick));
  expect(predicted.hash()).toBe(simulation.hash());
  predicted.overwrite(replica);
  expect(() => predicted.step(frame(30, event("ann", "Fire", { angle: 666 })))).toThrow("jammed");
  expect(predicted.describeDifference(replica)).toBeUndefined();
});

test("a snapshot keeps the Core if the schema is the same, and replaces it if not", () => {
  const { replica, sent } = play(30);
  const core = replica.state;
  replica.apply(sent[0]);
  expect(replica.state).toBe(core);
  expect([core.Bullets.length, replica.hash()]).toEqual([0, play(1).simulation.hash()]);
  const other = createWorldGame(
    defineWorld({ runner: runnerFor("singletons: { Wind: { speed: int8 } }") }),
  ).create(SEED);
  other.state.Wind.speed = -3;
  replica.apply(other.openFeed().advance(0, []).snapshot("ann")!);
  expect((replica.state as any).Wind.speed).toBe(-3);
  expect(() => game.create(SEED).overwrite(replica)).toThrow(/differ in schema/);
});

test("entities in straight motion cost a few bytes an update, however many there are", () => {
  const simulation = game.create(SEED);
  const entities = simulation.state.entities as EntitiesManager;
  for (let made = 0; made < 1000; made++) {
    MovingPrefab.create(entities, {
      Position: { x: 600 + made / 7, y: 700 },
      Velocity: { x: made / 11, y: -3.3 },
    }).build();
  }
  const feed = simulation.openFeed();
  const sizes = Array.from({ length: 20 }, (_, tick) => {
    simulation.step(frame(tick));
    return feed.advance(tick, ["ann"]).delta("ann")!.length;
  });
  expect(Math.max(...sizes.slice(2))).toBeLessThan(20);
});

test("a world at rest costs a byte an update, and viewers share it", () => {
  const { feed } = play(5);
  const update = feed.advance(5, ["ann", "bob"]);
  expect(update.delta("ann")).toHaveLength(1);
  expect(update.delta("bob")).toBe(update.delta("ann"));
});

test("damaged bytes are refused as malformed or read, and a snapshot heals either", () => {
  const { sent } = play(8);
  const healthy = play(1).simulation.hash();
  expect(() => new WorldReplica().apply(sent[1])).toThrow(/no snapshot to follow/);
  expect(() => new WorldReplica().state).toThrow(/first snapshot/);
  fc.assert(
    fc.property(fc.nat(7), fc.nat(), fc.nat(255), fc.boolean(), (index, at, byte, cut) => {
      const replica = new WorldReplica();
      for (const update of sent.slice(0, index)) replica.apply(update);
      const position = at % sent[index].length;
      try {
        replica.apply(cut ? sent[index].slice(0, position) : sent[index].with(position, byte));
        expect(cut).toBe(false);
      } catch (error) {
        expect(error).toMatchObject({ code: "malformed" });
      }
      replica.apply(sent[0]);
      expect(replica.hash()).toBe(healthy);
    }),
    { seed: 1, numRuns: 400 },
  );
});

const ODD_VALUES = [0, -0, 1, -1, 0.1, 255, 4e9, -2e9, 1e300, Infinity, -Infinity, Number.NaN];

test.each([1, 32, 33, 64, 65, 256])(
  "replicas that join at any time follow random edits of %i components",
  (count) => {
    const types = [
      "float32",
      "uint8",
      "int8",
      "float64",
      "uint16[3]",
      "uint32",
      "int32",
      "int16",
      "float32[2]",
    ];
    const bodies = Array.from({ length: count }, (_, id) => (id % 10 === 9 ? "" : `v: "${types[id % 10]}"`));
    const yaml = `components: {${bodies.map((body, id) => `C${id}: {${body}}`)}}
playerResources: { R: { v: float32 } }
filters: { Last: { include: [C${count - 1}] } }`;
    const classes = bodies.map((_, id) => named(`C${id}`));
    const meddle = systemOf(
      [PRNG, EntitiesManager, named("R"), ...classes],
      (_, random: PRNG, entities: EntitiesManager, resource, ...components) => {
        const draw = (limit: number) => random.getRandomInt(0, limit);
        for (let edits = draw(3) * 20; edits > 0; edits--) {
          const [entity, id] = [draw(100), draw(2) ? count - 1 - draw(Math.min(count, 10)) : draw(count)];
          const value = draw(2) ? ODD_VALUES[draw(ODD_VALUES.length)] : random.getFloat() * 500;
          const array = components[id].unsafe.v;
          const choice = draw(10);
          if (choice < 2) entities.addComponent(entities.createEntity(), classes[id]);
          else if (choice === 2) entities.removeEntity(entity);
          else if (choice === 3) entities.removeComponent(entity, classes[id]);
          else if (choice < 7 && entities.isAlive(entity)) entities.addComponent(entity, classes[id]);
          // Whether or not the entity has the component.
          if (typeof array?.[entity] === "number") array[entity] = value;
          else array?.[entity]?.fill(value, draw(2));
          resource.v[draw(40)] = value;
        }
      },
    );
    const definition = defineWorld({
      runner: runnerFor(yaml),
      systems: [meddle],
      sync: "state",
      config: { maxPlayers: 40 },
    });
    const world = createWorldGame(definition);
    fc.assert(
      fc.property(fc.uint8Array({ minLength: 16, maxLength: 16 }), fc.nat(40), (seed, joinTick) => {
        const simulation = world.create(seed);
        const early = world.create(seed);
        early.step(frame(0));
        const feed = simulation.openFeed();
        const replicas: WorldReplica<any>[] = [];
        for (let tick = 0; tick < 50; tick++) {
          simulation.step(frame(tick));
          if (tick === 44) simulation.overwrite(early);
          if (tick % 7 === 6 && tick !== joinTick) continue;
          const update = feed.advance(tick, ["any"]);
          for (const replica of replicas) replica.apply(update.delta("any")!);
          if (tick === 0 || tick === joinTick)
            replicas[replicas.push(new WorldReplica()) - 1].apply(update.snapshot("any")!);
          for (const replica of replicas) {
            expect(replica.hash()).toBe(simulation.hash());
            expect(replica.state.Last.entities.join()).toBe(simulation.state.Last.entities.join());
          }
        }
        for (const replica of replicas) expect(simulation.describeDifference(replica)).toBeUndefined();
      }),
      { seed: count, numRuns: 4 },
    );
  },
);
