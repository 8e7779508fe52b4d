import type { ESTree } from "rolldown/utils";
import { forbidden, READ_FORBIDDEN_GLOBALS } from "../../../game/realm/forbidden.ts";
import { GLOBAL_OBJECT_NAMES } from "../../../game/realm/global-names.ts";
import type { Write } from "./memory.ts";
import {
  ANYTHING,
  each,
  FALLBACK,
  Global,
  isChoice,
  isConstant,
  type Key,
  loosen,
  Payload,
  SCALAR,
  SOME_SCALAR,
  Thing,
  UNKNOWN,
  union,
  unionOf,
  type Value,
  type Values,
} from "./values.ts";
import type { Walk } from "./walk.ts";
import { cellKey, isState, noteChange, noteStored } from "./writes.ts";

const MAX_PAYLOAD_DEPTH = 4;
const MAX_PROTOTYPES = 16;
const MAYBE_MISSING: Values = [undefined, SCALAR];

/** What `object[key]` might be. Runs getters, and reports a look at the host. */
export function read(walk: Walk, objects: Values, key: Key, site: ESTree.Span): Values {
  const readOne = (object: Value): Values => {
    if (object instanceof Thing) return walk.spend(readThing(walk, object, key, site));
    if (object instanceof Global) return readGlobal(walk, object, key, site);
    if (object instanceof Payload) return readPayload(object, key);
    if (object === UNKNOWN || object === FALLBACK) return [object];
    return MAYBE_MISSING;
  };
  return walk.memory.asking(() => each(objects, readOne), isChoice(objects));
}

/** Notes `object[key] = values`. */
export function write(
  walk: Walk,
  objects: Values,
  key: Key,
  values: Values,
  site: ESTree.Span,
  kind: Write["kind"] = "overwrite",
): void {
  if (isState(objects)) noteStored(walk, values, site);
  const kept = noteChange(walk, site, objects, key, kind, values);
  for (const object of objects) if (object instanceof Thing) walk.spend(store(object, key, kept));
}

/** Notes a look at which entries some collections have. */
export function noteLook(
  walk: Walk,
  objects: Values,
  site: ESTree.Span,
  kind: "presence" | "whole" | "value",
): void {
  for (const object of objects) if (object instanceof Thing) walk.memory.read(object, undefined, site, kind);
}

/** Adds to what a member might be, and gives all that it now might be. */
export function store(thing: Thing, key: Key, values: Values): Values {
  if (key === undefined || (thing.kind === "list" && isIndex(key))) {
    thing.elements = union(thing.elements, values);
    return thing.elements;
  }
  const member = union(thing.members.get(key) ?? [], values);
  thing.members.set(key, member);
  return member;
}

/** What iterating over something might yield. */
export function itemsOf(walk: Walk, iterables: Values, site: ESTree.Span): Values {
  return each(iterables, (iterable) => {
    if (!(iterable instanceof Thing)) return read(walk, [iterable], undefined, site);
    noteLook(walk, [iterable], site, "whole");
    if (iterable.kind === "map") return [pairOf(walk, contentsOf(iterable))];
    return iterable.kind === "object" ? ANYTHING : contentsOf(iterable);
  });
}

/** An entry of a map or an object. */
export function pairOf(walk: Walk, values: Values): Thing {
  const pair = walk.make("object");
  pair.members.set("0", ANYTHING).set("1", values);
  return pair;
}

/** What a collection holds. */
export function contentsOf(thing: Thing): Values {
  if (thing.kind === "data" || thing.kind === "foreign") return partOf(thing);
  return owned(thing, union(thing.elements, SOME_SCALAR));
}

/** Copies members as a spread or `Object.assign` does. */
export function copyMembers(walk: Walk, target: Thing, sources: Values, site: ESTree.Span): void {
  for (const source of sources) {
    if (source instanceof Thing && source.kind === "object") {
      for (const key of [...source.members.keys(), ...source.getters.keys()]) {
        store(
          target,
          key,
          walk.memory.asking(() => readThing(walk, source, key, site), isChoice(sources)),
        );
      }
      if (source.elements.length > 0) noteLook(walk, [source], site, "whole");
      store(target, undefined, source.elements);
    } else if (!isConstant(source)) {
      // What a player sent is spread into all sorts of objects, whose other members say nothing about it.
      store(target, undefined, source instanceof Payload ? ANYTHING : read(walk, [source], undefined, site));
    }
  }
}

/** Notes that a payload is compared with, or looked up among, some values. */
export function expectAmong(subjects: Values, candidates: Values): void {
  for (const subject of subjects) {
    if (!(subject instanceof Payload)) continue;
    for (const candidate of candidates) if (isConstant(candidate)) subject.constants.add(candidate);
  }
}

/** The names of the members that tables are known to have. */
export function keysOf(tables: Values): Values {
  return each(tables, (table) =>
    table instanceof Thing ? [...table.members.keys(), ...table.getters.keys()] : [],
  );
}

function readThing(walk: Walk, thing: Thing, key: Key, site: ESTree.Span): Values {
  const found: Values[] = [];
  const cell = cellKey(thing, key);
  walk.memory.read(
    thing,
    cell,
    site,
    cell === undefined && (key === "length" || key === "size") ? "whole" : "value",
  );
  let holders: Values = [thing];
  for (let depth = 0; depth < MAX_PROTOTYPES && holders.length > 0; depth++) {
    holders = each(holders, (holder) => {
      if (!(holder instanceof Thing) || holder.kind === "foreign") {
        if (holder !== thing && !isConstant(holder) && holder !== SCALAR) found.push(ANYTHING);
        return [];
      }
      const own = readOwn(holder, key, (getter) => callGetter(getter, thing, site));
      found.push(own);
      return own.length > 0 && key !== undefined ? [] : holder.prototype;
    });
  }
  if (key === "prototype" && found.flat().length === 0 && thing.invoke) {
    store(thing, key, [walk.make("object")]);
    return readThing(walk, thing, key, site);
  }
  if (key === undefined || found.every((values) => values.length === 0)) found.push(MAYBE_MISSING);
  if (thing.kind === "data" || thing.kind === "foreign") found.push(partOf(thing));
  else if (thing.kind === "object" || key === undefined || isIndex(key)) found.push(thing.elements);
  return owned(thing, loosen(unionOf(found)));
}

function readOwn(holder: Thing, key: Key, runGetter: (getter: Value) => Values): Values {
  if (key !== undefined)
    return union(holder.members.get(key) ?? [], each(holder.getters.get(key) ?? [], runGetter));
  return union(unionOf([...holder.members.values()]), each(unionOf([...holder.getters.values()]), runGetter));
}

function callGetter(getter: Value, self: Thing, site: ESTree.Span): Values {
  return (getter instanceof Thing && getter.invoke?.({ site, self: [self], args: [] })) || ANYTHING;
}

/** Any part of something whose shape is unknown. The part of a package's function is not that function. */
function partOf(thing: Thing): Values {
  if (!thing.invoke) return [thing, ...MAYBE_MISSING];
  const part = new Thing(thing.kind, thing.shared);
  return owned(thing, [part, ...MAYBE_MISSING]);
}

function owned(holder: Thing, values: Values): Values {
  if (holder.owner === undefined) return values;
  for (const value of values) if (value instanceof Thing && value.shared) value.owner ??= holder.owner;
  return values;
}

function readGlobal(walk: Walk, { path }: Global, key: Key, site: ESTree.Span): Values {
  if (GLOBAL_OBJECT_NAMES.includes(path)) return key === undefined ? ANYTHING : [walk.global(key)];
  const member = key === undefined ? path : `${path}.${key}`;
  if (READ_FORBIDDEN_GLOBALS.includes(path) || member === "performance.timeOrigin") {
    walk.report(site, forbidden(path, member).message);
    return ANYTHING;
  }
  return key === undefined ? ANYTHING : [walk.global(member)];
}

function readPayload(payload: Payload, key: Key): Values {
  if (payload.depth >= MAX_PAYLOAD_DEPTH || key === "length") return ANYTHING;
  if (key === undefined || isIndex(key)) {
    payload.item ??= new Payload(payload.depth + 1);
    return [payload.item];
  }
  const field = payload.fields.get(key) ?? new Payload(payload.depth + 1);
  payload.fields.set(key, field);
  return [field];
}

function isIndex(key: string): boolean {
  return /^\d+$/.test(key);
}
