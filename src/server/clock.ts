/** Time as the server sees it, so that it can run on a virtual clock too. */
export interface Clock {
  now(): number;
  /** Returns the function that cancels. */
  setTimer(delayMs: number, run: () => void): () => void;
}

export const realClock: Clock = {
  now: () => performance.now(),
  setTimer(delayMs, run) {
    // Even when it is late, sockets get their turn first.
    if (delayMs <= 0) {
      const immediate = setImmediate(run);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(run, Math.ceil(delayMs));
    return () => clearTimeout(timer);
  },
};
