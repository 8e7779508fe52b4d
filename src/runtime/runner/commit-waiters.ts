interface Waiter {
  isReady(): boolean;
  resolve(): void;
  reject(error: Error): void;
  isTaken?: boolean;
}

/** Promises that wait for a room's commits. */
export class CommitWaiters {
  #waiting: Waiter[] = [];
  #failure: Error | undefined;

  get isEmpty(): boolean {
    return this.#waiting.length === 0;
  }

  /** Resolves with the first write that is made while `isReady` says yes. */
  add(isReady: () => boolean): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => this.#waiting.push({ isReady, resolve, reject }));
  }

  /** For a write that is being made: what to call once it is durable, if anything new waits for it. */
  take(): (() => void) | undefined {
    const ready = this.#waiting.filter((waiter) => !waiter.isTaken && waiter.isReady());
    if (ready.length === 0) return undefined;
    for (const waiter of ready) waiter.isTaken = true;
    return () => {
      this.#waiting = this.#waiting.filter((waiter) => !ready.includes(waiter));
      for (const { resolve } of ready) resolve();
    };
  }

  /** There will be no other commit. */
  fail(failure: Error): void {
    this.#failure = failure;
    for (const { reject } of this.#waiting.splice(0)) reject(failure);
  }
}
