import { invoke } from "./calls.ts";
import { contentsOf, expectAmong, itemsOf, keysOf, noteLook, pairOf, read, store } from "./members.ts";
import type { Write } from "./memory.ts";
import {
  ANYTHING,
  type Call,
  each,
  NOTHING,
  SOME_SCALAR,
  Thing,
  union,
  unionOf,
  type Values,
} from "./values.ts";
import type { Walk } from "./walk.ts";
import { isState, noteChange, noteStored } from "./writes.ts";

const names = (list: string): ReadonlySet<string> => new Set(list.split(" "));

const MUTATES = names("push pop shift unshift splice sort reverse fill copyWithin set add delete clear next");
const APPENDS = names("push unshift add sort reverse");
const STORES_ARGUMENTS = names("push unshift splice fill add");
const TAKES_CALLBACK = names(
  "forEach map flatMap filter find findLast findIndex findLastIndex some every sort toSorted reduce reduceRight",
);
const GIVES_ITEM = names("find findLast at get pop shift");
const GIVES_COPY = names("filter slice splice toSorted toReversed toSpliced with values split");
const GIVES_SELF = names("sort reverse fill copyWithin set add subarray");
const OTHERS = names("concat flat entries includes indexOf has join");

/** Whether arrays, typed arrays, maps, sets or iterators have a method of this name that the scan follows. */
export function isCollectionMethod(key: string): boolean {
  return [MUTATES, TAKES_CALLBACK, GIVES_ITEM, GIVES_COPY, GIVES_SELF, OTHERS].some((kind) => kind.has(key));
}

/** Walks a built-in method of `call.self`. `others` is whatever else the receiver might have been. */
export function callCollectionMethod(walk: Walk, key: string, call: Call, others: Values): Values {
  const { site, self, args } = call;
  const [first = NOTHING, second = NOTHING] = args;
  const items = each(self, (one) =>
    one instanceof Thing ? contentsOf(one) : read(walk, [one], undefined, site),
  );
  if (!MUTATES.has(key) || GIVES_ITEM.has(key))
    noteLook(
      walk,
      self,
      site,
      key === "has" ? "presence" : key === "get" || key === "at" ? "value" : "whole",
    );
  if (MUTATES.has(key)) mutate(walk, key, call, others);
  if (["includes", "indexOf", "has", "get"].includes(key)) expectAmong(first, union(items, keysOf(self)));

  const isReduce = key.startsWith("reduce");
  const carried = args.length > 1 ? second : ANYTHING;
  const callbackArgs = isReduce
    ? [carried, items, SOME_SCALAR]
    : [items, /sort/i.test(key) ? items : ANYTHING, self];
  const results = TAKES_CALLBACK.has(key)
    ? invoke(walk, first, { site, self: second, args: callbackArgs })
    : [];

  const listOf = (elements: Values): Values => [walk.make("list", elements)];
  const flattened = (values: Values): Values =>
    each(values, (value) =>
      value instanceof Thing && value.kind === "list" ? itemsOf(walk, [value], site) : [value],
    );
  if (isReduce) return union(carried, results);
  if (key === "map") return listOf(results);
  if (key === "flatMap") return listOf(flattened(results));
  if (key === "flat") return listOf(flattened(items));
  if (key === "concat") return listOf(union(items, flattened(unionOf(args))));
  if (key === "entries") return listOf([pairOf(walk, items)]);
  if (key === "next") return ANYTHING;
  if (GIVES_ITEM.has(key)) return union(items, NOTHING);
  if (GIVES_COPY.has(key))
    return listOf(key === "with" || key === "toSpliced" ? union(items, ...args) : items);
  return GIVES_SELF.has(key) ? self : SOME_SCALAR;
}

/** Notes a map's entry. Its key is kept only as a hint at what players send. */
export function storeEntry(map: Thing, keys: Values, values: Values): void {
  store(map, undefined, values);
  for (const key of keys) if (typeof key === "string" && !isCollectionMethod(key)) store(map, key, []);
}

function mutate(walk: Walk, key: string, { site, self, args }: Call, others: Values): void {
  const isEntry = key === "set" && self.some((one) => one instanceof Thing && one.kind === "map");
  const empties = key === "clear" || (key === "splice" && args.length === 1 && args[0][0] === 0);
  const given = isEntry ? (args[1] ?? []) : STORES_ARGUMENTS.has(key) ? unionOf(args) : [];
  const targets = union(self, others);
  // A vector has `add` and `set` too, and copies what it is given.
  if (isState(targets) && key !== "add") noteStored(walk, key === "set" ? (args[1] ?? []) : given, site);
  const kept = noteChange(
    walk,
    site,
    targets,
    undefined,
    isEntry ? "put" : empties ? "remove" : kindOf(key),
    given,
  );
  for (const receiver of self) {
    if (!(receiver instanceof Thing)) continue;
    if (empties && receiver.shared) walk.memory.overwrite([walk.memory.cell(receiver)]);
    if (isEntry) storeEntry(receiver, args[0] ?? [], kept);
    else store(receiver, undefined, kept);
  }
}

function kindOf(key: string): Write["kind"] {
  if (key === "fill" || key === "set") return "overwrite";
  if (key === "delete") return "remove";
  return APPENDS.has(key) ? "append" : "advance";
}
