import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { randomValue, seededRandom } from "./fixtures/random-edits.ts";
import { copyPlain, describeDifference, toJson } from "./plain.ts";
import { hashPlain } from "./plain-hash.ts";

describe("plain data", () => {
  it("is equal, with an equal hash, after a copy and after JSON", () => {
    const property = fc.property(fc.integer(), (seed) => {
      const value = randomValue(seededRandom(seed));
      for (const copy of [copyPlain(value), JSON.parse(toJson(value, "value"))]) {
        expect(describeDifference(value, copy, "value")).toBeUndefined();
        expect(hashPlain(copy)).toBe(hashPlain(value));
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("writes infinities, drops undefined properties and keeps __proto__ as a key", () => {
    const value = { a: [1 / 0, -1 / 0, -0, null], b: undefined, ["__proto__"]: { c: 1 } };
    expect(toJson(value, "value")).toBe('{"a":[1e999,-1e999,0,null],"__proto__":{"c":1}}');
    expect(Object.keys(copyPlain(value))).toEqual(["a", "__proto__"]);
  });

  it("accepts objects from another realm, and those with no prototype", () => {
    expect(toJson([runInNewContext("({ a: [1] })"), Object.create(null)], "value")).toBe('[{"a":[1]},{}]');
  });

  it("gives different hashes to data that only looks alike", () => {
    const values = [
      undefined,
      null,
      false,
      true,
      0,
      "",
      "0",
      [],
      {},
      [[], []],
      [[[]]],
      { a: 1, b: 1 },
      { b: 1, a: 1 },
    ];
    expect(new Set(values.map(hashPlain)).size).toBe(values.length);
  });

  it.each([
    [{ a: [{ b: 1 }] }, { a: [{ b: 2 }] }, "state.a[0].b is 1 here and 2 there"],
    [{ a: [1] }, { a: [1, "x"] }, 'state.a[1] is absent here and "x" there'],
    [{}, { constructor: 1 }, "state.constructor is absent here and 1 there"],
    [{ "a b": [] }, { "a b": {} }, 'state["a b"] is [] here and {} there'],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
      'state has its keys in another order: ["a","b"] here and ["b","a"] there',
    ],
  ])("describes how %j differs from %j", (a, b, description) => {
    expect(describeDifference(a, b, "state")).toBe(description);
  });
});
