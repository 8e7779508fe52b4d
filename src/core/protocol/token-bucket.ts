/** A rate with a burst, on whatever clock the caller passes in. It starts full. */
export class TokenBucket {
  readonly #perMs: number;
  readonly #burst: number;
  #tokens: number;
  #filledAtMs: number;

  constructor(perSecond: number, burst: number, nowMs: number) {
    this.#perMs = perSecond / 1000;
    this.#burst = burst;
    this.#tokens = burst;
    this.#filledAtMs = nowMs;
  }

  /** Whether anything is left. The last spender may overdraw, so nothing is too large ever to pass. */
  isOpen(nowMs: number): boolean {
    this.#tokens = Math.min(this.#burst, this.#tokens + (nowMs - this.#filledAtMs) * this.#perMs);
    this.#filledAtMs = nowMs;
    return this.#tokens >= 1;
  }

  isFull(nowMs: number): boolean {
    return this.#tokens + (nowMs - this.#filledAtMs) * this.#perMs >= this.#burst;
  }

  spend(tokens: number): void {
    this.#tokens -= tokens;
  }

  /** Spends the tokens if the bucket is open. */
  take(tokens: number, nowMs: number): boolean {
    if (!this.isOpen(nowMs)) return false;
    this.spend(tokens);
    return true;
  }
}
