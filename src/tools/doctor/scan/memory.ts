import type { ESTree } from "rolldown/utils";
import type { Binding } from "./scope.ts";
import { type Key, type Payload, Thing, type Values } from "./values.ts";

/** When the code being walked would run. */
export type Phase = "load" | "init" | "play";

/** A variable or an object that was made as the modules loaded. */
export type Holder = Binding | Thing;

/** A place in the code, and the calls that led to it. */
export interface Path {
  readonly site: ESTree.Span;
  readonly caller: Path | undefined;
}

/** A variable, one member of an object, or with no `key` all that a collection holds. */
export interface Cell {
  readonly holder: Holder;
  readonly key: Key;
  readonly reads: Read[];
  /** For a cache: the objects that each place in the code has put in it. */
  kept?: Map<ESTree.Span, Values>;
}

/** Cells that have been overwritten since the tick began, with the time of the write. */
export type Overwritten = ReadonlyMap<Cell, number>;

/** One use of a cell. */
export interface Access {
  readonly cell: Cell;
  readonly path: Path;
  readonly phase: Phase;
  /** On every way here. */
  readonly certain: Overwritten;
  /** On some ways here, by code that tells whether it did (it returns a result, or sets a local variable) and was asked. */
  readonly signalled: Overwritten;
  /** Perhaps, and in part: by a package, or as far as a count of items says. */
  readonly filled: Overwritten;
}

export interface Read extends Access {
  /** `presence` asks whether there is an entry, `whole` counts or lists them, and `deep` copies all that is within. */
  readonly kind: "value" | "presence" | "whole" | "deep";
}

export interface Write extends Access {
  /** `put` and `remove` leave other entries as they were. `append` and `advance` build on what was there. */
  readonly kind: "overwrite" | "put" | "remove" | "append" | "advance" | "match";
  /** The name by which the author knows it. */
  readonly name: string | undefined;
  /** Whether it is only what the code falls back on, as in `state.hero ?? DEFAULT`. */
  readonly isFallback?: boolean;
}

const NONE: Overwritten = new Map();

/**
 * The reads and writes of module-level memory, in the order of the walk. Each notes what had been overwritten
 * before it, which tells scratch space from what one tick leaves for the next.
 */
export class Memory {
  readonly writes: Write[] = [];
  readonly deepReads: Read[] = [];
  /** Where a variable was named that may hold a part of the state, of an input or of `ctx`. */
  readonly live = new Set<number>();
  /** Where any variable of the tick's own was named. */
  readonly locals = new Set<number>();
  /** Where a variable was named that holds a part of the state or else a fallback. */
  readonly fallbacks = new Set<number>();
  /** The expressions that may give what a player sent. */
  readonly sent = new Map<ESTree.Node, Payload[]>();
  /** The module-level objects that are put into state, and where, unless the tick returns them. */
  readonly stored = new Map<Thing, ESTree.Span | undefined>();
  phase: Phase = "load";
  calls: Path | undefined;
  certain = NONE;
  #signalled = NONE;
  /** As much of `#signalled` as came before the tests that the walk is behind. */
  #asked = NONE;
  #filled = NONE;
  #time = 0;
  readonly #cells = new Map<Holder, Map<Key, Cell>>();

  get time(): number {
    return this.#time;
  }

  /** Starts on code that may run after any other, or after none. */
  begin(): void {
    this.certain = this.#signalled = this.#asked = this.#filled = NONE;
  }

  cell(holder: Holder, key?: Key): Cell {
    const cells = this.#cells.get(holder) ?? new Map<Key, Cell>();
    const cell = cells.get(key) ?? { holder, key, reads: [] };
    this.#cells.set(holder, cells.set(key, cell));
    return cell;
  }

  cellsOf(holder: Holder): Cell[] {
    return [...(this.#cells.get(holder)?.values() ?? [])];
  }

  read(holder: Holder, key: Key, site: ESTree.Span, kind: Read["kind"] = "value"): void {
    if (!holder.shared || this.phase === "load") return;
    const cell = this.cell(holder, key);
    (kind === "deep" ? this.deepReads : cell.reads).push({ ...this.#access(cell, site), kind });
  }

  write(cell: Cell, site: ESTree.Span, what: Omit<Write, keyof Access>): void {
    if (this.phase !== "load") this.writes.push({ ...this.#access(cell, site), ...what });
  }

  overwrite(cells: Iterable<Cell>): void {
    if (this.phase !== "load") this.certain = this.#adding(this.certain, cells);
  }

  signal(cells: readonly Cell[]): void {
    if (cells.length === 0 || this.phase === "load") return;
    this.#signalled = this.#adding(this.#signalled, cells);
    const collections = cells.filter((cell) => !isNamed(cell));
    if (collections.length > 0) this.#filled = this.#adding(this.#filled, collections);
  }

  /** Walks code that runs, or picks its object, by a test, and so may have asked what was signalled. */
  asking<Result>(body: () => Result, asks = true): Result {
    if (!asks) return body();
    const before = this.#asked;
    this.#asked = this.#signalled;
    const result = body();
    this.#asked = before;
    return result;
  }

  /** All that follows is behind a test, as after `if (!hit) return`. */
  ask(): void {
    this.#asked = this.#signalled;
  }

  overwrittenSince(time: number): Cell[] {
    return time === this.#time ? [] : [...this.certain].flatMap(([cell, at]) => (at > time ? [cell] : []));
  }

  /** Walks code that may not run. */
  maybe<Result>(body: () => Result): Result {
    const before = this.certain;
    const result = this.asking(body);
    this.certain = before;
    return result;
  }

  /** Walks ways of which one is taken. One that gives `true` leaves, as by `return`. */
  either<Way, Result>(ways: readonly Way[], walk: (way: Way) => Result): Result[] {
    const before = this.certain;
    let after: Overwritten | undefined;
    const results = ways.map((way) => {
      this.certain = before;
      const result = this.asking(() => walk(way), ways.length > 1);
      if (result !== true) after = meet(after, this.certain);
      return result;
    });
    this.certain = after ?? before;
    if (results.some((result) => result === true)) this.ask();
    return results;
  }

  #access(cell: Cell, site: ESTree.Span): Access {
    const { phase, certain } = this;
    return {
      cell,
      path: { site, caller: this.calls },
      phase,
      certain,
      signalled: this.#asked,
      filled: this.#filled,
    };
  }

  #adding(known: Overwritten, cells: Iterable<Cell>): Overwritten {
    const more = new Map(known);
    for (const cell of cells) more.set(cell, ++this.#time);
    return more;
  }
}

/** Whether it is one variable or member, and not a collection's entries. */
export function isNamed({ holder, key }: Cell): boolean {
  return key !== undefined || !(holder instanceof Thing);
}

/** What holds where two ways join. */
export function meet(first: Overwritten | undefined, second: Overwritten): Overwritten {
  if (first === undefined || first === second) return second;
  return new Map(
    [...first].flatMap(([cell, at]) =>
      second.has(cell) ? [[cell, Math.min(at, second.get(cell) ?? at)]] : [],
    ),
  );
}

/** Whether an access happens within some code, or in a call from there. */
export function isWithin({ path }: Access, { start, end }: ESTree.Span): boolean {
  for (let at: Path | undefined = path; at; at = at.caller)
    if (at.site.start >= start && at.site.end <= end) return true;
  return false;
}
