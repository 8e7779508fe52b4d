/** After this much quiet, probes ask whether the path is still there. */
const QUIET_MS = 400;
const PROBE_MS = 100;
const SILENT_MS = 1000;
/** Time alone is no proof of silence, as this thread may have been blocked. */
const SILENT_PROBES = 3;
const SLOWEST_PROBE_MS = 2000;
/** A path that fails again within this time of coming up is failing on and on. */
const STEADY_MS = 10_000;
/** A hiccup at either end looks like a failure, so the first few cost nothing. */
const FREE_FAILURES = 2;
/** Well inside QUIC's idle timeout of 30 s, so that the session is still there to be tried again. */
const LONGEST_REST_MS = 16_000;

/** Whether datagrams get through both ways. A path that keeps failing is rested for ever longer. */
export class PathHealth {
  isUp = false;
  #upAtMs = 0;
  #heardAtMs = Number.POSITIVE_INFINITY;
  #probedAtMs = Number.NEGATIVE_INFINITY;
  #probesSinceHeard = 0;
  #probesWhileDown = 0;
  #failures = 0;
  #restsUntilMs = Number.NEGATIVE_INFINITY;

  get probeDueAtMs(): number {
    if (this.isUp) return Math.max(this.#heardAtMs + QUIET_MS, this.#probedAtMs + PROBE_MS);
    const waitMs = Math.min(SLOWEST_PROBE_MS, (PROBE_MS * 2 ** this.#probesWhileDown) / 2);
    return Math.max(this.#restsUntilMs, this.#probedAtMs + waitMs);
  }

  /** Only an answer shows that the peer hears us too. */
  heard(isAnswer: boolean, nowMs: number): void {
    this.#heardAtMs = nowMs;
    this.#probesSinceHeard = 0;
    if (isAnswer && !this.isUp && nowMs >= this.#restsUntilMs) {
      this.isUp = true;
      this.#upAtMs = nowMs;
    }
  }

  /** Notes that a probe goes now. Says whether the peer has been silent for too long. */
  probe(nowMs: number): boolean {
    this.#probedAtMs = nowMs;
    this.#probesWhileDown++;
    return this.#probesSinceHeard++ >= SILENT_PROBES && nowMs - this.#heardAtMs >= SILENT_MS;
  }

  fail(nowMs: number): void {
    if (!this.isUp) return;
    this.isUp = false;
    this.#probesWhileDown = 0;
    this.#failures = nowMs - this.#upAtMs < STEADY_MS ? this.#failures + 1 : 1;
    const excess = this.#failures - FREE_FAILURES;
    this.#restsUntilMs = nowMs + (excess > 0 ? Math.min(LONGEST_REST_MS, 1000 * 2 ** excess) : 0);
  }
}
