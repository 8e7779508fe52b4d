import { TickworkError } from "../core/errors.ts";
import { effectsIn } from "../core/simulation/effect.ts";
import { type Emitted, type Entry, type Frame, SERVER_ID } from "../core/simulation/frame.ts";
import type { TimerEffect } from "../core/simulation/timer.ts";

export type TimerRow = readonly [name: string, atMs: number];

/** A room's pending timers. They follow from its frames and what those emit, so a resumption finds them again. */
export class Timers {
  /** When the first is due, on the wall clock. */
  nextAtMs = Infinity;
  #atMs: Map<string, number> | undefined;

  constructor(rows: readonly TimerRow[] = []) {
    for (const [name, atMs] of rows) this.#apply({ name, atMs });
    this.#findNext();
  }

  get rows(): TimerRow[] | undefined {
    return this.#atMs && [...this.#atMs];
  }

  /** Earliest first, and then by name. */
  due(nowMs: number): Entry[] {
    return (this.rows ?? [])
      .filter(([, atMs]) => atMs <= nowMs)
      .sort(([a, aAtMs], [b, bAtMs]) => aAtMs - bAtMs || (a < b ? -1 : 1))
      .map(([name]) => ({ kind: "timer", id: SERVER_ID, name }));
  }

  /** Takes in a frame that is in the log. A timer that made its tick fail has fired all the same. */
  follow({ entries, rejected }: Frame, emitted: readonly Emitted[]): void {
    if (entries[0]?.kind !== "timer" && !rejected && emitted.length === 0) return;
    const changes = changesOf([...entries, ...(rejected ?? []).map(({ entry }) => entry)], emitted);
    for (const change of changes) this.#apply(change);
    if (changes.length > 0) this.#findNext();
  }

  /** Throws if a tick that has run would leave more than `most`. */
  check({ entries }: Frame, emitted: readonly Emitted[], most: number): void {
    let count = this.#atMs?.size ?? 0;
    if (count + emitted.length <= most) return;
    const before = count;
    for (const [name, atMs] of new Map(changesOf(entries, emitted).map(({ name, atMs }) => [name, atMs])))
      count += Number(atMs !== undefined) - Number(this.#atMs?.has(name) ?? false);
    if (count <= Math.max(most, before)) return;
    throw new TickworkError(
      "too-many-timers",
      `This tick would leave ${count} timers pending, and a room may have ${most}. Keep the times in the state and set one timer for the earliest, or raise limits.timersPerRoom.`,
    );
  }

  #apply({ name, atMs }: Omit<TimerEffect, "kind">): void {
    if (atMs === undefined) this.#atMs?.delete(name);
    else this.#atMs = (this.#atMs ?? new Map<string, number>()).set(name, atMs);
  }

  #findNext(): void {
    this.nextAtMs = Infinity;
    for (const atMs of this.#atMs?.values() ?? []) this.nextAtMs = Math.min(this.nextAtMs, atMs);
    if (this.nextAtMs === Infinity) this.#atMs = undefined;
  }
}

/** Those that fired are cleared before the tick sets any. */
function changesOf(entries: readonly Entry[], emitted: readonly Emitted[]): Omit<TimerEffect, "kind">[] {
  return [
    ...entries.filter((entry) => entry.kind === "timer"),
    ...effectsIn(emitted).filter((effect) => effect.kind === "timer"),
  ];
}
