// A contender has `tick()`, and `sum(component)` over the entities that have it.
import { firstValue, kindOf, queryOf } from "./cases.js";
import { ownCopy } from "./own-copy.js";

/** The floor: typed arrays, and loops over the ranges in which the entities are known to lie. */
export async function bare({ components, entities, steps }) {
  const column = (name) => Float32Array.from(entities, (has) => (has.includes(name) ? firstValue(name) : 0));
  const arrays = Object.fromEntries(components.map((name) => [name, column(name)]));
  const loops = [];
  for (const step of steps) {
    const matches = (has) => queryOf(step).every((name) => has.includes(name));
    const [first, second] = queryOf(step).map((name) => arrays[name]);
    const loop = (await ownCopy("bare-loops.js"))[kindOf(step)];
    loops.push({
      loop,
      first,
      second,
      start: entities.findIndex(matches),
      end: entities.findLastIndex(matches) + 1,
    });
  }
  return {
    tick() {
      for (const { loop, start, end, first, second } of loops) loop(start, end, first, second);
    },
    sum: (name) => arrays[name].reduce((sum, value) => sum + value, 0),
  };
}
