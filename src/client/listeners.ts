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

/** What each kind of listener is given. */
export interface Heard<State> {
  state: [State, number];
  status: [Status, TickworkError | undefined];
  desync: [string];
  rejected: [unknown];
  room: [string, string];
  waiting: [Waiting];
  outdated: [];
  update: [];
  drain: [number, AddRPC];
  predicted: [unknown, EventInfo];
  confirmed: [unknown, EventInfo];
  cancelled: [unknown, EventInfo];
}

/** All that a page may listen to, on a client or a replay. One that throws is reported, and harms neither the others nor the client. */
export class PageListeners<State> {
  readonly #report: (thrown: unknown) => void;
  /** Replaced, never changed, so that a call in progress is not disturbed. */
  #subscriptions: readonly { name?: string; readonly listener: (...parameters: never) => void }[] = [];

  constructor(report: (thrown: unknown) => void) {
    this.#report = report;
  }

  has(name: keyof Heard<State>): boolean {
    return this.#subscriptions.some((subscription) => subscription.name === name);
  }

  add<Name extends keyof Heard<State>>(
    name: Name,
    listener: (...parameters: Heard<State>[Name]) => void,
  ): Unsubscribe {
    const subscription: { name?: string; listener: typeof listener } = { name, listener };
    this.#subscriptions = [...this.#subscriptions, subscription];
    return () => {
      subscription.name = undefined;
      this.#subscriptions = this.#subscriptions.filter((other) => other !== subscription);
    };
  }

  call<Name extends keyof Heard<State>>(name: Name, ...parameters: Heard<State>[Name]): void {
    for (const { name: wanted, listener } of this.#subscriptions) {
      try {
        if (wanted === name) listener(...(parameters as never));
      } catch (thrown) {
        this.#report(thrown);
      }
    }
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
    return this.add(key as EventPhase, listener as () => void);
  }

  signal<Data>(signal: (new () => Signal<Data>) | string): SignalStages<Data> {
    const name = typeof signal === "string" ? signal : signal.name;
    const stage = (phase: EventPhase): SignalStages<Data>["Verified"] => ({
      subscribe: (listener) =>
        this.add(phase, (event, { tick }) => {
          const firing = event as { signal?: string; data: Data } | null;
          if (firing?.signal === name) listener({ tick, data: firing.data });
        }),
    });
    return { Predicted: stage("predicted"), Verified: stage("confirmed"), Cancelled: stage("cancelled") };
  }
}
