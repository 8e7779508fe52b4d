/** The method by which a filter gives its runs. */
export const RUNS: unique symbol = Symbol("runs");

/** Some values of a loop that the bundler has rewritten. It reads `ids[at++]` while `at < end`, and then sets `isSpent`. */
export interface Run {
  readonly ids: readonly unknown[];
  at: number;
  /** It may fall while the run is read. */
  readonly end: number;
  /** A run that is left unspent was left by `break`, which ends the whole loop. */
  isSpent: boolean;
}

/** What a rewritten loop goes over in place of `iterable`. One that is not iterable is left for the loop to refuse. */
export function runsOf(iterable: (Iterable<unknown> & { [RUNS]?(): Iterable<Run> }) | undefined): unknown {
  if (iterable?.[RUNS] !== undefined) return iterable[RUNS]();
  return typeof iterable?.[Symbol.iterator] === "function" ? runsOfOne(iterable) : iterable;
}

function* runsOfOne(iterable: Iterable<unknown>): Generator<Run> {
  for (const value of iterable) {
    const run = { ids: [value], at: 0, end: 1, isSpent: false };
    yield run;
    if (!run.isSpent) return;
  }
}
