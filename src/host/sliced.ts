/** Long work that can pause at each `yield`. It is then given a function that says whether its slice has time left. */
export type Sliced<Result> = Generator<void, Result, () => boolean>;

/** For a caller that holds nobody up. */
export function runWhole<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const step = work.next(() => true);
    if (step.done) return step.value;
  }
}
