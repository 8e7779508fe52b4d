/** Time as the server sees it, so that it can run on a virtual clock too. */
export interface Clock {
  now(): number;
  /** Returns the function that cancels. */
  setTimer(delayMs: number, run: () => void): () => void;
}
