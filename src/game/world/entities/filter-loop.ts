import type { Run } from "../../realm/runs.ts";
import type { ChangeLog, Watcher } from "../memory/change-log.ts";
import type { IdList } from "./id-list.ts";

const PAST_ANY_END = 0x3fffffff;

/** What a loop asks of its filter. */
export interface Matcher {
  has(entity: number): boolean;
}

/**
 * A `for…of` over a filter. It is a small class, not a generator, so that the compiler can inline it,
 * and it can be started again once it has ended, so that loops allocate nothing.
 */
export class FilterLoop implements IterableIterator<number>, Watcher, Run {
  readonly #matcher: Matcher;
  readonly #changes: ChangeLog;
  #list: IdList | undefined;
  ids: readonly number[] = [];
  /** Which of the world's loops this is, counting from 1. */
  #serial = 0;
  at = 0;
  /** Up to here the ids are known to be due; from here on each is checked. */
  end = 0;
  isSpent = false;
  readonly runs: Iterable<Run> = new LoopRuns(this);

  constructor(matcher: Matcher, changes: ChangeLog) {
    this.#matcher = matcher;
    this.#changes = changes;
  }

  get isRunning(): boolean {
    return this.#list !== undefined;
  }

  start(list: IdList): this {
    list.readers++;
    this.#list = list;
    this.ids = list.ids;
    this.#serial = this.#changes.startLoop(this);
    this.at = 0;
    this.end = list.ids.length;
    this.isSpent = true;
    return this;
  }

  noticeDeparture(entity: number): boolean {
    // Most loops that remove only remove the entity that they are at, which is behind them.
    const at = this.at;
    const ids = this.ids;
    if (at >= ids.length || entity < ids[at]) return false;
    this.end = 0;
    return true;
  }

  next(): IteratorResult<number> {
    const at = this.at;
    let value = -1;
    let done = false;
    if (at < this.end) {
      value = this.ids[at];
      this.at = (at + 1) | 0;
    } else if (at >= this.ids.length) {
      // The usual end, kept apart so that the compiler sets the call below aside as rare.
      done = true;
      this.close();
    } else {
      value = this.#nextChecked();
      done = value < 0;
    }
    // One result object on every path, so that the compiler can do without it.
    return { value, done } as IteratorResult<number>;
  }

  return(): IteratorResult<number> {
    this.close();
    return { value: undefined, done: true };
  }

  [Symbol.iterator](): this {
    return this;
  }

  /** Makes the ids that are next due the run, and says whether there are any. */
  takeRun(): boolean {
    const wasSpent = this.isSpent;
    this.isSpent = false;
    if (!wasSpent || this.at >= this.ids.length) this.close();
    else if (this.at >= this.end && this.#nextChecked() >= 0) this.end = this.at--;
    return this.isRunning;
  }

  /** The next entity that still matches and is not a newer one with the same id, or -1 at the end. */
  #nextChecked(): number {
    const ids = this.ids;
    for (let at = this.at; at < ids.length; at++) {
      if (this.#changes.isRemovedSince(this.#serial, ids[at]) || !this.#matcher.has(ids[at])) continue;
      this.at = at + 1;
      return ids[at];
    }
    this.close();
    return -1;
  }

  close(): void {
    if (this.#list === undefined) return;
    this.#list.readers--;
    this.#changes.endLoop();
    this.#list = undefined;
    this.at = PAST_ANY_END;
  }
}

/** A loop's ids as runs, of which the loop itself is each. */
class LoopRuns implements IterableIterator<Run> {
  constructor(private readonly loop: FilterLoop) {}

  next(): IteratorResult<Run> {
    return { value: this.loop, done: !this.loop.takeRun() } as IteratorResult<Run>;
  }

  return(): IteratorResult<Run> {
    this.loop.close();
    return { value: undefined, done: true };
  }

  [Symbol.iterator](): this {
    return this;
  }
}
