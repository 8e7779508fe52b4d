import type { Moment, Span, SpansView } from "./api.ts";

const MOST_SHOWN = 50;
/** Of the JSON of those that are over. */
const KEPT_LENGTH = 2_000_000;

/** What held in a room from which tick to which, by key. The oldest that are over are forgotten first. */
export class Spans<Value, End> {
  readonly #open = new Map<string, Span<Value, End>>();
  /** In the order that they ended. */
  readonly #closed = new Map<
    Span<Value, End> & { readonly to: Moment },
    { readonly key: string; readonly length: number }
  >();
  #length = 0;
  #knownFromTick: number;
  #isUsed = false;

  /** Nothing is known of the ticks before `firstTick`. */
  constructor(firstTick: number) {
    this.#knownFromTick = firstTick;
  }

  /** Whether it has ever had one. */
  get isUsed(): boolean {
    return this.#isUsed;
  }

  /** Those that are not over. */
  get current(): ReadonlyMap<string, Span<Value, End>> {
    return this.#open;
  }

  open(key: string, value: Value, from: Moment): void {
    this.#isUsed = true;
    this.#open.set(key, { value, from });
  }

  /** Does nothing if the key has none. */
  close(key: string, end: End, to: Moment): void {
    const open = this.#open.get(key);
    if (!open) return;
    this.#open.delete(key);
    const span = { ...open, to, end };
    const { length } = JSON.stringify(span);
    this.#closed.set(span, { key, length });
    this.#length += length;
    for (const [oldest, kept] of this.#closed) {
      if (this.#length <= KEPT_LENGTH) break;
      this.#closed.delete(oldest);
      this.#length -= kept.length;
      this.#knownFromTick = oldest.to.tick;
    }
  }

  /** A copy that knows nothing of the ticks after this one. */
  through(tick: number): Spans<Value, End> {
    const copy = new Spans<Value, End>(this.#knownFromTick);
    const all = [...[...this.#closed].map(([span, { key }]) => [key, span] as const), ...this.#open];
    for (const [key, { value, from, to, end }] of all) {
      if (from.tick > tick) continue;
      copy.open(key, value, from);
      if (to && to.tick <= tick) copy.close(key, end as End, to);
    }
    return copy;
  }

  /** The first tick after this one in which a span ended. */
  nextEnd(tick: number): number | undefined {
    return [...this.#closed.keys()].find(({ to }) => to.tick > tick)?.to.tick;
  }

  /** Those that held after a tick, without what became of them later. */
  at(tick: number): Span<Value, End>[] {
    return [...this.#closed.keys(), ...this.#open.values()]
      .filter(({ from, to }) => from.tick <= tick && tick < (to?.tick ?? Infinity))
      .map(({ value, from }) => ({ value, from }));
  }

  /** `order` sorts the open ones, and `isListed` picks among the closed. */
  view(
    tick: number,
    order: (a: Span<Value, End>, b: Span<Value, End>) => number = (a, b) => a.from.tick - b.from.tick,
    isListed: (end: End) => boolean = () => true,
  ): SpansView<Value, End> {
    const open = this.at(tick).sort(order);
    const closed = [...this.#closed.keys()].filter(({ to, end }) => to.tick <= tick && isListed(end as End));
    return {
      open: open.slice(0, MOST_SHOWN),
      openCount: open.length,
      closed: closed.slice(-MOST_SHOWN).reverse(),
      isPartial: tick < this.#knownFromTick,
    };
  }
}
