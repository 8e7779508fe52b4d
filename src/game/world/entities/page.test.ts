import { expect, test } from "vitest";
import { named, runnerFor } from "../fixtures/worlds.ts";

const Runner = runnerFor("components: { Tag: {} }\nfilters: { Tagged: { include: [Tag] } }");
const READ_ONLY = expect.objectContaining({ code: "read-only" });
const IDS = [0, 1, 2, 3, 4];

function tagged() {
  const { Core, entities } = new Runner();
  for (const _ of IDS) entities.addComponent(entities.createEntity(), named("Tag"));
  return Core.Tagged;
}

test.each(["sort", "reverse", "push", "pop", "shift", "unshift", "splice", "fill", "copyWithin"])(
  "`filter.entities.%s` is refused, and changes nothing",
  (method) => {
    const filter = tagged();
    expect(() => filter.entities[method]()).toThrow(READ_ONLY);
    expect(filter.entities).toEqual(IDS);
    expect(filter.entities.slice().sort((a, b) => b - a)).toEqual(IDS.toReversed());
  },
);

test.each<[string, (ids: number[]) => unknown]>([
  ["sorted by a library", (ids) => Array.prototype.sort.call(ids, (a, b) => b - a)],
  ["shuffled", (ids) => Object.assign(ids, [0, 3, 1, 2, 4])],
  ["emptied", (ids) => Object.assign(ids, { length: 0 })],
])("a list that was %s is reported at the next read, and is then sound", (_, change) => {
  const filter = tagged();
  change(filter.entities);
  expect(() => [...filter]).toThrow(READ_ONLY);
  expect([...filter]).toEqual(IDS);
});
