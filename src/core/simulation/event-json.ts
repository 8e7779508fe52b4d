import { isPlainObject, pathStep } from "../codec/plain-rules.ts";
import { MAX_DEPTH } from "../codec/tree.ts";
import { TickworkError } from "../errors.ts";

const BOXES = ["[object Number]", "[object String]", "[object Boolean]", "[object BigInt]"];
const FIXES: ReadonlyMap<string, string> = new Map([
  ["Map", "Use Object.fromEntries(map), or [...map]."],
  ["Set", "Use [...set]."],
  ["Promise", "Await it first."],
]);

type Replace = (value: object) => unknown;

/**
 * What `JSON.stringify` makes of an event, a report or a result, but for two things: infinities are kept, as they are
 * in state, and what has no JSON at all is `null`. Its errors name the path, and are the same on every engine.
 */
export function eventJson(root: unknown, label: string, replace?: Replace): string {
  return writeJson(root, label, replace);
}

/** The same, but an object whose contents JSON cannot see, such as a Map, is an error and not `{}`. */
export function wholeJson(root: unknown, label: string, replace?: Replace): string {
  return writeJson(root, label, replace, refuseHidden);
}

function refuseHidden(value: object, path: string): void {
  if (isPlainObject(value)) return;
  const prototype = Object.getPrototypeOf(value);
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  const hasGetters = Object.values(Object.getOwnPropertyDescriptors(prototype)).some(({ get }) => get);
  if (tag === "Object" && !hasGetters) return;
  const kind = tag === "Object" ? prototype.constructor.name : tag;
  const fix = FIXES.get(tag) ?? "Copy what is needed into a plain object.";
  throw new TickworkError("not-plain", `${path} is a ${kind}, which JSON would turn into {}. ${fix}`);
}

function writeJson(
  root: unknown,
  label: string,
  replace?: Replace,
  checkEmpty?: (value: object, path: string) => void,
): string {
  const ancestors: object[] = [];
  const keys: (string | number)[] = [];
  const pathTo = (depth: number): string => label + keys.slice(0, depth).map(pathStep).join("");

  const write = (given: unknown, key: string | number): string | undefined => {
    const value = resolve(given, key, replace);
    if (value === Infinity || value === -Infinity) return value > 0 ? "1e999" : "-1e999";
    if (typeof value === "bigint") {
      const message = `${pathTo(ancestors.length)} is a bigint, which JSON cannot hold. Use a number or a string.`;
      throw new TickworkError("not-plain", message);
    }
    if (typeof value === "function") return undefined;
    if (typeof value !== "object" || value === null) return JSON.stringify(value);
    enter(value);
    const json = Array.isArray(value) ? writeList(value) : writeFields(value as Record<string, unknown>);
    ancestors.pop();
    if (json === "{}") checkEmpty?.(value, pathTo(ancestors.length));
    return json;
  };
  const enter = (value: object): void => {
    const first = ancestors.indexOf(value);
    if (first >= 0) {
      const message = `${pathTo(ancestors.length)} is a cycle: it leads back to ${pathTo(first)}. Send an id or an index instead.`;
      throw new TickworkError("not-plain", message);
    }
    if (ancestors.push(value) <= MAX_DEPTH) return;
    const message = `${pathTo(6)}... is nested more than ${MAX_DEPTH} deep. Keep its parts in a list instead.`;
    throw new TickworkError("too-deep", message);
  };
  const writeChild = (child: unknown, key: string | number): string | undefined => {
    keys[ancestors.length - 1] = key;
    return write(child, key);
  };
  const writeList = (list: readonly unknown[]): string => {
    let json = "";
    for (let at = 0; at < list.length; at++)
      json += `${at > 0 ? "," : ""}${writeChild(list[at], at) ?? "null"}`;
    return `[${json}]`;
  };
  const writeFields = (fields: Record<string, unknown>): string => {
    let json = "";
    for (const key of Object.keys(fields)) {
      const field = writeChild(fields[key], key);
      if (field !== undefined) json += `${json ? "," : ""}${JSON.stringify(key)}:${field}`;
    }
    return `{${json}}`;
  };
  return write(root, "") ?? "null";
}

/** The value that stands for another, by the steps that `JSON.stringify` takes. */
function resolve(given: unknown, key: string | number, replace?: Replace): unknown {
  if (Object(given) !== given) return given;
  const { toJSON } = given as { toJSON?: unknown };
  let value: unknown = typeof toJSON === "function" ? toJSON.call(given, String(key)) : given;
  if (replace && typeof value === "object" && value !== null) value = replace(value);
  if (typeof value !== "object" || value === null || Array.isArray(value) || isPlainObject(value))
    return value;
  return BOXES.includes(Object.prototype.toString.call(value)) ? value.valueOf() : value;
}
