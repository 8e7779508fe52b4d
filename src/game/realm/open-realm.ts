import { TickworkError } from "../../core/errors.ts";
import { deterministicMath } from "../../core/math/deterministic-math.ts";
import { KeyedRandom } from "../../core/math/keyed-random.ts";
import { clone } from "./clone.ts";
import { CALL_FORBIDDEN_GLOBALS, forbidden, READ_FORBIDDEN_GLOBALS } from "./forbidden.ts";
import { GLOBAL_OBJECT_NAMES, STANDARD_GLOBALS } from "./global-names.ts";
import { guardedDate } from "./guarded-date.ts";
import { guardedIntl, guardedPerformance, uncallable, unreadable } from "./guards.ts";
import { INTRINSICS } from "./intrinsics.ts";
import { keyGuards } from "./key-guards.ts";
import { packageHooks } from "./package-globals.ts";
import { PackageScope } from "./package-scope.ts";
import type { CurrentPermit, Permit } from "./permit.ts";
import type { Program, Realm } from "./realm.ts";

/** Looked up once, as that is slow and the doctor opens hundreds of realms. */
const HOST_GLOBALS = STANDARD_GLOBALS.map((name) => [name, Reflect.get(globalThis, name)]);

/** Choices for one realm. */
export interface RealmOptions {
  /** Where game code logs. Default: the host's console. */
  readonly console?: object;
}

/** Evaluates a bundle afresh. `modules` holds the packages that it imports and does not contain, by name. */
export function openRealm(
  program: Program,
  modules: Readonly<Record<string, object>>,
  options: RealmOptions = {},
): Realm {
  let permit: Permit | undefined;
  const globalObject = makeGlobalObject(() => permit, options);
  const packagePermit = fixedPermit();
  let loadingPackages = 0;
  let isLoaded = false;
  const packages = new PackageScope();

  const exports = program({
    ...globalObject,
    ...Object.fromEntries(READ_FORBIDDEN_GLOBALS.map((name) => [name, unreadable(name)])),
    ...INTRINSICS,
    ...keyGuards(() => isLoaded),
    ...packageHooks(globalObject, packages),
    require(name: string): object {
      if (Object.hasOwn(modules, name)) return modules[name];
      throw new TickworkError("forbidden-api", `Game code cannot load "${name}": it also runs in browsers.`);
    },
    // Stored bundles of revision 1 call this around each module of a package, which may note the time or draw an id.
    __tickworkPackage(step: 1 | -1): void {
      loadingPackages += step;
      if (!permit?.realClock) permit = loadingPackages > 0 ? packagePermit : undefined;
    },
  });
  // A package that threw while loading, and was caught, has not handed its permit back.
  loadingPackages = 0;
  permit = undefined;
  isLoaded = true;
  packages.leave();

  return {
    exports,
    date: globalObject.Date as DateConstructor,
    packages,
    duringInit(random, init) {
      permit = { random, realClock: true };
      try {
        return init();
      } finally {
        permit = undefined;
      }
    },
  };
}

function fixedPermit(): Permit {
  const draws = new KeyedRandom(new Uint8Array(16));
  return { random: () => draws.next(), realClock: false };
}

function makeGlobalObject(permit: CurrentPermit, options: RealmOptions): Record<string, unknown> {
  function random(): number {
    const current = permit();
    if (!current) throw forbidden("Math.random", "Math.random()");
    return current.random();
  }
  const globalObject: Record<string, unknown> = Object.fromEntries([
    ...HOST_GLOBALS,
    ...CALL_FORBIDDEN_GLOBALS.map((name) => [name, uncallable(name)]),
    ["structuredClone", clone],
    ["Math", { ...deterministicMath, random }],
    ["Date", guardedDate(permit)],
    ["performance", guardedPerformance(permit)],
    ["Intl", guardedIntl(permit)],
    ["console", options.console ?? globalThis.console],
  ]);
  for (const name of GLOBAL_OBJECT_NAMES) globalObject[name] = globalObject;
  return globalObject;
}
