import type { Unsubscribe } from "./client.ts";

/** A list of the page's callbacks. One that throws is reported, and harms neither the others nor the client. */
export class Listeners<Parameters extends readonly unknown[]> {
  readonly #report: (thrown: unknown) => void;
  /** Replaced, never changed, so that a call in progress is not disturbed. */
  #subscriptions: readonly { listener?: (...parameters: Parameters) => void }[] = [];

  constructor(report: (thrown: unknown) => void) {
    this.#report = report;
  }

  get isEmpty(): boolean {
    return this.#subscriptions.length === 0;
  }

  add(listener: (...parameters: Parameters) => void): Unsubscribe {
    const subscription: { listener?: typeof listener } = { listener };
    this.#subscriptions = [...this.#subscriptions, subscription];
    return () => {
      subscription.listener = undefined;
      this.#subscriptions = this.#subscriptions.filter((other) => other !== subscription);
    };
  }

  call(...parameters: Parameters): void {
    for (const { listener } of this.#subscriptions) {
      try {
        listener?.(...parameters);
      } catch (thrown) {
        this.#report(thrown);
      }
    }
  }
}
