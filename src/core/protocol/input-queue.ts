/** A client that does not predict stamps its inputs with its own count of ticks, modulo this, which takes one byte. */
export const STAMP_PERIOD = 128;
/** A value that was replaced this long before the newest is of no use any more. */
const STALE_SECONDS = 0.5;
/** Input that has changed in each of this many ticks in a row comes from a stick. */
const STICK_TICKS = 8;

interface Queued<Value> {
  readonly value: Value;
  /** The sender's tick in which it was set. */
  readonly setAt: number;
  readonly dueAt: number;
  /** About how many ticks in a row, up to it, had a new value. */
  readonly streak: number;
}

/**
 * Held inputs that wait their turn, one a tick, so that a short press outlives the jitter that bunches it up with
 * its release. A backlog drains by itself wherever a value was held for longer. A stick never is, so its values
 * are passed over, unless that would lose a press beside it.
 */
export class InputQueue<Value extends { readonly data?: unknown }> {
  readonly #queued: Queued<Value>[] = [];
  /** The last to have left the queue, taken or not. */
  #previous: Queued<Value> | undefined;
  #taken: Value | undefined;

  get isEmpty(): boolean {
    return this.#queued.length === 0;
  }

  /** `leadTicks` is how far ahead of its time it has come, and `dueAt` the first tick that may take it. */
  add(value: Value, setAt: number, tickRate: number, leadTicks = 0, dueAt = 0): void {
    const queued = this.#queued;
    const replaced = queued.at(-1)?.setAt === setAt ? queued.pop() : undefined;
    const before = queued.at(-1) ?? this.#previous;
    let streak = 0;
    // A page may send the same value each frame, and a slow stick repeats one now and then.
    if (before && setAt - before.setAt <= 1)
      streak = isCovered(value.data, before.value.data) ? before.streak >> 1 : before.streak + 1;
    queued.push({ value, setAt, dueAt: replaced?.dueAt ?? dueAt, streak });
    while (queued.length > 1 && setAt - queued[1].setAt >= STALE_SECONDS * tickRate + leadTicks)
      queued.shift();
  }

  /** The next value, if one is due. */
  take(tick = 0): Queued<Value> | undefined {
    const queued = this.#queued;
    while (queued.length > 1 && queued[1].dueAt <= tick && this.#mayPass(queued[0], queued[1]))
      this.#previous = queued.shift();
    if (queued.length === 0 || queued[0].dueAt > tick) return undefined;
    this.#previous = queued.shift();
    this.#taken = this.#previous?.value;
    return this.#previous;
  }

  clear(): void {
    this.#queued.length = 0;
    this.#previous = this.#taken = undefined;
  }

  #mayPass({ value, setAt, streak }: Queued<Value>, next: Queued<Value>): boolean {
    const isStick = streak >= STICK_TICKS && next.setAt - setAt === 1;
    const previous = this.#previous?.value.data;
    const taken = this.#taken?.data;
    // One value must stand in for all of it: parts that were held together may mean something, as a chord does.
    return (
      isCovered(value.data, next.value.data, previous, next.value.data, isStick) ||
      isCovered(value.data, taken, previous, next.value.data, isStick)
    );
  }
}

/** Whether each part of `part` is the same in `given`, or is a stick's number on its way from one place to another. */
function isCovered(
  part: unknown,
  given: unknown,
  previous?: unknown,
  next?: unknown,
  isStick = false,
): boolean {
  if (part === given) return true;
  if (isNumeric(part)) return isStick && part !== previous && next !== previous;
  if (!isObject(part) || !isObject(given)) return false;
  for (const key in part) {
    if (!isCovered(at(part, key), at(given, key), at(previous, key), at(next, key), isStick)) return false;
  }
  for (const key in given) if (at(given, key) !== undefined && !Object.hasOwn(part, key)) return false;
  return true;
}

function at(holder: unknown, key: string): unknown {
  return (holder as Record<string, unknown> | undefined)?.[key];
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** `toFixed` makes a stick's numbers text. */
function isNumeric(value: unknown): boolean {
  return typeof value === "number" || (typeof value === "string" && /^-?\d/.test(value));
}
