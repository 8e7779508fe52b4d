// A contender has `tick()`, and `sum(component)` over the entities that have it.
import { firstValue, kindOf, queryOf } from "./cases.js";
import { ownCopy } from "./own-copy.js";

/**
 * The floor: typed arrays, and loops over the ranges in which the entities are known to lie.
 * With `listed` the loops go through a fixed array of ids, as any that serves a changing set must.
 */
export async function bare({ components, entities, steps }, { listed = false } = {}) {
  const column = (name) => Float32Array.from(entities, (has) => (has.includes(name) ? firstValue(name) : 0));
  const arrays = Object.fromEntries(components.map((name) => [name, column(name)]));
  const loops = [];
  for (const step of steps) {
    const ids = [];
    for (const [id, has] of entities.entries())
      if (queryOf(step).every((name) => has.includes(name))) ids.push(id);
    const [first, second] = queryOf(step).map((name) => arrays[name]);
    const loop = (await ownCopy("bare-loops.js"))[kindOf(step) + (listed ? "Listed" : "")];
    loops.push({ loop, first, second, ids, start: ids[0], end: ids.at(-1) + 1 });
  }
  return {
    tick() {
      for (const { loop, ids, start, end, first, second } of loops) {
        if (listed) loop(ids, first, second);
        else loop(start, end, first, second);
      }
    },
    sum: (name) => arrays[name].reduce((sum, value) => sum + value, 0),
  };
}
