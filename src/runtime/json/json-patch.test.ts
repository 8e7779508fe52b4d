import fc from "fast-check";
import { applyPatch } from "rfc6902";
import { expect, it } from "vitest";
import { plainJsonOf } from "../../core/codec/plain-json.ts";
import { patchBetween } from "./json-patch.ts";

const key = fc.constantFrom("id", "a", "a/b", "~0", "", "0", "-", "toString");
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      0,
      1,
      2.5,
      "",
      "x",
      true,
      null,
      Infinity,
      7n,
      new Date(0),
      new Date(1),
      Uint8Array.of(1, 2),
    ),
    fc.array(fc.tuple(key, tie("value"))).map((entries) => new Map(entries)),
    fc.array(fc.nat(3)).map((items) => new Set(items)),
    fc.array(tie("value"), { maxLength: 6 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
  ),
}));

it("makes a patch that another implementation of RFC 6902 applies", () => {
  fc.assert(
    fc.property(value, value, (before, after) => {
      const patched = { root: plainJsonOf(before) };
      const ops = JSON.parse(JSON.stringify(patchBetween({ root: before }, { root: after })));
      expect(applyPatch(patched, ops).filter(Boolean)).toEqual([]);
      expect(patched.root).toEqual(plainJsonOf(after));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it("spends one operation on an item that leaves or enters a long list", () => {
  const list = Array.from({ length: 100 }, (_, id) => ({ id, x: id }));
  const shorter = structuredClone(list.filter(({ id }) => id !== 3));
  expect(patchBetween(list, shorter)).toEqual([{ op: "remove", path: "/3" }]);
  expect(patchBetween(shorter, list)).toEqual([{ op: "add", path: "/3", value: list[3] }]);
});

it("replaces a flat object whole where that is shorter", () => {
  const before = [
    { id: "a", x: 0, y: 0 },
    { note: "long ".repeat(100), x: 0, y: 0 },
  ];
  const after = before.map((item) => ({ ...item, x: 1, y: 1 }));
  expect(patchBetween(before, after).map(({ path }) => path)).toEqual(["/0", "/1/x", "/1/y"]);
});
