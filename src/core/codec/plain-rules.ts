import { TickworkError } from "../errors.ts";
import { MAX_DEPTH } from "./tree.ts";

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

/** Throws `"not-plain"` or `"too-deep"`, with the path and the fix, unless a value is plain data. */
export function checkPlain(root: unknown, label: string, maxDepth: number = MAX_DEPTH): void {
  const ancestors: unknown[] = [];
  const keys: (string | number)[] = [];
  const pathTo = (depth: number): string => label + keys.slice(0, depth).map(pathStep).join("");
  const visit = (value: unknown, depth: number): void => {
    const problem = problemWith(value);
    if (problem !== undefined) throw new TickworkError("not-plain", `${pathTo(depth)} is ${problem}`);
    if (typeof value !== "object" || value === null) return;
    ancestors[depth] = value;
    if (depth >= maxDepth) throw tooDeep(ancestors, pathTo, maxDepth);
    for (const key of Array.isArray(value) ? Array.prototype.keys.call(value) : Object.keys(value)) {
      const child = (value as Record<string, unknown>)[key];
      keys[depth] = key;
      if (child !== undefined || typeof key === "number") visit(child, depth + 1);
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

function problemWith(value: unknown): string | undefined {
  switch (typeof value) {
    case "number":
      return Number.isNaN(value) ? "NaN. Look for 0 / 0, or arithmetic on a missing value." : undefined;
    case "undefined":
      return "undefined, or a hole in an array. Use null.";
    case "function":
      return "a function. Store a name for it, and look the function up by that name.";
    case "bigint":
    case "symbol":
      return `a ${typeof value}. Use a number or a string.`;
    case "object":
      if (value === null || (Array.isArray(value) ? isPlainArray(value) : isPlainObject(value))) break;
      return problemWithInstance(value);
  }
  return undefined;
}

function problemWithInstance(value: object): string {
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (kind === "Map") return "a Map. Use an object, or an array of pairs.";
  if (kind === "Set") return "a Set. Use an array, or an object of booleans.";
  if (kind === "Date") return "a Date. Use a number, such as ctx.tick or ctx.time.";
  if (kind === "Promise") return "a Promise. Game code cannot wait: remove `async`.";
  if (ArrayBuffer.isView(value)) return `a typed array (${kind}). Use an ordinary array.`;
  const prototype = Object.getPrototypeOf(value);
  if (!Object.hasOwn(prototype, "constructor")) {
    return 'an object whose prototype was replaced. Check keys from players: assigning to "__proto__" does that.';
  }
  return `an instance of ${prototype.constructor.name || "a class"}. Use a plain object, and functions that take it.`;
}
