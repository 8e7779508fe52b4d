import type { Clock } from "../clock.ts";
import type { Store, StoredReport } from "../store.ts";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 30_000;
/** Calls of one hook under way. Those that wait to be tried again do not count, or they could keep all others out for good. */
const MOST_AT_ONCE = 1000;
/** How many of those may be second tries, so that reports which always hang leave places for new ones. */
const MOST_AGAIN = MOST_AT_ONCE / 2;
/** Past this many, a report that fails waits in the store alone, until a sweep brings it round again. */
const MOST_WAITING = 1000;

/** Calls the hook, and rejects if that fails or misses its deadline. `onResolved` is called even if it resolves too late. */
export type HandOver = (report: StoredReport, onResolved: () => void) => Promise<void>;

/** The limits are for each hook of each game, so that one which hangs holds up no other. */
interface Load {
  calls: number;
  again: number;
  waiting: number;
}

interface Delivery {
  readonly report: StoredReport;
  readonly load: Load;
  readonly onDelivered: ((report: StoredReport) => void) | undefined;
  isTaken: boolean;
}

/** Brings each durable report to the author's hook, again and again until the hook resolves. */
export class OutboxDispatcher {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #handOver: HandOver;
  /** By id. A report stays here until the store has forgotten it, so that a sweep cannot bring it twice. */
  readonly #carried = new Map<string, Delivery>();
  readonly #loads = new Map<string, Load>();
  readonly #attempts = new Set<Promise<void>>();
  readonly #retries = new Set<() => void>();
  #isStopped = false;

  constructor(store: Store, clock: Clock, handOver: HandOver) {
    this.#store = store;
    this.#clock = clock;
    this.#handOver = handOver;
  }

  /** `onDelivered` is not called if the report is left for a sweep to bring round again. */
  carry(report: StoredReport, onDelivered?: (report: StoredReport) => void): void {
    const hook = `${report.game} ${/^\{"kind":"(\w+)/.exec(report.json)?.[1]}`;
    const load = this.#loads.get(hook) ?? { calls: 0, again: 0, waiting: 0 };
    if (this.#carried.has(report.id) || load.calls >= MOST_AT_ONCE) return;
    const delivery = { report, load, onDelivered, isTaken: false };
    this.#loads.set(hook, load);
    this.#carried.set(report.id, delivery);
    this.#attempt(delivery, FIRST_RETRY_MS);
  }

  /** Those of a room that are on their way to a hook. */
  undelivered(roomId: string): StoredReport[] {
    const deliveries = [...this.#carried.values()];
    return deliveries.flatMap(({ report, isTaken }) =>
      !isTaken && report.id.startsWith(`${roomId}-`) ? report : [],
    );
  }

  /** Tries nothing again, and resolves when what is under way is over. Whatever is left stays in the store. */
  async stop(): Promise<void> {
    this.#isStopped = true;
    for (const cancel of this.#retries) cancel();
    while (this.#attempts.size > 0) await Promise.all(this.#attempts);
  }

  #attempt(delivery: Delivery, delayMs: number): void {
    const { load } = delivery;
    const again = delayMs > FIRST_RETRY_MS ? 1 : 0;
    if (again && (load.calls >= MOST_AT_ONCE || load.again >= MOST_AGAIN)) {
      this.#retry(delivery, delayMs);
      return;
    }
    load.calls++;
    load.again += again;
    const attempt: Promise<void> = this.#deliver(delivery)
      .catch(() => this.#retry(delivery, delayMs))
      .finally(() => {
        load.calls--;
        load.again -= again;
        this.#attempts.delete(attempt);
      });
    this.#attempts.add(attempt);
  }

  async #deliver(delivery: Delivery): Promise<void> {
    const { report } = delivery;
    const noteTaken = (): void => {
      delivery.isTaken = true;
    };
    if (!delivery.isTaken) await this.#handOver(report, noteTaken);
    noteTaken();
    await this.#store.finishReport(report.id);
    this.#carried.delete(report.id);
    delivery.onDelivered?.(report);
  }

  #retry(delivery: Delivery, delayMs: number): void {
    const { report, load } = delivery;
    if (this.#isStopped || load.waiting >= MOST_WAITING) {
      this.#carried.delete(report.id);
      return;
    }
    load.waiting++;
    const cancel = this.#clock.setTimer(delayMs, () => {
      load.waiting--;
      this.#retries.delete(cancel);
      this.#attempt(delivery, Math.min(2 * delayMs, LAST_RETRY_MS));
    });
    this.#retries.add(cancel);
  }
}
