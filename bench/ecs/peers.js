import assert from "node:assert/strict";
import * as becsyLibrary from "@lastolivegames/becsy/lib/perf.js";
import { addComponent, addEntity, createWorld, query, removeComponent, removeEntity } from "bitecs";
import * as kootaLibrary from "koota";
import { firstValue, kindOf, queryOf } from "./cases.js";

const mapNames = (names, make) => Object.fromEntries(names.map((name) => [name, make(name)]));

/** A function that runs each step's entry in `systems`, with that step's component types. */
function tickOf(steps, types, systems) {
  const calls = steps.map((step) => [systems[kindOf(step)], queryOf(step).map((name) => types[name])]);
  return () => {
    for (const [system, terms] of calls) system(terms, terms[0], terms[1]);
  };
}

export function bitecs({ count, components, entities, steps }) {
  const world = createWorld();
  const types = mapNames(components, () => ({ value: new Float32Array(2 * count + 1) }));
  for (const has of entities) {
    const entity = addEntity(world);
    for (const name of has) {
      addComponent(world, entity, types[name]);
      types[name].value[entity] = firstValue(name);
    }
  }
  const tick = tickOf(steps, types, {
    add(terms, { value }) {
      const found = query(world, terms);
      for (let at = 0; at < found.length; at++) value[found[at]] += 1;
    },
    swap(terms, { value: first }, { value: second }) {
      const found = query(world, terms);
      for (let at = 0; at < found.length; at++) {
        const entity = found[at];
        const value = first[entity];
        first[entity] = second[entity];
        second[entity] = value;
      }
    },
    spawn(terms, type) {
      for (const _ of query(world, [types.A])) addComponent(world, addEntity(world), type);
      assert.equal(query(world, terms).length, count);
    },
    kill(terms) {
      for (const entity of query(world, terms)) removeEntity(world, entity);
      assert.equal(query(world, terms).length, 0);
    },
    give(terms, type) {
      for (const entity of query(world, [types.A])) addComponent(world, entity, type);
      assert.equal(query(world, terms).length, count);
    },
    take(terms, type) {
      for (const entity of query(world, terms)) removeComponent(world, entity, type);
      assert.equal(query(world, terms).length, 0);
    },
  });
  return {
    tick,
    sum: (name) => query(world, [types[name]]).reduce((sum, entity) => sum + types[name].value[entity], 0),
  };
}

export function koota({ count, components, entities, steps }) {
  const world = kootaLibrary.createWorld();
  const types = mapNames(components, () => kootaLibrary.trait({ value: 0 }));
  for (const has of entities) world.spawn(...has.map((name) => types[name]({ value: firstValue(name) })));
  const tick = tickOf(steps, types, {
    add(terms) {
      world.query(...terms).useStores(([{ value }], found) => {
        for (let at = 0; at < found.length; at++) value[found[at].id()] += 1;
      });
    },
    swap(terms) {
      world.query(...terms).useStores(([{ value: first }, { value: second }], found) => {
        for (let at = 0; at < found.length; at++) {
          const id = found[at].id();
          const value = first[id];
          first[id] = second[id];
          second[id] = value;
        }
      });
    },
    spawn(_terms, type) {
      for (const _ of world.query(types.A)) world.spawn(type);
      assert.equal(world.query(type).length, count);
    },
    kill(_terms, type) {
      for (const entity of world.query(type)) entity.destroy();
      assert.equal(world.query(type).length, 0);
    },
    give(_terms, type) {
      for (const entity of world.query(types.A)) entity.add(type);
      assert.equal(world.query(type).length, count);
    },
    take(_terms, type) {
      for (const entity of world.query(type)) entity.remove(type);
      assert.equal(world.query(type).length, 0);
    },
  });
  return {
    tick,
    sum: (name) => world.query(types[name]).reduce((sum, entity) => sum + entity.get(types[name]).value, 0),
    // It allows only a few worlds at once.
    close: () => world.destroy(),
  };
}

const BECSY_SYSTEMS = {
  add({ found }, type) {
    for (const entity of found.current) entity.write(type).value += 1;
  },
  swap({ found }, one, other) {
    for (const entity of found.current) {
      const first = entity.write(one);
      const second = entity.write(other);
      const { value } = first;
      first.value = second.value;
      second.value = value;
    }
  },
  spawn(system, type) {
    for (const _ of system.withA.current) system.createEntity(type);
  },
  kill({ found }) {
    for (const entity of found.current) entity.delete();
  },
  give({ withA }, type) {
    for (const entity of withA.current) entity.add(type);
  },
  take({ found }, type) {
    for (const entity of found.current) entity.remove(type);
  },
};

/** Its `tick` returns a promise. It brings queries up to date by itself, before each system. */
export async function becsy({ count, components, entities, steps }) {
  const { System, Type, World } = becsyLibrary;
  const types = mapNames(components, (name) =>
    Object.assign({ [name]: class {} }[name], { schema: { value: Type.float32 } }),
  );
  const systems = [];
  const addSystem = (queriesOf, execute) => {
    const previous = systems.at(-1);
    const name = `System${systems.length}`;
    const { [name]: Step } = {
      [name]: class extends System {
        constructor() {
          super();
          if (previous) this.schedule((schedule) => schedule.after(previous));
          Object.assign(this, queriesOf(this));
        }
        execute() {
          execute(this);
        }
      },
    };
    systems.push(Step);
  };
  for (const step of steps) {
    const terms = queryOf(step).map((name) => types[name]);
    const run = BECSY_SYSTEMS[kindOf(step)];
    addSystem(
      (system) => ({
        found: system.query((query) => query.current.with(...terms).write),
        withA: (step.spawn ?? step.give) && system.query((query) => query.current.with(types.A)),
      }),
      (system) => run(system, terms[0], terms[1]),
    );
  }
  const world = await World.create({
    defs: [Object.values(types), systems],
    maxEntities: 5 * count,
    maxLimboComponents: 5 * count,
    maxShapeChangesPerFrame: 10 * count,
  });
  let held;
  world.build((system) => {
    held = entities.map((has) =>
      system.createEntity(...has.flatMap((name) => [types[name], { value: firstValue(name) }])).hold(),
    );
  });
  return {
    tick: () => world.execute(),
    sum: (name) =>
      held.reduce((sum, entity) => sum + (entity.has(types[name]) ? entity.read(types[name]).value : 0), 0),
    close: () => world.terminate(),
  };
}
