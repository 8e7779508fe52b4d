/** The share of each arrival's error that the estimates take in. */
const GAIN = 0.04;
/** An arrival further off than this, beyond the usual spread, is a stall or a shift and not jitter. */
const OUTLIER_MS = 50;
/** Packets held up by a stall arrive together; only lateness that lasts means that time has moved. */
const SHIFT_MS = 400;
/** An input sent this long after the clock has reached its tick still arrives in time. */
export const MARGIN_TICKS = 0.5;
const MAX_NUDGE = 0.1;
const JUMP_MS = 150;
/** One tick of input delay for each of these that the round trip passes. Two is as many as go unnoticed. */
const DELAY_STEPS_MS = [70, 220];
const DELAY_HYSTERESIS_MS = 15;

/**
 * Tells which tick an input sent now can still reach: the tick whose update is arriving, plus the round trip,
 * plus a margin for jitter. It changes speed gently rather than jump, unless it is far off.
 */
export class TimeSync {
  readonly #tickMs: number;
  readonly #fixedDelayTicks: number | undefined;
  /** Server time, in ticks' worth of milliseconds, minus the local time at which it arrives. */
  #arrivalOffsetMs: number | undefined;
  #spreadMs = 0;
  #lateSinceMs: number | undefined;
  /** The same for the reading that is shown, which follows its target. */
  #shownOffsetMs: number | undefined;
  #readAtMs = 0;
  #leadMs = 0;
  #delayTicks = 0;

  constructor(tickRate: number, fixedDelayTicks: number | undefined) {
    this.#tickMs = 1000 / tickRate;
    this.#fixedDelayTicks = fixedDelayTicks;
  }

  /** How many ticks after the one shown an input takes effect. */
  get delayTicks(): number {
    return this.#fixedDelayTicks ?? this.#delayTicks;
  }

  /** How far the clock means to be ahead of the updates that arrive. */
  get leadTicks(): number {
    return this.#leadMs / this.#tickMs;
  }

  /** Notes that the update of `tick` has arrived. */
  observe(tick: number, nowMs: number): void {
    const sampleMs = tick * this.#tickMs - nowMs;
    this.#arrivalOffsetMs ??= sampleMs;
    const errorMs = sampleMs - this.#arrivalOffsetMs;
    const boundMs = OUTLIER_MS + 4 * this.#spreadMs;
    if (errorMs < -boundMs) {
      this.#lateSinceMs ??= nowMs;
      if (nowMs - this.#lateSinceMs < SHIFT_MS) return;
    }
    this.#lateSinceMs = undefined;
    if (Math.abs(errorMs) > boundMs) {
      this.#arrivalOffsetMs = sampleMs;
      return;
    }
    this.#arrivalOffsetMs += GAIN * errorMs;
    this.#spreadMs += GAIN * (Math.abs(errorMs) - this.#spreadMs);
  }

  /** The tick to stamp, with its fraction. */
  read(nowMs: number, rttMs: number): number {
    const neededMs = rttMs + 2.5 * this.#spreadMs + MARGIN_TICKS * this.#tickMs;
    this.#leadMs = Math.max(neededMs, (this.#fixedDelayTicks ?? 0) * this.#tickMs);
    const targetMs = (this.#arrivalOffsetMs ?? 0) + this.#leadMs;
    const errorMs = targetMs - (this.#shownOffsetMs ?? targetMs);
    const reachMs = Math.abs(errorMs) > JUMP_MS ? Math.abs(errorMs) : (nowMs - this.#readAtMs) * MAX_NUDGE;
    this.#shownOffsetMs = targetMs - errorMs + Math.max(-reachMs, Math.min(reachMs, errorMs));
    this.#readAtMs = nowMs;

    const stepsPassed = (marginMs: number): number =>
      DELAY_STEPS_MS.filter((stepMs) => rttMs > Math.max(stepMs, 4 * this.#tickMs) + marginMs).length;
    this.#delayTicks = Math.max(
      stepsPassed(0),
      Math.min(this.#delayTicks, stepsPassed(-DELAY_HYSTERESIS_MS)),
    );
    return (nowMs + this.#shownOffsetMs) / this.#tickMs;
  }
}
