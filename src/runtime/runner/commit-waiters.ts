interface Waiter {
  resolve(): void;
  reject(error: Error): void;
}

/** Promises that wait for a room's next commit. */
export class CommitWaiters {
  #waiting: Waiter[] = [];
  #taken = 0;
  #failure: Error | undefined;

  add(): Promise<void> {
    if (this.#failure) return Promise.reject(this.#failure);
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** For a write that is being made: what to call once it is durable, if anything new waits. */
  take(): (() => void) | undefined {
    const count = this.#waiting.length - this.#taken;
    if (count === 0) return undefined;
    this.#taken += count;
    return () => {
      this.#taken -= count;
      for (const { resolve } of this.#waiting.splice(0, count)) resolve();
    };
  }

  /** There will be no other commit. */
  fail(failure: Error): void {
    this.#failure = failure;
    for (const { reject } of this.#waiting.splice(0)) reject(failure);
  }
}
