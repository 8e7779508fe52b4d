import type { PackageScope } from "./package-scope.ts";

/** The names under which a bundle's packages reach the room. Stored bundles call them, so each keeps its meaning. */
export const PACKAGE_HOOK_NAMES = ["__tickworkLend", "__tickworkId", "__tickworkPerRun"] as const;

type Globals = Record<string, unknown>;

/** What the bundler's rewrites of packages call. `own` is the global object of the author's code, and `stream` names a package. */
export function packageHooks(
  own: Globals,
  scope: PackageScope,
): Record<(typeof PACKAGE_HOOK_NAMES)[number], unknown> {
  const { Math: math, Date: date, performance, crypto } = own;
  const lent = new Map<number, Globals>();
  function lendTo(stream: number): Globals {
    if (!lent.has(stream)) lent.set(stream, packageGlobals(own, scope, stream));
    return lent.get(stream) as Globals;
  }
  return {
    // Going by the value, and not by the name, leaves a package's own `self` or `crypto` alone.
    __tickworkLend(value: unknown, stream: number): unknown {
      if (value === own) return lendTo(stream);
      if (value === math) return lendTo(stream).Math;
      if (value === date) return lendTo(stream).Date;
      if (value === performance) return lendTo(stream).performance;
      return value === crypto ? lendTo(stream).crypto : value;
    },
    __tickworkId: (id: number, stream: number) => scope.id(stream, id),
    __tickworkPerRun: perRun.bind(undefined, scope),
  };
}

function packageGlobals(own: Globals, scope: PackageScope, stream: number): Globals {
  function fill<View extends ArrayBufferView>(view: View, written: string): View {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    for (let at = 0; at < bytes.length; at++) bytes[at] = scope.random(stream, written) * 256;
    return view;
  }
  function randomUUID(): string {
    const bytes = fill(new Uint8Array(16), "crypto.randomUUID()");
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  }
  const now = (): number => scope.now("Date.now()");
  const lent: Globals = {
    Math: { ...(own.Math as object), random: () => scope.random(stream, "Math.random()") },
    Date: new Proxy(own.Date as DateConstructor, {
      get: (date, key) => (key === "now" ? now : Reflect.get(date, key)),
      construct: (date, args, made) =>
        Reflect.construct(date, args.length > 0 ? args : [scope.now("new Date()")], made),
    }),
    performance: Object.create(own.performance as object, {
      now: { value: () => scope.elapsed("performance.now()") },
      timeOrigin: { get: () => scope.now("performance.timeOrigin") - scope.elapsed("") },
    }),
    crypto: {
      getRandomValues: (view: ArrayBufferView) => fill(view, "crypto.getRandomValues()"),
      randomUUID,
    },
  };
  return new Proxy(own, {
    get(_, key: string, self) {
      if (Object.hasOwn(lent, key)) return lent[key];
      return own[key] === own ? self : own[key];
    },
  });
}

/**
 * Makes some fields of a package's object start each run afresh: as they were once the modules had loaded, and
 * then as `renew` sets them. A run that starts by setting one has a seed of its own, so nothing is renewed.
 * Outside a run they are as loaded, unless `needsRun`: then `renew` is called, and its draw throws.
 */
function perRun(
  scope: PackageScope,
  object: Globals,
  keys: string[],
  renew?: (object: Globals) => void,
  needsRun = false,
): Globals {
  const loaded = { ...object };
  let values = loaded;
  let run = 0;
  function current(mayRenew: boolean): Globals {
    if (run === scope.run) return values;
    if (mayRenew && needsRun && !scope.isInRun) renew?.(object);
    run = scope.run;
    values = { ...loaded };
    if (mayRenew && scope.isInRun) renew?.(object);
    return values;
  }
  for (const key of keys) {
    Object.defineProperty(object, key, {
      get: () => current(true)[key],
      set(value) {
        current(false)[key] = value;
      },
    });
  }
  return object;
}
