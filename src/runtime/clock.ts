/** Time as the server sees it, so that it can run on a virtual clock too. */
export interface Clock {
  now(): number;
  /** The wall clock, where it may part from `now`, which never jumps. */
  date?(): number;
  /** Returns the function that cancels. */
  setTimer(delayMs: number, run: () => void): () => void;
}
