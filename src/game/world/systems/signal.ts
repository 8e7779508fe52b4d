import { TickworkError } from "../../../core/errors.ts";
import { eventJson, wholeJson } from "../../../core/simulation/event-json.ts";
import { fieldsOf, isRowView } from "../memory/row-view.ts";

/** One firing of a signal. */
export interface SignalEvent<Data> {
  /** The tick that emitted it. */
  readonly tick: number;
  /** A copy, as JSON would make it; typed arrays become plain ones. */
  readonly data: Data;
}

/** One stage in the life of a signal's firings. */
export class SignalChannel<Data> {
  readonly #listeners = new Set<{ readonly call: (event: SignalEvent<Data>) => void }>();

  /**
   * Returns the function that unsubscribes.
   * @example const unsubscribe = scored.Verified.subscribe(({ tick, data }) => console.log(tick, data.points));
   */
  subscribe(listener: (event: SignalEvent<Data>) => void): () => void {
    const subscription = { call: listener };
    this.#listeners.add(subscription);
    return () => void this.#listeners.delete(subscription);
  }

  /** @internal Tells the subscribers. Runners and clients call this; systems call `emit`. */
  publish(event: SignalEvent<Data>): void {
    for (const subscription of [...this.#listeners]) {
      if (this.#listeners.has(subscription)) subscription.call(event);
    }
  }
}

/** Where the signal of a running world sends what it emits. */
export const SIGNAL_OUTLET: unique symbol = Symbol("tickwork.signalOutlet");

/** A message from systems to the view, for effects that must play once although ticks may run twice. */
export class Signal<Data = void> {
  /** Fires at once, and not again when the tick is run again. */
  readonly Predicted = new SignalChannel<Data>();
  /** Fires exactly once, when the tick is confirmed. */
  readonly Verified = new SignalChannel<Data>();
  /** Fires when a rollback undoes a predicted firing. */
  readonly Cancelled = new SignalChannel<Data>();
  [SIGNAL_OUTLET]: ((data: unknown, recipient?: { slot: number }) => void) | undefined;

  /**
   * Sends `data` to everyone, whatever they can see, when the running tick has succeeded.
   * @example scored.emit(tick, { points: 10 });
   */
  emit(tick: number, data: Data): void {
    if (typeof tick !== "number") throw noTick(this, "emit(tick, data)");
    this[SIGNAL_OUTLET]?.(data);
  }

  /**
   * As `emit`, but only to the player who holds `slot` in this tick, if any does. Needs `sync: "state"`.
   * @example scored.emitTo(slot, tick, { points: 10 });
   */
  emitTo(slot: number, tick: number, data: Data): void {
    if (typeof tick !== "number") throw noTick(this, "emitTo(slot, tick, data)");
    this[SIGNAL_OUTLET]?.(data, { slot });
  }
}

function noTick(signal: object, usage: string): TickworkError {
  return new TickworkError(
    "bad-emit",
    `\`${signal.constructor.name}.${usage}\` needs the tick before the data.`,
  );
}

/** A class marked `@ECSSignal()`. It is known by its name. */
export type SignalClass<Instance = Pick<Signal<never>, "emit">> = new () => Instance;

/**
 * Marks a signal: a class that extends `Signal<Data>`, and is listed in the world's `signals`.
 * @example @ECSSignal() class Exploded extends Signal<{ x: number; y: number }> {}
 */
export function ECSSignal(): (signal: SignalClass) => void {
  return () => {};
}

/** The JSON in which a firing leaves a tick. */
export function signalJson(name: string, data: unknown, revision: number): string {
  const json = stringify(name, data);
  // This throws if the empty object was a Map or the like.
  if (revision > 1 && json.includes("{}")) wholeJson(data, `${name}'s data`, plainOf);
  return json;
}

function stringify(name: string, data: unknown): string {
  const isFlat =
    typeof data !== "object" ||
    data === null ||
    Object.values(data).every((value) => typeof value !== "object");
  // A replacer takes `stringify` off its fast path, so only data that may hold a typed array or a cursor gets one.
  const replacer =
    isFlat && !ArrayBuffer.isView(data) ? undefined : (_: string, value: unknown) => plainOf(value);
  try {
    return JSON.stringify({ signal: name, data }, replacer);
  } catch (thrown) {
    // This throws too for a cycle or a bigint, and says where it is.
    eventJson(data, `${name}'s data`, plainOf);
    throw thrown;
  }
}

/** What stands for a cursor, a singleton or a typed array in JSON. */
export function plainOf(value: unknown): unknown {
  if (isRowView(value)) return fieldsOf(value);
  return ArrayBuffer.isView(value) ? Array.from(value as Uint8Array) : value;
}
