import { forbidden } from "./forbidden.ts";
import type { CurrentPermit } from "./permit.ts";

/** Members that the engine and libraries look up on any object, which say nothing of the machine. */
function isPlumbing(key: string | symbol): key is symbol {
  return typeof key === "symbol" || key === "prototype" || key === "then" || key in Function.prototype;
}

/** A global that throws when it, or any member of it, is called. */
export function uncallable(path: string): unknown {
  function refuse(): never {
    throw forbidden(path, `${path}()`);
  }
  return new Proxy(refuse, {
    get: (target, key) => (isPlumbing(key) ? Reflect.get(target, key) : uncallable(`${path}.${key}`)),
  });
}

/** A global that throws when any member of it is touched. */
export function unreadable(name: string): unknown {
  function refuse(_: object, key: string | symbol): never {
    throw forbidden(name, typeof key === "string" ? `${name}.${key}` : name);
  }
  return new Proxy({}, { get: refuse, set: refuse, has: refuse });
}

/** `performance`, cut down to its clock. */
export function guardedPerformance(permit: CurrentPermit): unknown {
  function read(path: string, real: () => number): number {
    const current = permit();
    if (!current) throw forbidden(path, path.endsWith("now") ? `${path}()` : path);
    return current.realClock ? real() : 0;
  }
  return Object.create(uncallable("performance") as object, {
    now: { value: () => read("performance.now", () => performance.now()) },
    timeOrigin: { get: () => read("performance.timeOrigin", () => performance.timeOrigin) },
  });
}

/** `Intl`, whose formatters can be made at any time, as a file shared with the page does, but used only in `init`. */
export function guardedIntl(permit: CurrentPermit): unknown {
  function guard(real: object, path: string, owner?: object): object {
    // The stand-in is the target, as a proxy may not misreport the frozen members of a built-in.
    return new Proxy(typeof real === "function" ? function standIn() {} : {}, {
      get(standIn, key) {
        if (isPlumbing(key)) return Reflect.get(standIn, key);
        const member: unknown = Reflect.get(real, key);
        return typeof member === "function" ? guard(member, `${path}.${key}`, real) : member;
      },
      construct: (_, args) => guard(Reflect.construct(real as () => object, args), path),
      apply(_, __, args) {
        // Intl.DateTimeFormat() makes a formatter even without `new`.
        if (/\.[A-Z]\w*$/.test(path)) return guard(Reflect.construct(real as () => object, args), path);
        if (!permit()?.realClock) throw forbidden(path, `${path}()`);
        return Reflect.apply(real as () => unknown, owner, args);
      },
    });
  }
  return guard(globalThis.Intl, "Intl");
}
