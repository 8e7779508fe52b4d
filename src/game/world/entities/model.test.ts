import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { named, runnerFor, systemOf } from "../fixtures/worlds.ts";
import { EntitiesManager } from "./entities-manager.ts";

const MAX_ENTITIES = 150;
const TYPES = ["float32", "uint8", "int16", "float64", undefined, "uint16[3]", "uint32[5]"];

/** The guarantees, written the plainest way: a map of entities to maps of components to values. */
class Model {
  entities = new Map<number, { life: object; values: Map<number, number> }>();

  create() {
    let id = 0;
    while (this.entities.has(id)) id++;
    if (id >= MAX_ENTITIES) return undefined;
    this.entities.set(id, { life: {}, values: new Map() });
    return id;
  }

  matching({ include, exclude }: { include: number[]; exclude: number[] }) {
    return [...this.entities]
      .filter(([, { values }]) => include.every((c) => values.has(c)) && !exclude.some((c) => values.has(c)))
      .map(([id]) => id)
      .sort((a, b) => a - b);
  }

  copy() {
    const copy = new Model();
    for (const [id, { life, values }] of this.entities)
      copy.entities.set(id, { life, values: new Map(values) });
    return copy;
  }
}

describe.each([1, 32, 33, 64, 65, 256])("with %i components", (count) => {
  // Both sides of every boundary between mask words.
  const used = [
    ...new Set([0, 1, 4, 5, 6, 30, 31, 32, 63, 64, 254, 255, count - 1].filter((id) => id < count)),
  ];
  const last = count - 1;
  const filters = [
    { include: [0], exclude: [] },
    { include: [last], exclude: last > 0 ? [0] : [] },
    { include: [...new Set([0, last])], exclude: last > 31 ? [31] : [] },
    { include: [], exclude: [last] },
  ];
  const typeOf = (id: number) => TYPES[id % TYPES.length];
  const list = (ids: number[]) => `[${ids.map((id) => `C${id}`)}]`;
  const Runner = runnerFor(
    [
      "components:",
      ...Array.from({ length: count }, (_, id) => `  C${id}: {${typeOf(id) ? `v: "${typeOf(id)}"` : ""}}`),
      "filters:",
      ...filters.map((f, at) => `  F${at}: { include: ${list(f.include)}, exclude: ${list(f.exclude)} }`),
    ].join("\n"),
  );
  const classes = Array.from({ length: count }, (_, id) => Object.assign(named(`C${id}`), { id }));

  const entity = fc.oneof(fc.nat(6), fc.nat(MAX_ENTITIES + 20));
  const component = fc.oneof(fc.constantFrom(0, last), fc.constantFrom(...used));
  const filter = fc.nat(filters.length - 1);
  const { op } = fc.letrec<any>((tie) => ({
    edit: fc.oneof(
      fc.tuple(
        fc.constant("create"),
        fc.oneof(fc.constant(1), fc.nat(80)),
        fc.array(component, { maxLength: 3 }),
      ),
      fc.tuple(fc.constant("remove"), entity, fc.oneof(fc.constant(1), fc.nat(70))),
      fc.tuple(fc.constantFrom("add", "drop", "write"), entity, component),
      fc.tuple(fc.constant("read"), filter),
    ),
    loop: fc.tuple(
      fc.constant("loop"),
      filter,
      fc.array(
        fc.array(fc.oneof({ maxDepth: 2, depthIdentifier: "loop" }, tie("edit"), tie("edit"), tie("loop")), {
          maxLength: 3,
        }),
        { maxLength: 4 },
      ),
      fc.option(fc.nat(5)),
    ),
    op: fc.oneof(tie("edit"), tie("edit"), tie("loop")),
  }));

  function start(systems: any[] = []) {
    const runner = new Runner({ systems, config: { maxEntities: MAX_ENTITIES } });
    return { runner, core: runner.Core, entities: runner.entities, model: new Model() };
  }
  type Pair = ReturnType<typeof start>;

  function read({ core }: Pair, id: number, c: number): number {
    const value = core[`C${c}`].unsafe.v[id];
    return typeof value === "number" ? value : Math.max(...value);
  }

  function apply(pair: Pair, [kind, a, b, c]: any): unknown {
    const { entities, core, model } = pair;
    if (kind === "create") {
      for (let made = 0; made < a; made++) {
        const id = model.create();
        if (id === undefined) {
          const before = pair.runner.hash();
          expect(() => entities.createEntity()).toThrow(/maxEntities/);
          expect(pair.runner.hash()).toBe(before);
          return;
        }
        if (entities.createEntity() !== id) expect.fail(`the lowest free id is ${id}`);
        for (const part of b) apply(pair, ["add", id, part]);
      }
    } else if (kind === "remove") {
      for (let id = a; id < a + b; id++) {
        model.entities.delete(id);
        entities.removeEntity(id);
      }
    } else if (kind === "add") {
      const values = model.entities.get(a)?.values;
      if (values === undefined)
        return expect(() => entities.addComponent(a, classes[b])).toThrow(/not alive/);
      values.set(b, values.get(b) ?? 0);
      entities.addComponent(a, classes[b]);
    } else if (kind === "drop") {
      model.entities.get(a)?.values.delete(b);
      entities.removeComponent(a, classes[b]);
    } else if (kind === "write") {
      // Also to entities that lack the component, as careless systems do.
      const array = core[`C${b}`].unsafe.v;
      if (typeof array?.[a] === "number") array[a] = 7 + (a % 100);
      else array?.[a]?.fill(7 + (a % 100));
      if (model.entities.get(a)?.values.has(b)) model.entities.get(a)!.values.set(b, 7 + (a % 100));
    } else if (kind === "read") {
      expect(Array.from(core[`F${a}`].entities)).toEqual(model.matching(filters[a]));
    } else {
      loop(pair, a, b, c);
    }
  }

  function loop(pair: Pair, at: number, bodies: any[][], breakAfter: number | null): void {
    const { model } = pair;
    const waiting = model.matching(filters[at]).map((id) => ({ id, life: model.entities.get(id)!.life }));
    const nextDue = () => {
      const matching = new Set(model.matching(filters[at]));
      const isDue = ({ id, life }: any) => matching.has(id) && model.entities.get(id)!.life === life;
      while (waiting.length > 0 && !isDue(waiting[0])) waiting.shift();
      return waiting.shift()?.id;
    };
    let visits = 0;
    for (const id of pair.core[`F${at}`]) {
      if (id !== nextDue()) expect.fail(`entity ${id} was not due`);
      for (const step of bodies[visits] ?? []) apply(pair, step);
      if (visits++ === breakAfter) return;
    }
    expect(nextDue()).toBeUndefined();
  }

  function expectAgreement(pair: Pair): void {
    const { entities, core, model } = pair;
    const ids = Array.from({ length: MAX_ENTITIES + 2 }, (_, id) => id - 1);
    const describeOne = (isAlive: boolean, has: (c: number) => boolean, value: (c: number) => number) =>
      `${isAlive} ${used.filter(has).map((c) => `${c}=${typeOf(c) && value(c)}`)}`;
    const actual = ids.map((id) =>
      describeOne(
        entities.isAlive(id),
        (c) => entities.hasComponent(id, classes[c]),
        (c) => read(pair, id, c),
      ),
    );
    const expected = ids.map((id) => {
      const values = model.entities.get(id)?.values;
      return describeOne(
        values !== undefined,
        (c) => values?.has(c) ?? false,
        (c) => values!.get(c)!,
      );
    });
    expect(actual.join("\n")).toBe(expected.join("\n"));
    for (const [at, definition] of filters.entries()) {
      const matching = model.matching(definition);
      const found = core[`F${at}`];
      expect([found.length, found.entities.length]).toEqual([matching.length, matching.length]);
      expect([found.entities.join(), [...found].join(), ids.filter((id) => found.has(id)).join()]).toEqual(
        Array(3).fill(matching.join()),
      );
    }
  }

  const script = fc.array(op, { minLength: 4, maxLength: 14 });
  const check = (property: fc.IProperty<any>, numRuns: number) =>
    fc.assert(property, { seed: count, numRuns });

  test("entities, values, filters and loops that edit follow the model", () => {
    check(
      fc.property(script, (steps) => {
        const pair = start();
        for (const step of steps) apply(pair, step);
        expectAgreement(pair);
      }),
      120,
    );
  });

  test("a restore brings back entities, filters and the hash, and the future is then the same", () => {
    check(
      fc.property(script, script, (past, future) => {
        const pair = start();
        for (const step of past) apply(pair, step);
        const [snapshot, hash, model] = [pair.runner.snapshot(), pair.runner.hash(), pair.model.copy()];
        for (const step of future) apply(pair, step);
        expectAgreement(pair);
        const futureHash = pair.runner.hash();
        for (const other of [pair, start()]) {
          other.runner.restore(snapshot);
          other.model = model.copy();
          expect(other.runner.hash()).toBe(hash);
          expectAgreement(other);
          for (const step of future) apply(other, step);
          expect(other.runner.hash()).toBe(futureHash);
        }
      }),
      25,
    );
  });

  test("a tick that throws leaves no trace", () => {
    check(
      fc.property(script, script, (past, doomed) => {
        let run: (() => void) | undefined;
        const pair = start([systemOf([EntitiesManager], () => run?.())]);
        for (const step of past) apply(pair, step);
        pair.runner.step();
        const [hash, model] = [pair.runner.hash(), pair.model.copy()];
        run = () => {
          run = undefined;
          for (const step of doomed) apply(pair, step);
          throw new Error("doomed");
        };
        expect(() => pair.runner.step()).toThrow("doomed");
        pair.model = model;
        expect([pair.runner.tick, pair.runner.hash()]).toEqual([1, hash]);
        expectAgreement(pair);
      }),
      25,
    );
  });

  test("a ref resolves for as long as its own entity lives", () => {
    check(
      fc.property(script, script, (past, future) => {
        const pair = start();
        for (const step of past) apply(pair, step);
        const kept = [...pair.model.entities].map(([id, { life }]) => ({
          id,
          life,
          ref: pair.entities.ref(id),
        }));
        for (const step of future) apply(pair, step);
        expect(kept.map(({ ref }) => pair.entities.resolve(ref))).toEqual(
          kept.map(({ id, life }) => (pair.model.entities.get(id)?.life === life ? id : undefined)),
        );
      }),
      25,
    );
  });

  test("a NaN is named by component, field and entity", () => {
    const floats = Array.from({ length: count }, (_, id) => id).filter((id) =>
      typeOf(id)?.startsWith("float"),
    );
    check(
      fc.property(fc.constantFrom(floats[0], floats.at(-1)!), fc.nat(MAX_ENTITIES - 1), (c, id) => {
        const pair = start();
        apply(pair, ["create", MAX_ENTITIES - (id % 2), [c]]);
        fc.pre(pair.entities.isAlive(id));
        pair.core[`C${c}`].unsafe.v[id] = Number.NaN;
        expect(() => pair.runner.hash()).toThrow(`\`C${c}.v\` of entity ${id} is NaN`);
      }),
      10,
    );
  });
});
