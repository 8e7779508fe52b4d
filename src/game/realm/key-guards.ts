import { isPrototype, readOnly, unsafeKey } from "./read-only.ts";

/** The names under which a bundle finds the guards. Stored bundles call them, so each keeps its meaning. */
export const KEY_GUARD_NAMES = [
  "__tickworkRead",
  "__tickworkWriteKey",
  "__tickworkBound",
  "__tickworkAbsent",
  "__tickworkBuiltIn",
] as const;

/** What `guardKeys` puts into a bundle calls these, so that no key from a player leads a write out of the game's data. */
export type KeyGuards = Record<(typeof KEY_GUARD_NAMES)[number], unknown>;

const ABSENT = Symbol("absent");

/**
 * The guards of one realm. Modules build their classes and probe the built-ins as they load, when no player has
 * a say, so nothing is refused until `isLoaded`.
 */
export function keyGuards(isLoaded: () => boolean): KeyGuards {
  /** `value` is `object[key]`. */
  function read(value: unknown, object: object, key: unknown): unknown {
    const isData = typeof value !== "function" && typeof key === "string" && key !== "__proto__";
    return isData ? value : readInherited(value, object, key);
  }

  function readInherited(value: unknown, object: object, key: unknown): unknown {
    if (typeof key === "symbol" || !isLoaded()) return value;
    const name = String(key);
    const isSuspect = typeof value === "function" || name === "__proto__";
    return isSuspect && !Object.hasOwn(object, name) ? readOnly(value, name) : value;
  }

  /** `object[key]` is about to be assigned. */
  function writeKey(object: object, key: unknown): unknown {
    if ((typeof key === "object" ? String(key) : key) === "__proto__") keepPrototype(object);
    return key;
  }

  function keepPrototype(object: object): void {
    // In an object that has the key, or has no prototype, it is a key like any other.
    const isSetter = "__proto__" in Object(object) && !Object.hasOwn(object, "__proto__");
    if (isSetter && isLoaded()) throw unsafeKey("__proto__");
  }

  /** `value` was bound by `{ [key]: value }`, which does not tell whose member it was. */
  function bound(value: unknown, key: unknown): unknown {
    const isSuspect = typeof value === "function" || (String(key) === "__proto__" && isPrototype(value));
    return isSuspect && typeof key !== "symbol" && isLoaded() ? readOnly(value, String(key)) : value;
  }

  function assign(target: object, ...sources: unknown[]): object {
    for (const source of sources)
      if (source != null && Object.hasOwn(source, "__proto__")) keepPrototype(target);
    return Object.assign(target, ...sources);
  }

  const get: typeof Reflect.get = (...args) => read(Reflect.get(...args), args[0], args[1]) as never;
  function set(...args: Parameters<typeof Reflect.set>): boolean {
    writeKey(args[0], args[1]);
    return Reflect.set(...args);
  }

  const guardedObject = Object.create(Object, { assign: { value: assign } });
  const guardedReflect = Object.create(Reflect, { get: { value: get }, set: { value: set } });
  return {
    __tickworkRead: read,
    __tickworkWriteKey: writeKey,
    __tickworkBound: bound,
    __tickworkAbsent: ABSENT,
    // The globals themselves stay, so that `value.constructor === Object` holds.
    __tickworkBuiltIn: (named: unknown) =>
      named === Object ? guardedObject : named === Reflect ? guardedReflect : named,
  };
}
