/** Less than this a second is no burden to a link, and its delays have another cause. */
const HEAVY_BYTES_PER_SECOND = 30_000;
/** A round trip that is this much over the least has waited in a queue. */
const QUEUE_MS = 100;
/** The answers that a stall held up come together. Those behind a queue keep coming late, for this long at least. */
const STANDING_MS = 400;
/** How long after a late answer a link is pinged often. */
const DOUBT_MS = 5000;
/** How long the full rate waits for its next try. A try that fails is felt, so each doubles the wait. */
const REST_MS = { first: 15_000, most: 240_000 };
/** For this long after a rest, one late answer is enough. */
const TRIAL_MS = 5000;

/** One ping and its answer. */
export interface RoundTrip {
  readonly sentAtMs: number;
  readonly answeredAtMs: number;
  /** The link's least of late. */
  readonly leastMs: number;
  /** The updates that were sent in between. */
  readonly bytes: number;
}

/** Whether it waited behind updates. */
export function hasQueued({ sentAtMs, answeredAtMs, leastMs, bytes }: RoundTrip): boolean {
  const tookMs = answeredAtMs - sentAtMs;
  return tookMs > leastMs + QUEUE_MS && bytes * 1000 > HEAVY_BYTES_PER_SECOND * tookMs;
}

/**
 * Tells from pings whether a link carries less than it is sent. The queue itself is out of sight: in QUIC, in the
 * kernel or on the path.
 */
export class Congestion {
  /** Whether the link should be sent fewer updates. */
  isResting = false;
  /** When the first of an unbroken run of late answers came. */
  #lateSinceMs = Number.POSITIVE_INFINITY;
  #lateAtMs = Number.NEGATIVE_INFINITY;
  #restsUntilMs = Number.NEGATIVE_INFINITY;
  #restMs = 0;

  /** Whether it needs frequent pings to decide. */
  isInDoubt(nowMs: number): boolean {
    return !this.isResting && (nowMs < this.#lateAtMs + DOUBT_MS || this.#isOnTrial(nowMs));
  }

  observe(trip: RoundTrip): void {
    const nowMs = trip.answeredAtMs;
    this.isResting = nowMs < this.#restsUntilMs;
    if (this.isResting || !hasQueued(trip)) {
      this.#lateSinceMs = Number.POSITIVE_INFINITY;
      return;
    }
    this.#lateSinceMs = Math.min(this.#lateSinceMs, nowMs);
    this.#lateAtMs = nowMs;
    if (!this.#isOnTrial(nowMs) && nowMs < this.#lateSinceMs + STANDING_MS) return;
    const hasRelapsed = nowMs < this.#restsUntilMs + this.#restMs;
    this.#restMs = hasRelapsed ? Math.min(2 * this.#restMs, REST_MS.most) : REST_MS.first;
    this.#restsUntilMs = nowMs + this.#restMs;
    this.isResting = true;
  }

  #isOnTrial(nowMs: number): boolean {
    return nowMs < this.#restsUntilMs + TRIAL_MS;
  }
}
