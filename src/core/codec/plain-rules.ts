import { TickworkError } from "../errors.ts";
import { type KindTable, textOfKey } from "./kind-table.ts";
import { builtInOf, partsOf } from "./kinds.ts";
import { MAX_DEPTH } from "./tree.ts";

const STAND_INS = new Map([
  ["ArrayBuffer", "Use a typed array, such as a Uint8Array."],
  ["DataView", "Use a typed array, such as a Uint8Array."],
  ["WeakMap", "Use a Map, keyed by id."],
  ["WeakSet", "Use a Set of ids."],
]);

/** Whether an object is one that `{}` or `Object.create(null)` makes, in any realm. */
export function isPlainObject(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Whether an array is not of a subclass, in any realm. */
export function isPlainArray(value: readonly unknown[]): boolean {
  return Array.isArray(Object.getPrototypeOf(value));
}

/** The part of a path that picks a property or an element, as it would be typed. */
export function pathStep(key: string | number): string {
  return typeof key === "string" && /^[A-Za-z_$][\w$]*$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** The part of a path that picks from a Map, as it would be typed. */
export function mapStep(key: unknown): string {
  return `.get(${typeof key === "string" ? JSON.stringify(key) : typeof key === "bigint" ? `${key}n` : String(key)})`;
}

/** What an array, an object, a Map or a Set holds, each with the part of a path that leads to it. */
export function* childrenOf(value: object): Generator<[step: string, child: unknown, key: unknown]> {
  const name = builtInOf(value);
  if (name === "Map") {
    for (const [key, child] of value as Map<unknown, unknown>) yield [mapStep(key), child, key];
  } else if (name === undefined && !Array.isArray(value)) {
    for (const [key, child] of Object.entries(value))
      if (child !== undefined) yield [pathStep(key), child, key];
  } else if (name !== "Date") {
    let index = 0;
    for (const child of value as Iterable<unknown>) yield [pathStep(index), child, index++];
  }
}

/** Throws `"not-plain"` or `"too-deep"`, with the path and the fix, unless a value is plain data, or of these `kinds`. */
export function checkPlain(
  root: unknown,
  label: string,
  maxDepth: number = MAX_DEPTH,
  kinds?: KindTable,
): void {
  const ancestors: unknown[] = [];
  const steps: (string | number)[] = [];
  /** Whether each step is a key, which is only written out for a message. */
  const areKeys: boolean[] = [];
  const pathTo = (depth: number): string =>
    label +
    steps
      .slice(0, depth)
      .map((step, at) => (areKeys[at] ? pathStep(step) : step))
      .join("");
  const enter = (value: unknown, depth: number, step: string | number, isKey: boolean): void => {
    steps[depth] = step;
    areKeys[depth] = isKey;
    visit(value, depth + 1);
  };
  const visit = (value: unknown, depth: number): void => {
    const problem = problemWith(value, kinds);
    if (problem !== undefined) throw new TickworkError("not-plain", `${pathTo(depth)} is ${problem}`);
    if ((typeof value !== "object" && typeof value !== "bigint") || value === null) return;
    ancestors[depth] = value;
    if (depth >= maxDepth) throw tooDeep(ancestors.slice(0, depth + 1), pathTo, maxDepth);
    const name = kinds && builtInOf(value);
    if (typeof value === "bigint" || name === "Date") return;
    if (name === "Map") {
      for (const [step, child] of childrenOf(value)) enter(child, depth, step, false);
    } else if (name !== undefined) {
      // Its members are a list within it.
      enter(name.startsWith("Big") ? [] : partsOf(value), depth, "", false);
    } else {
      for (const key of Array.isArray(value) ? Array.prototype.keys.call(value) : Object.keys(value)) {
        const child = (value as Record<string, unknown>)[key];
        if (child !== undefined || typeof key === "number") enter(child, depth, key, true);
      }
    }
  };
  visit(root, 0);
}

function tooDeep(ancestors: unknown[], pathTo: (depth: number) => string, maxDepth: number): TickworkError {
  const repeat = ancestors.findIndex((ancestor, depth) => ancestors.indexOf(ancestor) < depth);
  if (repeat < 0) {
    const remedy = maxDepth < MAX_DEPTH ? ", or raise the `stateDepth` limit" : "";
    const message = `${pathTo(6)}... is nested more than ${maxDepth} deep. Keep its parts in a list instead${remedy}.`;
    return new TickworkError("too-deep", message);
  }
  const first = pathTo(ancestors.indexOf(ancestors[repeat]));
  const message = `${pathTo(repeat)} is a cycle: it leads back to ${first}. Store an id or an index instead.`;
  return new TickworkError("not-plain", message);
}

function problemWith(value: unknown, kinds: KindTable | undefined): string | undefined {
  switch (typeof value) {
    case "number":
      return Number.isNaN(value) ? "NaN. Look for 0 / 0, or arithmetic on a missing value." : undefined;
    case "undefined":
      return "undefined, or a hole in an array. Use null.";
    case "function":
      return "a function. Store a name for it, and look the function up by that name.";
    case "bigint":
    case "symbol":
      if (kinds !== undefined && typeof value === "bigint") break;
      return `a ${typeof value}. Use a number or a string.`;
    case "object":
      if (value === null || (Array.isArray(value) ? isPlainArray(value) : isPlainObject(value))) break;
      return kinds === undefined ? problemWithInstance(value) : problemInState(value, kinds);
  }
  return undefined;
}

function problemInState(value: object, kinds: KindTable): string | undefined {
  const tag = kinds.of(value)?.tag;
  if (tag === undefined) return problemWithStranger(value);
  if (tag === "Date" && Number.isNaN(Number(value))) return "an invalid Date. Check what it was made from.";
  const [stray] = ["Map", "Set", "Date"].includes(tag) ? Object.keys(value) : [];
  if (stray !== undefined) {
    const fix = tag === "Map" ? "Use set(key, value), and not [key] = value." : "Keep that beside it.";
    return `a ${tag} with the property ${JSON.stringify(stray)}, which is no part of it. ${fix}`;
  }
  if (
    tag === "Map" &&
    [...(value as Map<unknown, unknown>).keys()].some((key) => textOfKey(key) === undefined)
  )
    return "a Map with a key that is an object, NaN or undefined. Key it by an id: a string or a number.";
  return undefined;
}

function problemWithStranger(value: object): string {
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  const prototype = Object.getPrototypeOf(value);
  if (kind === "Promise" || !Object.hasOwn(prototype, "constructor")) return problemWithInstance(value);
  const name = prototype.constructor.name || "a class";
  if (kind === "Object")
    return `an instance of ${name}. List its class in the room, as in \`classes: { ${name} }\`, or use a plain object.`;
  if (name !== kind)
    return `an instance of ${name}, which extends ${kind}. Keep the ${kind} in a field instead.`;
  return `an instance of ${name}, which cannot be state. ${STAND_INS.get(kind) ?? "Keep the data that it is made from."}`;
}

function problemWithInstance(value: object): string {
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind === "Promise") return "a Promise. Game code cannot wait: remove `async`.";
  if (/Iterator|Generator/.test(kind)) return "an iterator. Make an array of it, as in [...map.values()].";
  if (ArrayBuffer.isView(value)) return `a typed array (${kind}). Use an ordinary array.`;
  const prototype = Object.getPrototypeOf(value);
  if (!Object.hasOwn(prototype, "constructor")) {
    return 'an object whose prototype was replaced. Check keys from players: assigning to "__proto__" does that.';
  }
  if (kind === "Map") return "a Map. Use an object, or an array of pairs.";
  if (kind === "Set") return "a Set. Use an array, or an object of booleans.";
  if (kind === "Date") return "a Date. Use a number, such as ctx.tick or ctx.time.";
  return `an instance of ${prototype.constructor.name || "a class"}. Use a plain object, and functions that take it.`;
}
