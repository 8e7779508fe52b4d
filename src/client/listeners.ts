import { TickworkError } from "../core/errors.ts";
import type { Waiting } from "../core/protocol/search.ts";
import type { Signal } from "../game/world/systems/signal.ts";
import type { AddRPC, EventInfo, EventPhase, SignalStages, Status, Unsubscribe } from "./client.ts";

const NAMES = ["state", "event", "status", "waiting", "desync", "rejected", "room"];
const PHASES = ["predicted", "confirmed", "cancelled"];

/** Hands an error to the page's own error handling, and lets the caller go on. */
export function throwLater(thrown: unknown): void {
  queueMicrotask(() => {
    throw thrown;
  });
}

/** A list of the page's callbacks. One that throws is reported, and harms neither the others nor the client. */
class Listeners<Parameters extends readonly unknown[]> {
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

/** All that a page may listen to, on a client or a replay. */
export class PageListeners<State> {
  readonly state: Listeners<[State, number]>;
  readonly status: Listeners<[Status, TickworkError | undefined]>;
  readonly desync: Listeners<[string]>;
  readonly rejected: Listeners<[unknown]>;
  readonly room: Listeners<[string, string]>;
  readonly waiting: Listeners<[Waiting]>;
  readonly outdated: Listeners<[]>;
  readonly update: Listeners<[]>;
  readonly drain: Listeners<[number, AddRPC]>;
  readonly predicted: Listeners<[unknown, EventInfo]>;
  readonly confirmed: Listeners<[unknown, EventInfo]>;
  readonly cancelled: Listeners<[unknown, EventInfo]>;

  constructor(report: (thrown: unknown) => void) {
    this.state = new Listeners(report);
    this.status = new Listeners(report);
    this.desync = new Listeners(report);
    this.rejected = new Listeners(report);
    this.room = new Listeners(report);
    this.waiting = new Listeners(report);
    this.outdated = new Listeners(report);
    this.update = new Listeners(report);
    this.drain = new Listeners(report);
    this.predicted = new Listeners(report);
    this.confirmed = new Listeners(report);
    this.cancelled = new Listeners(report);
  }

  on(
    name: string,
    listener: (...parameters: never[]) => void,
    options?: { phase?: EventPhase },
  ): Unsubscribe {
    const [key, known] = name === "event" ? [options?.phase ?? "confirmed", PHASES] : [name, NAMES];
    if (!known.includes(key) || typeof listener !== "function") {
      const advice = `Pass one of ${known.join(", ")}; and a function.`;
      throw new TickworkError("bad-listener", `Cannot listen to "${key}". ${advice}`);
    }
    return this[key as EventPhase].add(listener as () => void);
  }

  signal<Data>(signal: (new () => Signal<Data>) | string): SignalStages<Data> {
    const name = typeof signal === "string" ? signal : signal.name;
    const stage = (phase: EventPhase): SignalStages<Data>["Verified"] => ({
      subscribe: (listener) =>
        this[phase].add((event, { tick }) => {
          const firing = event as { signal?: string; data: Data } | null;
          if (firing?.signal === name) listener({ tick, data: firing.data });
        }),
    });
    return { Predicted: stage("predicted"), Verified: stage("confirmed"), Cancelled: stage("cancelled") };
  }
}
