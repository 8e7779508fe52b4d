import { TickworkError } from "../../core/errors.ts";

type Callable = (...args: unknown[]) => unknown;

/** The error for a write that a key led out of the game's own data. */
export function unsafeKey(key: string): TickworkError {
  return new TickworkError(
    "unsafe-key",
    `The key ${JSON.stringify(key)} leads to a prototype or a method, which every room shares, so game code cannot write there. Check keys from players with Object.hasOwn(object, key).`,
  );
}

/** Whether a value is the `prototype` of a class or a built-in. */
export function isPrototype(value: unknown): value is object {
  if (typeof value !== "object" || value === null) return false;
  return Object.getOwnPropertyDescriptor(value, "constructor")?.value?.prototype === value;
}

/** A view of `real`, and of all that is read through it, that throws at any change. `key` is what led to it. */
export function readOnly(real: unknown, key: string): unknown {
  if (typeof real !== "function" && (typeof real !== "object" || real === null)) return real;
  function refuse(): never {
    throw unsafeKey(key);
  }
  // A proxy may not misreport the fixed members of its target, such as `Object.prototype`, so that is a blank.
  const blank = typeof real === "function" ? refuse.bind(undefined) : Array.isArray(real) ? [] : {};
  const view: object = new Proxy(blank, {
    get: (_, name) => readOnly(Reflect.get(real, name), key),
    has: (_, name) => name in real,
    ownKeys: () => Reflect.ownKeys(real),
    getPrototypeOf: () => Object.getPrototypeOf(real),
    getOwnPropertyDescriptor(_, name) {
      const fixed = Reflect.getOwnPropertyDescriptor(blank, name);
      if (fixed && !fixed.configurable) return fixed;
      const found = Reflect.getOwnPropertyDescriptor(real, name);
      return found && { value: readOnly(found.value, key), enumerable: found.enumerable, configurable: true };
    },
    apply(_, self, args) {
      // Any method leads on to `Function`, which would run a player's text.
      if (real === Function) refuse();
      const result = Reflect.apply(real as Callable, self, args);
      return isPrototype(result) ? readOnly(result, key) : result;
    },
    construct(_, args, made) {
      if (real === Function) refuse();
      return Reflect.construct(real as Callable, args, made === view ? (real as Callable) : made);
    },
    set: refuse,
    defineProperty: refuse,
    deleteProperty: refuse,
    setPrototypeOf: refuse,
    preventExtensions: refuse,
  });
  return view;
}
