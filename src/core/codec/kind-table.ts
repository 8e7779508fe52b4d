import { kindOf } from "./built-in-nodes.ts";
import { builtInOf, type Classes, MARK } from "./kinds.ts";
import type { Kind } from "./shape.ts";

/** Tells which objects, beside plain ones, a game's state may hold. */
export class KindTable {
  readonly #byPrototype = new WeakMap<object, Kind>();

  /** A class that has two names goes by the first. `date` is the `Date` that game code knows. */
  constructor(
    readonly classes: Classes = {},
    readonly date: DateConstructor = Date,
  ) {
    for (const [name, { prototype }] of Object.entries(classes).reverse())
      this.#byPrototype.set(prototype, { tag: MARK + name, prototype });
  }

  /** The kind of a bigint, or of an object that is neither plain nor an array. `undefined` if it cannot be state. */
  of(value: object | bigint): Kind | undefined {
    const prototype = Object.getPrototypeOf(value);
    const known = this.#byPrototype.get(prototype);
    if (prototype === BigInt.prototype && typeof value === "object") return undefined;
    if (known !== undefined) return known;
    const tag = builtInOf(value);
    // By name, so that one of any realm will do, and one of a subclass will not.
    if (tag === undefined || prototype?.constructor?.name !== tag) return undefined;
    // An object that was given a Map for its prototype is no Map.
    if (!Object.hasOwn(prototype, "constructor")) return undefined;
    const kind = kindOf(tag, (tag === "Date" ? this.date : Reflect.get(globalThis, tag)).prototype);
    this.#byPrototype.set(prototype, kind);
    return kind;
  }
}

/** A Map's key as the text that stands for it in a shape. `undefined` for a key that would not survive a copy. */
export function textOfKey(key: unknown): string | undefined {
  if (typeof key === "string") return key[0] === MARK ? MARK + JSON.stringify(key) : key;
  if (typeof key === "bigint") return `${MARK}${key}n`;
  if (typeof key === "number")
    return Number.isNaN(key) ? undefined : MARK + `${key}`.replace("Infinity", "1e999");
  return typeof key === "boolean" || key === null ? MARK + key : undefined;
}
