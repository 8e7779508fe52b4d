/** The smoothed round trip starts from a guess, and is believed after this many samples. */
const SETTLING_SAMPLES = 16;
/** One loss makes QUIC hold datagrams back for part of a round trip. A longer wait is a window that stays too small. */
const QUEUE_MS = 100;
/** The least round trip is forgotten at this rate, as a path may change. */
const DRIFT = 0.001;
const REST_MS = 15_000;

/** Tells from the round trip whether datagrams have lately had to queue, as they do when QUIC's congestion window is full. */
export class QueueGauge {
  #samples = 0;
  #leastMs = Number.POSITIVE_INFINITY;
  #sampledAtMs = 0;
  #queuedAtMs = Number.NEGATIVE_INFINITY;

  hasRoom(nowMs: number): boolean {
    return nowMs - this.#queuedAtMs > REST_MS;
  }

  observe(smoothedRttMs: number, nowMs: number): void {
    if (++this.#samples < SETTLING_SAMPLES) return;
    this.#leastMs = Math.min(smoothedRttMs, this.#leastMs + (nowMs - this.#sampledAtMs) * DRIFT);
    this.#sampledAtMs = nowMs;
    if (smoothedRttMs > this.#leastMs + QUEUE_MS) this.#queuedAtMs = nowMs;
  }
}
