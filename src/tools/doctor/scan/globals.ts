import { forbidden, objectionTo, TIME_ZONE } from "../../../game/realm/forbidden.ts";
import { isZonedMethod } from "../../../game/realm/guarded-date.ts";
import { callUnseen, invoke, invokeMethod } from "./calls.ts";
import { storeEntry } from "./collections.ts";
import {
  copyMembers,
  expectAmong,
  itemsOf,
  keysOf,
  noteLook,
  pairOf,
  read,
  store,
  write,
} from "./members.ts";
import { ANYTHING, type Call, NOTHING, SOME_SCALAR, Thing, union, unionOf, type Values } from "./values.ts";
import type { Walk } from "./walk.ts";
import { noteChange, noteHandedOver } from "./writes.ts";

const GIVES_SCALAR =
  /^(?:Math\.|console\.|Number|String|Boolean|BigInt|parse|is|JSON\.stringify|Array\.isArray|Date\.(?:UTC|parse)$|__tickworkPower)/;
const IS_LIST = /^(?:Array|\w+\d+(?:Clamped)?Array|Set|WeakSet)$/;
const EVALUATES_TEXT =
  "runs text as code, outside the realm and against browsers' security policies. Write the code out.";

/** Why a tick cannot use promises. */
export const DEFERS = "puts work off until after the tick. Do it now, or keep the due tick in state.";

/** Walks a call to a global, such as `Object.assign`, or to a helper of the bundler's or the realm's. */
export function callGlobal(walk: Walk, path: string, call: Call): Values {
  const { site, args } = call;
  const [first = NOTHING, second = NOTHING, third = NOTHING] = args;
  if (reportForbidden(walk, path, call)) return ANYTHING;
  if (/^(?:JSON\.stringify|structuredClone)$/.test(path)) noteHandedOver(walk, site, first);
  if (/^Object\.(?:keys|values|entries)$/.test(path)) noteLook(walk, first, site, "whole");
  if (path === "RegExp") return makePattern(walk, second);
  if (GIVES_SCALAR.test(path)) return SOME_SCALAR;
  const valuesOf = (objects: Values): Values => read(walk, objects, undefined, site);
  const borrowed = /^Array\.prototype\.(\w+)$/.exec(path);
  if (borrowed) return invokeMethod(walk, borrowed[1], call);
  if (IS_LIST.test(path) || path.endsWith("Array.of")) return [walk.make("list", unionOf(args))];
  if (path.endsWith("Array.from")) {
    const items = itemsOf(walk, first, site);
    const mapped =
      args.length > 1 && invoke(walk, second, { site, self: NOTHING, args: [items, SOME_SCALAR] });
    return [walk.make("list", mapped || items)];
  }

  switch (path) {
    case "require":
      return first.map((name) => walk.global(String(name)));
    case "tickwork.defineWorld":
    case "Object.freeze":
    case "Object.seal":
    case "__toESM":
    case "__name":
    case "__tickworkSortable":
      return first;
    case "__decorate":
      return second;
    case "__exportAll":
      return [namespaceOf(walk, first)];
    case "__tickworkRaise":
      noteChange(walk, site, first, undefined, "advance");
      return ANYTHING;
    case "Object.create":
      return [Object.assign(walk.make("object"), { prototype: first })];
    case "Object.keys":
      return [walk.make("list", keysOf(first))];
    case "Object.values":
      return [walk.make("list", valuesOf(first))];
    case "Object.entries":
      return [walk.make("list", [pairOf(walk, valuesOf(first))])];
    case "Object.fromEntries":
      return [walk.make("object", read(walk, itemsOf(walk, first, site), "1", site))];
    case "Object.hasOwn":
      expectAmong(second, keysOf(first));
      noteLook(walk, first, site, "presence");
      return SOME_SCALAR;
    case "Object.assign": {
      const given = walk.make("object");
      copyMembers(walk, given, unionOf(args.slice(1)), site);
      for (const [key, values] of given.members) write(walk, first, key, values, site);
      if (given.elements.length > 0) write(walk, first, undefined, given.elements, site);
      return first;
    }
    case "Object.defineProperty":
    case "Reflect.defineProperty":
      defineProperty(walk, call);
      return first;
    case "Reflect.set":
    case "Reflect.deleteProperty":
    case "Object.defineProperties":
    case "Object.setPrototypeOf":
      write(walk, first, undefined, args.length > 2 ? third : [], site, "put");
      return first;
    case "JSON.parse":
    case "structuredClone":
      return walk.phase === "load" ? [walk.make("data")] : ANYTHING;
    default:
      return callUnseen(walk, call);
  }
}

/** Walks `new` of a global. */
export function constructGlobal(walk: Walk, path: string, call: Call): Values {
  const { site, args } = call;
  // Making one of these is allowed; its methods are judged by their paths.
  if (path.startsWith("Intl.")) return [walk.global(path)];
  if (path === "Date" && args.length > 0) {
    if (args.length > 1) walk.report(site, forbidden(path, "new Date(year, month, …)", TIME_ZONE).message);
    return [walk.global("Date.prototype")];
  }
  if (reportForbidden(walk, path, call, "new ")) return ANYTHING;
  if (path === "RegExp") return makePattern(walk, args[1] ?? NOTHING);
  const items = args.length > 0 ? itemsOf(walk, args[0], site) : [];
  if (IS_LIST.test(path)) return [walk.make("list", items)];
  if (path !== "Map" && path !== "WeakMap") return callUnseen(walk, call);
  const map = walk.make("map");
  storeEntry(map, read(walk, items, "0", site), read(walk, items, "1", site));
  return [map];
}

/** A regular expression. With the flag `g` or `y` it remembers where it last matched. */
export function makePattern(walk: Walk, flags: Values): Values {
  if (walk.phase !== "load" || !flags.some((one) => typeof one === "string" && /[gy]/.test(one)))
    return ANYTHING;
  const pattern = walk.make("object");
  const match = walk.make("object");
  match.invoke = ({ site }) => {
    noteChange(walk, site, [pattern], "lastIndex", "match");
    return ANYTHING;
  };
  pattern.members.set("test", [match]).set("exec", [match]);
  return [pattern];
}

function reportForbidden(walk: Walk, path: string, { site }: Call, prefix = ""): boolean {
  const dateMethod = /^Date\.prototype\.(\w+)$/.exec(path)?.[1];
  let objection = objectionTo(path);
  // `Date.prototype` stands for a date, which seems to be called when it is passed to code that the scan cannot see.
  if (["Date.UTC", "Date.parse", "Date.prototype"].includes(path)) objection = undefined;
  else if (dateMethod) objection = isZonedMethod(dateMethod) ? TIME_ZONE : undefined;
  else if (path === "eval" || path === "Function") objection = EVALUATES_TEXT;
  else if (/^Promise\b/.test(path)) objection = DEFERS;
  if (objection === undefined) return false;
  walk.report(
    site,
    forbidden(path, dateMethod ? `Date's ${dateMethod}()` : `${prefix}${path}()`, objection).message,
  );
  return true;
}

/** The bundler builds a module's namespace from an object of functions, each of which gives one export. */
function namespaceOf(walk: Walk, tables: Values): Thing {
  const namespace = walk.make("object");
  for (const table of tables) {
    if (table instanceof Thing)
      for (const [name, getter] of table.members) namespace.getters.set(name, getter);
  }
  return namespace;
}

function defineProperty(walk: Walk, { site, args }: Call): void {
  const [targets = [], keys = [], descriptors = []] = args;
  const key = keys.length === 1 && typeof keys[0] === "string" ? keys[0] : undefined;
  noteChange(walk, site, targets, key, "put");
  for (const target of targets) {
    if (!(target instanceof Thing)) continue;
    store(target, key, read(walk, descriptors, "value", site));
    const getters = read(walk, descriptors, "get", site).filter((getter) => getter instanceof Thing);
    if (key !== undefined) target.getters.set(key, union(target.getters.get(key) ?? [], getters));
  }
}
