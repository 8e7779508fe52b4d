import fc from "fast-check";
import {
  AbstractInputProvider,
  ECSConfig,
  ECSRunner,
  EntitiesManager,
  encodeString,
  Prefab,
  readString,
  writeString,
} from "tickwork";
import { describe, expect, test } from "vitest";
import * as core from "./fixtures/code-gen/core.ts";
import { BulletsPrefab, MovingPrefab } from "./fixtures/code-gen/prefabs.ts";
import { SkirmishRunner } from "./fixtures/code-gen/runner.ts";
import { Fired, JAMMING_ANGLE, signals, systems } from "./fixtures/game.ts";
import { named, runnerFor, systemOf } from "./fixtures/worlds.ts";

const { Position, Velocity, Pilot, Frozen, Move, Fire, PlayerJoined, SetPhase, Rename } = core;

function skirmish(seed = 1) {
  const runner = new SkirmishRunner({ systems, signals, seed });
  runner.step([{ input: PlayerJoined, data: { slot: 0 } }]);
  return runner;
}

/** Members of the base classes are what a client with no game code gets. */
class BareRunner extends SkirmishRunner {
  static override readonly classes = {};
}

describe.each([SkirmishRunner, BareRunner])("the Core of a %o", (Runner) => {
  test("a component has raw arrays, independent cursors and set", () => {
    const { Core, entities } = new Runner({ config: { maxEntities: 100 } });
    const [a, b] = [1, 2].map((x) => Prefab.create(entities).with(Position, { x, y: 5 }).build());
    const [first, second] = [Core.Position.getCursor(a), Core.Position.getCursor(b)];
    first.x += second.x;
    Core.Position.set(b, { y: 0.1, x: undefined });
    expect([first.x, first.y, second.x, second.y]).toEqual([3, 5, 2, Math.fround(0.1)]);
    expect(Core.Position.unsafe.x).toEqual(Float32Array.from({ length: 100 }, (_, at) => [3, 2][at] ?? 0));
    expect([Core.Position.has(a), Core.Velocity.has(a)]).toEqual([true, false]);
    expect(() => Core.Position.set(a, { xx: 1 } as any)).toThrow(
      "`Position` has no field `xx`. Did you mean `x`?",
    );
  });

  test("an array field is a view of each entity's elements, however many there are", () => {
    const { Core, entities } = new Runner();
    const prefab = Prefab.create(entities).with(Pilot, { name: [1, 2, 3] });
    const last = Array.from({ length: 1024 }, () => prefab.build()).at(-1)!;
    Core.Pilot.getCursor(last).name[7] = 9;
    expect([...Core.Pilot.unsafe.name[last]]).toEqual([1, 2, 3, 0, 0, 0, 0, 9]);
    Core.Pilot.set(last, { name: Uint8Array.of(4) });
    expect([...Core.Pilot.unsafe.name[last], ...Core.Pilot.unsafe.name[last - 1]].join("")).toBe(
      "4000000012300000",
    );
    expect(() => Core.Pilot.set(0, { name: new Uint8Array(9) })).toThrow("at most 8 numbers");
  });

  test("singletons and player resources are state", () => {
    const runner = new Runner({ config: { maxPlayers: 3 } });
    const { Match, Player } = runner.Core;
    const empty = runner.snapshot();
    Match.phase = 258;
    Match.podium[2] = 7;
    Player.shots[2] = 5;
    Player.id[2][15] = 1;
    const read = () => [Match.phase, Match.podium.join(), Player.shots.join(), Player.id[2][15]];
    const filled = runner.snapshot();
    runner.restore(empty);
    expect(read()).toEqual([0, "0,0,0", "0,0,0", 0]);
    runner.restore(filled);
    expect(read()).toEqual([2, "0,0,7", "0,0,5", 1]);
  });
});

test("generated classes are numbered in order, and are the members of Core", () => {
  const runner = new SkirmishRunner();
  expect(runner).toBeInstanceOf(ECSRunner);
  expect([Position.id, Velocity.id, Frozen.id]).toEqual([0, 1, 4]);
  expect(runner.Core.Moving).toBeInstanceOf(core.Moving);
  expect(runner.Core.Frozen.unsafe).toEqual({});
});

test("a filter's prefab has its included components, and takes more", () => {
  const { Core, entities } = new SkirmishRunner();
  const ship = MovingPrefab.create(entities, { Velocity: { y: 2 } })
    .with(Velocity, { x: 1 })
    .build();
  const mine = MovingPrefab.create(entities).with(Frozen).build();
  const bullet = BulletsPrefab.create(entities).build();
  expect([[...Core.Moving], [...Core.Bullets], entities.hasComponent(mine, Frozen)]).toEqual([
    [ship],
    [bullet],
    true,
  ]);
  expect([Core.Velocity.unsafe.x[ship], Core.Velocity.unsafe.y[ship]]).toEqual([1, 2]);
});

test("components are matched by name, and what is no entity has nothing", () => {
  const { entities } = new SkirmishRunner();
  const entity = entities.createEntity();
  entities.addComponent(entity, Object.assign(named("Velocity"), { id: 0 }));
  expect([entities.hasComponent(entity, Velocity), entities.hasComponent(entity, Position)]).toEqual([
    true,
    false,
  ]);
  expect(() => entities.addComponent(entity, named("Velocty"))).toThrow("Did you mean `Velocity`?");
  for (const odd of [undefined, null, Number.NaN, 0.5, -1, 2 ** 32, 5000] as number[]) {
    entities.removeEntity(odd);
    entities.removeComponent(odd, Velocity);
    expect([entities.isAlive(odd), entities.hasComponent(odd, Velocity), entities.ref(odd)]).toEqual([
      false,
      false,
      0,
    ]);
  }
  expect(entities.hasComponent(entity, Velocity)).toBe(true);
});

test.each([0, 255, 256, 4095, 4096, 65_535, 65_536, 2 ** 20 - 1])(
  "a ref to entity %i outlasts 1,000 reuses of its id",
  (id) => {
    const { entities } = new (runnerFor("components: { Tag: }"))({ config: { maxEntities: id + 1 } });
    for (let made = 0; made <= id; made++) entities.createEntity();
    const [stored] = Uint32Array.of(entities.ref(id));
    expect([entities.resolve(stored), entities.resolve(0)]).toEqual([id, undefined]);
    let wrong = 0;
    for (let reuse = 0; reuse < 1000; reuse++) {
      entities.removeEntity(id);
      const fresh = entities.ref(entities.createEntity());
      if (entities.resolve(stored) !== undefined || entities.resolve(fresh) !== id) wrong++;
    }
    expect(wrong).toBe(0);
  },
);

test("the hash depends on the state, not on how it came about", () => {
  const [plain, busy] = [new SkirmishRunner(), new SkirmishRunner()];
  for (const { entities } of [plain, busy]) MovingPrefab.create(entities).build();
  busy.entities.setComponent(0, Pilot, { slot: 3, name: [1] });
  expect(busy.hash()).not.toBe(plain.hash());
  busy.entities.removeComponent(0, Pilot);
  expect(busy.hash()).toBe(plain.hash());
});

test("config has defaults, and refuses mistakes by name", () => {
  const seen: ECSConfig[] = [];
  new SkirmishRunner({ systems: [systemOf([ECSConfig], (_, config) => seen.push(config))] }).step();
  expect({ ...seen[0] }).toEqual({ maxEntities: 1024, maxPlayers: 4, tickRate: 60, frameLength: 1 / 60 });
  expect(new SkirmishRunner({ config: new ECSConfig({ tickRate: 20 }) }).config.frameLength).toBe(0.05);
  const make = (options: any) => () => new SkirmishRunner(options);
  expect(make({ config: { maxEntites: 5 } })).toThrow("Did you mean `maxEntities`?");
  expect(make({ config: { maxPlayers: 256 } })).toThrow("from 1 to 255");
  expect(make({ config: { tickRate: 0 } })).toThrow("`tickRate` is 0");
  expect(make({ system: [] })).toThrow("Did you mean `systems`?");
  expect(make({ seed: "lucky" })).toThrow("`seed`");
});

describe("inputs", () => {
  function listen(input: any) {
    const seen: [number, unknown][][] = [];
    const listener = systemOf([AbstractInputProvider], (tick, inputs: AbstractInputProvider) => {
      seen.push(inputs.collectTickRPCs(tick, input).map(({ data, meta }) => [meta.playerSlot, data]));
      expect(inputs.collectTickRPCs(tick - 1, input)).toEqual([]);
    });
    return { runner: new SkirmishRunner({ systems: [listener] }), seen };
  }

  test("come by slot and then as sent, for one tick", () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(0, 1, 2, 3, 255)), (slots) => {
        const { runner, seen } = listen(Fire);
        runner.step(slots.map((playerSlot, angle) => ({ input: Fire, data: { angle }, playerSlot })));
        runner.step();
        expect(seen).toEqual([
          slots.map((slot, angle) => [slot, { angle }] as const).sort((a, b) => a[0] - b[0]),
          [],
        ]);
      }),
      { seed: 1 },
    );
  });

  test("the latest held one wins, rounded", () => {
    const { runner, seen } = listen(Move);
    runner.step([
      { input: Move, data: { x: 1 } },
      { input: "Move", data: { x: 0.1, y: Number.NaN } },
    ]);
    expect(seen).toEqual([[[0, { x: Math.fround(0.1), y: 0 }]]]);
  });

  test("array fields arrive as typed arrays", () => {
    const { runner, seen } = listen(Rename);
    runner.step([{ input: Rename, data: { name: [65] }, playerSlot: 2 }]);
    expect(seen).toEqual([[[2, { name: encodeString("A", 8) }]]]);
  });

  test("a mistaken one is refused before the tick runs", () => {
    const { runner } = listen(Move);
    expect(() => runner.step([{ input: "Mvoe" }])).toThrow("Did you mean `Move`?");
    expect(() => runner.step([{ input: Move, playerSlot: 4 }])).toThrow("`maxPlayers` (4)");
    expect(() => runner.step([{ input: SetPhase, playerSlot: 0 }])).toThrow("255 for the server");
    expect(runner.tick).toBe(0);
  });
});

test("signals fire after the tick, predicted and then verified, and not if it fails", () => {
  const runner = skirmish();
  const fired = runner.signal(Fired);
  const heard: unknown[] = [];
  const stop = fired.Predicted.subscribe((event) => heard.push(["predicted", event]));
  fired.Verified.subscribe((event) => heard.push(["verified", event, runner.tick]));
  fired.Cancelled.subscribe((event) => heard.push(["cancelled", event]));
  runner.step([{ input: Fire }]);
  expect(() => runner.step([{ input: Fire, data: { angle: JAMMING_ANGLE } }])).toThrow("jammed");
  stop();
  runner.step([{ input: Fire }]);
  const data = { slot: 0 };
  expect(heard).toEqual([
    ["predicted", { tick: 1, data }],
    ["verified", { tick: 1, data }, 2],
    ["verified", { tick: 2, data }, 3],
  ]);
  expect(() => fired.emit(3, data)).toThrow("outside a tick");
  expect(() => new SkirmishRunner().signal(Fired)).toThrow("not in this runner's `signals`");
});

test("a snapshot carries the tick and the seed, so another runner has the same future", () => {
  const [first, second] = [skirmish(1), skirmish(2)];
  const play = (runner: SkirmishRunner) => {
    for (let tick = 0; tick < 30; tick++) runner.step([{ input: Fire, data: { angle: tick } }]);
    return [runner.tick, runner.hash()];
  };
  expect(play(first)).not.toEqual(play(second));
  first.step();
  second.restore(first.snapshot());
  expect(play(second)).toEqual(play(first));
});

test("a large world that fails keeps what was done to it between steps", () => {
  const [runner, twin] = [skirmish(), skirmish()];
  let firings = 0;
  runner.signal(Fired).Verified.subscribe(() => firings++);
  for (const each of [runner, twin]) {
    const { entities } = each;
    for (let tick = 0; tick < 50; tick++) {
      if (tick % 20 === 0)
        for (let made = 0; made < 300; made++)
          MovingPrefab.create(entities, { Velocity: { x: made } }).build();
      if (tick === 45) each.Core.Velocity.unsafe.y[7] = 9;
      each.step([{ input: Fire, data: { angle: tick } }]);
      if (each === runner && tick % 4 === 3)
        expect(() => each.step([{ input: Fire, data: { angle: JAMMING_ANGLE } }])).toThrow("jammed");
    }
  }
  expect([runner.hash(), firings]).toEqual([twin.hash(), 50]);
});

test("a system that fails on a replay is called out", () => {
  let broken = false;
  const flaky = systemOf([EntitiesManager], (tick, entities) => {
    for (let made = 0; tick === 0 && made < 1000; made++) entities.createEntity();
    if (broken && tick > 0) throw new Error("flaky");
  });
  const runner = new SkirmishRunner({ systems: [flaky] });
  for (let tick = 0; tick < 5; tick++) runner.step();
  broken = true;
  expect(() => runner.step()).toThrow(
    expect.objectContaining({ code: "not-deterministic", cause: new Error("flaky") }),
  );
});

test("a NaN is reported within a second, wherever it is", () => {
  const runner = new SkirmishRunner();
  runner.Core.Match.luck = Number.NaN;
  expect(() => {
    for (let tick = 0; tick < 60; tick++) runner.step();
  }).toThrow("`Match.luck` is NaN");
  const other = new (runnerFor('playerResources: { Aim: { path: "float32[3]" } }'))();
  other.Core.Aim.path[2].set([Infinity, -Infinity]);
  other.hash();
  other.Core.Aim.path[2][1] = Number.NaN;
  expect(() => other.hash()).toThrow("`Aim.path[1]` of slot 2 is NaN");
});

test("text in a byte array is cut between characters, and replaces what was there", () => {
  const field = encodeString("12345678", 8);
  expect(readString(field)).toBe("12345678");
  writeString(field, "é😀😀");
  expect([readString(field), field[6], field[7]]).toEqual(["é😀", 0, 0]);
});
