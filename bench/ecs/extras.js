import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { getHeapSpaceStatistics } from "node:v8";
import { Prefab } from "../../dist/game/index.js";
import { elapsedUs, interleave, median, within } from "../measure.js";
import { caseOf } from "./cases.js";
import { generatedRunner, withSchemaFile } from "./generated.js";
import { tickwork } from "./tickwork.js";

const COUNTS = [1000, 10_000, 100_000];
const POINT = { x: "float32", y: "float32" };

/** What the standard cases leave out. */
export async function* extraRows(wanted) {
  if (wanted("allocation")) yield* allocation();
  for (const [name, rowsOf] of Object.entries({ cursors, prefabs, "many filters": manyFilters })) {
    let smaller;
    for (const count of COUNTS.filter((count) => wanted(`${name}, ${count}:`))) {
      const rows = await rowsOf(count);
      yield* rows;
      if (smaller)
        yield within(`${name}, ${count}: growth from ${count / 10}`, "us", rows[0].ours, smaller, 12);
      smaller = rows[0].ours;
    }
  }
  if (wanted("codegen")) yield* codegen();
}

/** New objects go here. The rest of the heap changes size by itself, as it is swept. */
const youngBytes = () =>
  getHeapSpaceStatistics().find((space) => space.space_name === "new_space").space_used_size;

/** Any object is at least 16 bytes, so under 1 byte a tick means that a tick allocates none. */
async function* allocation() {
  const ticks = 20_000;
  for (const style of ["indexed", "for…of"]) {
    const { tick } = await tickwork(caseOf("simple", 1000), style);
    // The first runs also allocate for the compiler, and the median passes over them.
    const samples = Array.from({ length: 21 }, () => {
      globalThis.gc();
      const before = youngBytes();
      for (let done = 0; done < ticks; done++) tick();
      return (youngBytes() - before) / ticks;
    });
    yield within(`allocation in a steady tick, ${style}`, "B", median(samples), 1);
  }
}

/** By schema. Every size runs on the same generated classes, as a game's code only ever meets one set. */
const runners = new Map();

async function movingWorld(count, filters = {}, components = {}) {
  const schema = JSON.stringify({
    components: { Position: POINT, Velocity: POINT, ...components },
    filters: { Moving: { include: ["Position", "Velocity"] }, ...filters },
  });
  if (!runners.has(schema)) runners.set(schema, await generatedRunner(schema));
  const Runner = runners.get(schema);
  const { Core, entities } = new Runner({ config: { maxEntities: count } });
  return { Core, entities, ...Runner.classes };
}

async function cursors(count) {
  const { Core, entities, Position, Velocity } = await movingWorld(count);
  const prefab = Prefab.create(entities).with(Position).with(Velocity, { x: 1, y: 1 });
  for (let made = 0; made < count; made++) prefab.build();
  const us = interleave({
    arrays() {
      const position = Core.Position.unsafe;
      const velocity = Core.Velocity.unsafe;
      for (const entity of Core.Moving) {
        position.x[entity] += velocity.x[entity];
        position.y[entity] += velocity.y[entity];
      }
    },
    cursors() {
      for (const entity of Core.Moving) {
        const position = Core.Position.getCursor(entity);
        const velocity = Core.Velocity.getCursor(entity);
        position.x += velocity.x;
        position.y += velocity.y;
      }
    },
    set() {
      const position = Core.Position.unsafe;
      const velocity = Core.Velocity.unsafe;
      for (const entity of Core.Moving) {
        Core.Position.set(entity, {
          x: position.x[entity] + velocity.x[entity],
          y: position.y[entity] + velocity.y[entity],
        });
      }
    },
  });
  assert.ok(Core.Position.unsafe.x.every((x, entity) => x > 0 && x === Core.Position.unsafe.y[entity]));
  return [
    within(`cursors, ${count}: against raw arrays`, "us", us.cursors, us.arrays, null),
    within(`cursors, ${count}: set against raw arrays`, "us", us.set, us.arrays, null),
  ];
}

async function prefabs(count) {
  const { Core, entities, Position, Velocity } = await movingWorld(count);
  const clear = () => {
    assert.deepEqual([Core.Moving.length, Core.Velocity.unsafe.x[count - 1]], [count, count - 1]);
    for (const entity of Core.Moving) entities.removeEntity(entity);
  };
  const us = interleave({
    byHand() {
      for (let made = 0; made < count; made++) {
        const entity = entities.createEntity();
        entities.addComponent(entity, Position);
        entities.addComponent(entity, Velocity);
        Core.Position.unsafe.x[entity] = Core.Velocity.unsafe.x[entity] = made;
        Core.Position.unsafe.y[entity] = Core.Velocity.unsafe.y[entity] = 0.5;
      }
      clear();
    },
    prefabs() {
      for (let made = 0; made < count; made++) {
        Prefab.create(entities)
          .with(Position, { x: made, y: 0.5 })
          .with(Velocity, { x: made, y: 0.5 })
          .build();
      }
      clear();
    },
  });
  return [within(`prefabs, ${count}: against adding by hand`, "us", us.prefabs, us.byHand, null)];
}

/** Each tick replaces a hundredth of the entities, and then reads every filter. */
async function manyFilters(count) {
  const tags = Array.from({ length: 100 }, (_, id) => `Tag${id}`);
  const replacing = async (filterCount) => {
    const filters = tags.slice(0, filterCount).map((tag) => [`With${tag}`, { include: ["Position", tag] }]);
    const world = await movingWorld(
      count,
      Object.fromEntries(filters),
      Object.fromEntries(tags.map((tag) => [tag, {}])),
    );
    const { Core, entities, Position } = world;
    const spawn = (id) =>
      Prefab.create(entities)
        .with(Position)
        .with(world[tags[id % tags.length]])
        .build();
    const read = filters.map(([name]) => Core[name]);
    for (let made = 0; made < count; made++) spawn(made);
    let next = 0;
    return () => {
      for (let left = count / 100; left > 0; left--, next = (next + 37) % count) {
        entities.removeEntity(next);
        spawn(next);
      }
      for (const filter of read) assert.equal(filter.entities.length, count / tags.length);
    };
  };
  const us = interleave({ one: await replacing(1), hundred: await replacing(100) });
  return [within(`many filters, ${count}: 100 against 1`, "us", us.hundred, us.one, null)];
}

/** The whole command, from the start of its process. */
async function* codegen() {
  const cli = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
  const ids = Array.from({ length: 200 }, (_, id) => id);
  const schema = [
    "components:",
    ...ids.map((id) => `  C${id}:\n    x: float32\n    y: float32\n    hp: uint16\n    name: uint8[16]`),
    "filters:",
    ...ids.slice(0, 50).map((id) => `  F${id}:\n    include: [C${id}, C${id + 1}]`),
  ].join("\n");
  const samples = await withSchemaFile(schema, (path) =>
    Array.from({ length: 5 }, () => {
      rmSync(join(path, "../code-gen"), { recursive: true, force: true });
      return elapsedUs(() => execFileSync(process.execPath, [cli, "codegen", "-c", path])) / 1000;
    }),
  );
  yield within("codegen, 200 components", "ms", median(samples), 300);
}
