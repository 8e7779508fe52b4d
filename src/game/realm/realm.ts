import type { PackageScope } from "./package-scope.ts";

/** One evaluation of a game's bundle, with its own module-level state. */
export interface Realm {
  /** What the game's entry module exports. */
  readonly exports: Readonly<Record<string, unknown>>;
  /** The `Date` that its code knows. Default: the host's. */
  readonly date?: DateConstructor;
  /** Where its packages get their time and randomness. */
  readonly packages?: PackageScope;
  /** Calls `init` with the clock working and `Math.random` drawing from `random`. */
  duringInit<Result>(random: () => number, init: () => Result): Result;
}

/** A bundle's code, evaluated. Each call runs the game's modules anew with the given globals, and returns the entry's exports. */
export type Program = (globals: Readonly<Record<string, unknown>>) => Record<string, unknown>;
