/** A client that does not predict stamps its inputs with its own count of ticks, modulo this, which takes one byte. */
export const STAMP_PERIOD = 128;
/** A value that was replaced this long before the newest is of no use any more. */
const STALE_SECONDS = 0.5;
/** Input that has changed in each of this many ticks in a row comes from a stick. */
const STICK_TICKS = 8;

interface Queued<Value> {
  value: Value;
  /** The sender's tick in which it was set. */
  readonly setAt: number;
  readonly dueAt: number;
  /** How many ticks in a row before it had a new value. */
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
    const last = queued.at(-1);
    if (last?.setAt === setAt) {
      last.value = value;
      return;
    }
    const before = last ?? this.#previous;
    queued.push({ value, setAt, dueAt, streak: before && setAt - before.setAt <= 1 ? before.streak + 1 : 0 });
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
    return isCovered(value.data, next.value.data, this.#taken?.data, this.#previous?.value.data, isStick);
  }
}

/** Whether each part of `part` has been taken, will be, or is a stick's number on its way from one place to another. */
function isCovered(
  part: unknown,
  next: unknown,
  taken: unknown,
  previous: unknown,
  isStick: boolean,
): boolean {
  if (part === next || part === taken) return true;
  if (typeof part === "number") return isStick && part !== previous && next !== previous;
  if (typeof part !== "object" || part === null) return false;
  const keys = Object.keys({ ...part, ...Object(next), ...Object(taken) });
  const at = (holder: unknown, key: string): unknown => Object(holder)[key];
  return keys.every((key) =>
    isCovered(at(part, key), at(next, key), at(taken, key), at(previous, key), isStick),
  );
}
