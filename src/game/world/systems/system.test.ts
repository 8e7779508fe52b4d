// biome-ignore lint/style/useImportType: an injected class must be imported as a value.
import { AbstractInputProvider, ECSSignal, ECSSystem, EntitiesManager, Prefab, Signal } from "tickwork";
import { expect, test } from "vitest";
import type { Velocity } from "../fixtures/code-gen/core.ts";
import * as core from "../fixtures/code-gen/core.ts";
import { SkirmishRunner } from "../fixtures/code-gen/runner.ts";
import { systemOf } from "../fixtures/worlds.ts";

@ECSSignal()
class Named extends Signal<{ name: Uint8Array } | undefined> {}

const run =
  (systems: any[], signals: any[] = []) =>
  () =>
    new SkirmishRunner({ systems, signals }).step();

test("systems run in order with the tick, and are given the world's own objects", () => {
  const calls: unknown[] = [];
  @ECSSystem()
  class Parent {
    constructor(
      readonly position: core.Position,
      readonly moving: core.Moving,
    ) {}
    update(tick: number) {
      calls.push([
        this.constructor.name,
        tick,
        this.position === runner.Core.Position,
        this.moving === runner.Core.Moving,
      ]);
    }
  }
  @ECSSystem()
  class Child extends Parent {}
  const runner: SkirmishRunner = new SkirmishRunner({ systems: [Child, Parent] });
  runner.step();
  runner.step();
  expect(calls).toEqual(
    [0, 1].flatMap((tick) => ["Child", "Parent"].map((name) => [name, tick, true, true])),
  );
});

test("decorating leaves Reflect as it was, and another library's metadata working", () => {
  expect("metadata" in Reflect).toBe(false);
  const keys: string[] = [];
  const theirs = (key: string) => () => void keys.push(key);
  Object.assign(Reflect, { metadata: theirs });
  try {
    @ECSSystem()
    class Spawner {
      constructor(readonly entities: EntitiesManager) {}
      update() {
        keys.push(`entity ${this.entities.createEntity()}`);
      }
    }
    run([Spawner])();
    expect([keys, (Reflect as any).metadata]).toEqual([["design:paramtypes", "entity 0"], theirs]);
  } finally {
    delete (Reflect as any).metadata;
  }
});

test("missing metadata names the system, the parameter and the setting", () => {
  class Bare {
    constructor(readonly position: core.Position) {}
    update() {}
  }
  ECSSystem()(Bare);
  expect(run([Bare])).toThrow(/Parameter 1 \(`position`\) of the system `Bare`.*emitDecoratorMetadata/);
});

test("what cannot be injected is explained", () => {
  @ECSSystem()
  class TypeOnly {
    constructor(
      readonly position: core.Position,
      readonly velocity: Velocity,
    ) {}
    update() {}
  }
  expect(run([TypeOnly])).toThrow(/Parameter 2 \(`velocity`\) of the system `TypeOnly`.*without `type`/);
  expect(run([systemOf([Named], () => {})])).toThrow(/is a `Named`.*listed in `signals`/);
  expect(run([systemOf([core.Move], () => {})])).toThrow("is a `Move`, which this world cannot inject");
  expect(run([class Idle {}])).toThrow("`Idle` has no `update(tick)`");
  expect(run([{ update() {} }])).toThrow("`systems[0]` is not a class");
  expect(run([], [class Plain {}])).toThrow("does not extend `Signal`");
  expect(run([], [Named, class Named extends Signal {}])).toThrow("Two signals are named `Named`");
});

test("a signal's data is copied when it is emitted", () => {
  const emitter = systemOf([Named], (tick, signal: Named) => {
    const name = Uint8Array.of(1, 2);
    signal.emit(tick, { name });
    name[0] = 9;
    signal.emit(tick, undefined);
  });
  const runner = new SkirmishRunner({ systems: [emitter], signals: [Named] });
  const heard: unknown[] = [];
  runner.signal(Named).Verified.subscribe(({ data }) => heard.push(data));
  runner.step();
  expect(heard).toEqual([{ name: [1, 2] }, undefined]);
});

test("a decorator without its parentheses is named", () => {
  class Idle {
    update() {}
  }
  const decorate = ECSSystem(Idle);
  // Lets it put `Reflect` back.
  decorate(Idle);
  expect(run([decorate])).toThrow("Write `@ECSSystem()` above one, with the parentheses");
  expect(run([], [ECSSignal()])).toThrow("Write `@ECSSignal()` above one");
});

test("a call that leaves out the tick fails, and does not lose its data unseen", () => {
  const calling = (call: (signal: any, inputs: any) => void) =>
    run([systemOf([Named, AbstractInputProvider], (_tick, signal, inputs) => call(signal, inputs))], [Named]);
  expect(calling((signal) => signal.emit({ name: [1] }))).toThrow("`Named.emit(tick, data)` needs the tick");
  expect(calling((signal) => signal.emitTo(0, { name: [1] }))).toThrow("`Named.emitTo(slot, tick, data)`");
  expect(calling((_, inputs) => inputs.collectTickRPCs(core.Move))).toThrow("needs the tick first");
});

test("a cursor or a singleton stands for its own fields, in a signal and in a write", () => {
  @ECSSignal()
  class Seen extends Signal<unknown> {}
  const runner = new SkirmishRunner({
    systems: [
      systemOf([Seen, core.Position, core.Match], (tick, seen: Seen, position: core.Position, match) => {
        seen.emit(tick, position.getCursor(ship));
        seen.emit(tick, { match });
      }),
    ],
    signals: [Seen],
  });
  const { Core, entities } = runner;
  Prefab.create(entities).with(core.Position, { x: 666 }).build();
  const ship = Prefab.create(entities).with(core.Position, { x: 1, y: 2 }).build();
  const heard: unknown[] = [];
  runner.signal(Seen).Verified.subscribe(({ data }) => heard.push(data));
  runner.step();
  expect(heard).toEqual([{ x: 1, y: 2 }, { match: { phase: 0, luck: 0, podium: [0, 0, 0] } }]);

  const cursor = Core.Position.getCursor(ship);
  const bullet = Prefab.create(entities).with(core.Position, cursor).with(core.Velocity).build();
  Core.Velocity.set(bullet, cursor);
  expect([Core.Position.unsafe.x[bullet], Core.Velocity.unsafe.y[bullet]]).toEqual([1, 2]);
  expect(() => Core.Velocity.set(bullet, { ...cursor, x: 3 })).toThrow("Spreading a cursor");
});
