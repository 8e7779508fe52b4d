import type { Clock } from "../clock.ts";
import type { Store, StoredReport } from "../store.ts";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;
/** Calls under way. Those that wait to be tried again do not count, or they could keep all others out for good. */
const MOST_AT_ONCE = 1000;
/** Past this many, a report that fails waits in the store alone, until a sweep brings it round again. */
const MOST_WAITING = 1000;

/** Brings each durable report to the author's hook, again and again until the hook resolves. */
export class OutboxDispatcher {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #handOver: (report: StoredReport) => Promise<void>;
  /** A report stays here until the store has forgotten it, so that a sweep cannot bring it twice. */
  readonly #carried = new Set<string>();
  readonly #attempts = new Set<Promise<void>>();
  readonly #retries = new Set<() => void>();
  #isStopped = false;

  constructor(store: Store, clock: Clock, handOver: (report: StoredReport) => Promise<void>) {
    this.#store = store;
    this.#clock = clock;
    this.#handOver = handOver;
  }

  /** `onDelivered` is not called if the report is left for a sweep to bring round again. */
  carry(report: StoredReport, onDelivered?: (report: StoredReport) => void): void {
    if (this.#carried.has(report.id) || this.#attempts.size >= MOST_AT_ONCE) return;
    this.#carried.add(report.id);
    const finish = async (): Promise<void> => {
      await this.#store.finishReport(report.id);
      this.#carried.delete(report.id);
      onDelivered?.(report);
    };
    this.#persist(report, () => this.#handOver(report).then(() => this.#persist(report, finish)));
  }

  /** Tries nothing again, and resolves when what is under way is over. Whatever is left stays in the store. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const cancel of this.#retries) cancel();
    while (this.#attempts.size > 0) await Promise.all(this.#attempts);
  }

  #persist(report: StoredReport, work: () => Promise<void>, delayMs = FIRST_RETRY_MS): void {
    const retry = (): void => {
      if (this.#isStopped || this.#retries.size >= MOST_WAITING) {
        this.#carried.delete(report.id);
        return;
      }
      const cancel = this.#clock.setTimer(delayMs, () => {
        this.#retries.delete(cancel);
        this.#persist(report, work, Math.min(2 * delayMs, LAST_RETRY_MS));
      });
      this.#retries.add(cancel);
    };
    if (delayMs > FIRST_RETRY_MS && this.#attempts.size >= MOST_AT_ONCE) {
      retry();
      return;
    }
    const attempt: Promise<void> = work()
      .catch(retry)
      .finally(() => this.#attempts.delete(attempt));
    this.#attempts.add(attempt);
  }
}
