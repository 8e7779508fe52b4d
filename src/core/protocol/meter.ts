import { BURST_SECONDS, type SendLimits } from "./limits.ts";
import { Refusal } from "./refusal.ts";
import { TokenBucket } from "./token-bucket.ts";

/** Holds one link's sender to the limits on messages and bytes a second. */
export class Meter {
  readonly #limits: SendLimits;
  readonly #messages: TokenBucket;
  readonly #bytes: TokenBucket;

  constructor(limits: SendLimits, nowMs: number) {
    const { messagesPerSecond, bytesPerSecond, messageBytes } = limits;
    this.#limits = limits;
    this.#messages = new TokenBucket(messagesPerSecond, messagesPerSecond * BURST_SECONDS, nowMs);
    this.#bytes = new TokenBucket(bytesPerSecond, bytesPerSecond * BURST_SECONDS + messageBytes, nowMs);
  }

  /** Counts a message, and says whether it is within the limits. */
  take(bytes: number, nowMs: number): boolean {
    return this.#messages.take(1, nowMs) && this.#bytes.take(bytes, nowMs);
  }

  /** Counts a message, and throws if it is not. */
  check(bytes: number, nowMs: number): void {
    if (this.take(bytes, nowMs)) return;
    const { messagesPerSecond, bytesPerSecond } = this.#limits;
    throw new Refusal(
      "rate-limit",
      `This client sent more than ${messagesPerSecond} messages or ${bytesPerSecond} bytes a second. Send less, or raise limits.messagesPerSecond and limits.bytesPerSecond.`,
    );
  }
}

/** For WebSocket pings, and pongs that nobody asked for. A library or a proxy may send a few. */
export function controlFrameBudget(nowMs: number): TokenBucket {
  return new TokenBucket(5, 20, nowMs);
}

export function tooManyPings(): Refusal {
  return new Refusal("rate-limit", "This client sent too many WebSocket pings.");
}
