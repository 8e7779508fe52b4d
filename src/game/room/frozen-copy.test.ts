import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { drift, editAtRandom, randomValue, seededRandom } from "../../core/codec/fixtures/random-edits.ts";
import { toJson } from "../../core/codec/plain.ts";
import { runRoom } from "./fixtures/running-room.ts";

const isDeeplyFrozen = (value: any): boolean =>
  typeof value !== "object" ||
  value === null ||
  (Object.isFrozen(value) && Object.values(value).every(isDeeplyFrozen));

/** Returns what plays a tick, and gives the state that `view` got and the true one. */
function watch(first: unknown, edit: (state: any) => void) {
  let given: any;
  const room = runRoom({
    init: () => first,
    tick(state) {
      edit(state);
      return state;
    },
    view(state) {
      given = state;
      return null;
    },
  });
  room.join("ann");
  return () => {
    room.step();
    room.send();
    return [given, room.state];
  };
}

describe("the state that a view is given", () => {
  it("equals the true one after any edit, and is frozen throughout", () => {
    const property = fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const rows = Array.from({ length: 120 }, (_, id) => ({ id, x: 0 }));
      const play = watch({ a: randomValue(random), rows, b: randomValue(random) }, (state) => {
        if (random() < 0.6) editAtRandom(state, random);
        else if (random() < 0.5) drift(state);
      });
      for (let tick = 0; tick < 40; tick++) {
        const [given, state] = play();
        expect(toJson(given, "given")).toBe(toJson(state, "state"));
        expect(isDeeplyFrozen(given)).toBe(true);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it("keeps the parts that did not change", () => {
    const play = watch({ log: [], map: [[1, 2]], rows: [{ x: 0 }, { x: 0 }] }, ({ log, rows }) => {
      log.push(rows[1].x++);
    });
    const [[first], [second]] = [play(), play()];
    expect(second.map).toBe(first.map);
    expect(second.rows[0]).toBe(first.rows[0]);
    expect([first.rows[1].x, second.rows[1].x]).toEqual([1, 2]);
  });

  it("has long lists that filter and map as any other", () => {
    const plain = Array.from({ length: 50 }, (_, index) => index / 2);
    const [list] = watch(plain, () => {})();
    for (const method of ["filter", "map"]) {
      const use = (on: any) =>
        on[method](function (this: number, item: number, index: number, whole: unknown) {
          return whole === on && (item + index) % this;
        }, 3);
      expect(use(list)).toStrictEqual(use(plain));
      expect(Object.isFrozen(use(list))).toBe(false);
      expect(Object.isFrozen(list[method])).toBe(true);
    }
    expect(list).toStrictEqual(plain);
  });
});
