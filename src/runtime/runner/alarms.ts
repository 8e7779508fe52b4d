import type { Clock } from "../clock.ts";

/** A longer wait is cut short and set again, since the wall clock may have been moved meanwhile. */
const LONGEST_MS = 60_000;

/** Times that differ by a rounding error are one time. */
const STEPS_PER_MS = 2 ** 14;

interface Slot<Item> {
  readonly atMs: number;
  readonly items: Set<Item>;
  readonly cancel: () => void;
}

/** One alarm for each of many items. Those set for the same time share a timer. */
export class Alarms<Item> {
  readonly #clock: Clock;
  readonly #ring: (item: Item) => void;
  readonly #slots = new Map<number, Slot<Item>>();
  readonly #slotOf = new Map<Item, Slot<Item>>();

  constructor(clock: Clock, ring: (item: Item) => void) {
    this.#clock = clock;
    this.#ring = ring;
  }

  /** It may ring early. */
  set(item: Item, wantedAtMs: number): void {
    const nowMs = this.#clock.now();
    const atMs = Math.min(
      Math.ceil(wantedAtMs * STEPS_PER_MS) / STEPS_PER_MS,
      (Math.floor(nowMs / LONGEST_MS) + 1) * LONGEST_MS,
    );
    if (this.#slotOf.get(item)?.atMs === atMs) return;
    this.clear(item);
    const slot = this.#slots.get(atMs) ?? this.#open(atMs, nowMs);
    slot.items.add(item);
    this.#slotOf.set(item, slot);
  }

  clear(item: Item): void {
    const slot = this.#slotOf.get(item);
    if (!slot) return;
    this.#slotOf.delete(item);
    slot.items.delete(item);
    if (slot.items.size > 0 || this.#slots.get(slot.atMs) !== slot) return;
    slot.cancel();
    this.#slots.delete(slot.atMs);
  }

  clearAll(): void {
    for (const item of this.#slotOf.keys()) this.clear(item);
  }

  #open(atMs: number, nowMs: number): Slot<Item> {
    const items = new Set<Item>();
    const cancel = this.#clock.setTimer(atMs - nowMs, () => {
      this.#slots.delete(atMs);
      for (const item of items) {
        this.#slotOf.delete(item);
        this.#ring(item);
      }
    });
    const slot = { atMs, items, cancel };
    this.#slots.set(atMs, slot);
    return slot;
  }
}
