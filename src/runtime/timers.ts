import type { Clock } from "./clock.ts";

export function sleep(clock: Pick<Clock, "setTimer">, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.setTimer(delayMs, resolve));
}

/** Runs `work` again and again, with a pause before each run, until it or the caller calls `stop`. */
export function repeat(clock: Clock, pauseMs: number, work: (stop: () => void) => Promise<void>): () => void {
  let isStopped = false;
  let cancel: () => void;
  const stop = (): void => {
    isStopped = true;
    cancel();
  };
  const next = (): void => {
    // The node logs the store's failures, and the next run tries again.
    if (!isStopped) cancel = clock.setTimer(pauseMs, () => void work(stop).then(next, next));
  };
  next();
  return stop;
}
