import { proxySafe } from "../proxy-safe.ts";

/** The delay covers the latest update of the last one to two such windows. */
const WINDOW_MS = 1000;
const MARGIN_MS = 2;
export const MAX_JITTER_MS = 250;
/** An error in the clock's position shrinks by a factor of e in this time, within the speeds below. */
const SETTLE_MS = 200;
const SLOWEST = 0.9;
const FASTEST = 1.2;

/**
 * Turns the uneven arrival of ticks into a smooth fractional tick to draw. It trails the newest tick by
 * one update plus the recent jitter, and gets there by running a little fast or slow.
 *
 * A "lag" here is a time minus a tick's own time, `tick * tickMs`. Only differences of lags mean
 * anything, so the two clocks need no common origin.
 */
export class RenderClock {
  maxJitterMs: number;
  readonly #tickMs: number;
  #latest = Infinity;
  #gapTicks = Infinity;
  #floor = 0;
  #tick = 0;
  #readAtMs = 0;
  #windowEndsAtMs = 0;
  #lagMs = 0;
  #earlierLagMs = 0;
  #isQuiet = false;

  /** @param maxJitterMs The most delay to add for updates that come late; past it, motion pauses instead. */
  constructor(tickRate: number, maxJitterMs = MAX_JITTER_MS) {
    this.#tickMs = 1000 / tickRate;
    this.maxJitterMs = maxJitterMs;
    proxySafe(this);
  }

  /** `tickAt` will not return less than this, unless ticks restart: older states can be let go. */
  get earliestTick(): number {
    return Math.max(this.#tick, this.#floor);
  }

  /**
   * Notes that the state of `tick` arrived. A tick lower than the last starts the clock afresh. The state before it held
   * through `heldTick`. `isQuiet`: later ticks are sent only if they change something, so the clock need not wait for them.
   * @example client.on("state", (_state, tick) => clock.observe(tick, performance.now()));
   */
  observe(tick: number, nowMs: number, heldTick = -Infinity, isQuiet = false): void {
    const gapTicks = tick - Math.max(this.#latest, heldTick);
    this.#isQuiet = isQuiet;
    if (gapTicks === 0) return;
    const lagMs = nowMs - tick * this.#tickMs;
    this.#latest = tick;
    if (gapTicks < 0) {
      this.#gapTicks = Infinity;
      this.#tick = this.#floor = tick;
      this.#readAtMs = this.#windowEndsAtMs = nowMs;
      this.#lagMs = lagMs;
      return;
    }
    if (nowMs >= this.#windowEndsAtMs) {
      this.#windowEndsAtMs = nowMs + WINDOW_MS;
      this.#earlierLagMs = this.#lagMs;
      this.#lagMs = -Infinity;
    }
    // One long gap is a jump or a stall; only two in a row are a slow send rate.
    const intervalMs = Math.min(gapTicks, this.#gapTicks) * this.#tickMs;
    const limitMs = lagMs + intervalMs + this.maxJitterMs;
    // To have had no pause, the clock must have reached the previous tick no sooner than now.
    this.#lagMs = Math.min(Math.max(this.#lagMs, lagMs + gapTicks * this.#tickMs), limitMs);
    this.#earlierLagMs = Math.min(this.#earlierLagMs, limitMs);
    this.#floor = tick - (intervalMs + 2 * this.maxJitterMs) / this.#tickMs;
    this.#gapTicks = gapTicks;
  }

  /**
   * The tick to draw at this time. It never goes back and passes the newest tick only while quiet; 0 before the
   * first.
   * @example const tick = clock.tickAt(performance.now());
   */
  tickAt(nowMs: number): number {
    if (this.#latest === Infinity) return 0;
    const elapsedMs = Math.max(0, nowMs - this.#readAtMs);
    this.#readAtMs += elapsedMs;
    const targetMs = nowMs - Math.max(this.#lagMs, this.#earlierLagMs) - MARGIN_MS;
    const behindMs = targetMs - this.#tick * this.#tickMs - elapsedMs;
    const wanted = 1 + behindMs / Math.max(SETTLE_MS, elapsedMs);
    const speed = Math.min(Math.max(wanted, SLOWEST), FASTEST);
    const next = this.#tick + (elapsedMs * speed) / this.#tickMs;
    // After a long wait between frames, carrying on at speed would miss the target by far.
    const landed = elapsedMs > SETTLE_MS ? targetMs / this.#tickMs : next;
    this.#tick = Math.min(
      Math.max(landed, this.earliestTick),
      this.#isQuiet ? Infinity : Math.max(this.#latest, this.#tick),
    );
    return this.#tick;
  }
}
