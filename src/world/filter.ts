import type { ChangeLog } from "./change-log.ts";
import { lowestBit, type Memory } from "./memory.ts";
import type { FilterSchema } from "./schema.ts";

/** Entity ids in ascending order, for reading by index. */
export interface EntityList extends ArrayLike<number>, Iterable<number> {}

/** Storage for a filter's list. One that loops are reading is left alone, and the list moves to another. */
interface Page {
  readonly ids: Int32Array;
  readers: number;
}

const NO_WORD = 0x3fffffff;

/** The entities that have some components and lack others, in ascending order of id. */
export class Filter implements Iterable<number> {
  readonly #memory: Memory;
  readonly #changes: ChangeLog;
  readonly #include: Int32Array;
  readonly #exclude: Int32Array;
  /** A bit for each member, as of `#countedVersion`. */
  readonly #members: Int32Array;
  #usedWords = 0;
  #count = 0;
  #countedVersion = 0;
  /** The span of `#members` that has changed since the list was written. */
  #firstStaleWord = NO_WORD;
  #lastStaleWord = -1;
  #page: Page = { ids: new Int32Array(0), readers: 0 };
  #sparePage: Page = this.#page;
  #list: Int32Array = this.#page.ids;
  #listedVersion = 0;

  /** Made by the world: inject a filter, or find it on `Core`. */
  constructor(schema: FilterSchema, memory: Memory, changes: ChangeLog) {
    const { components } = memory.layout.shape.schema;
    const idOf = (name: string): number => components.findIndex((component) => component.name === name);
    this.#memory = memory;
    this.#changes = changes;
    // The index keeps the living after the last component.
    this.#include = Int32Array.from(
      schema.include.length > 0 ? schema.include.map(idOf) : [components.length],
    );
    this.#exclude = Int32Array.from(schema.exclude, idOf);
    this.#members = new Int32Array(memory.layout.capacity >> 5);
  }

  /** How many entities match. */
  get length(): number {
    if (this.#countedVersion !== this.#changes.version) this.#recount();
    return this.#count;
  }

  /**
   * The matching entities: the fastest way to loop. The list is rewritten in place when the filter is
   * read after a change, so use `for…of` for a loop that creates or removes.
   */
  get entities(): EntityList {
    if (this.#listedVersion !== this.#changes.version) this.#relist();
    return this.#list;
  }

  /** Whether an entity matches. */
  has(entity: number): boolean {
    return entity >>> 0 === entity && (this.#matchWord(entity >> 5) & (1 << entity)) !== 0;
  }

  /** Visits once each entity that matched at the start and still matches. New ones wait for the next loop. */
  [Symbol.iterator](): IterableIterator<number> {
    if (this.#listedVersion !== this.#changes.version) this.#relist();
    return new FilterLoop(this, this.#changes, this.#page, this.#count);
  }

  #matchWord(word: number): number {
    const { index, layout } = this.#memory;
    const base = word * layout.indexStride;
    const include = this.#include;
    const exclude = this.#exclude;
    let bits = index[base + include[0]];
    for (let at = 1; at < include.length; at++) bits &= index[base + include[at]];
    for (let at = 0; at < exclude.length; at++) bits &= ~index[base + exclude[at]];
    return bits;
  }

  #recount(): void {
    const changes = this.#changes;
    const words = this.#memory.extent >> 5;
    if (changes.remembers(this.#countedVersion)) {
      for (let version = this.#countedVersion; version < changes.version; version++) {
        this.#recountWord(changes.entityAt(version) >> 5);
      }
    } else {
      const end = Math.max(words, this.#usedWords);
      for (let word = 0; word < end; word++) this.#recountWord(word);
    }
    this.#usedWords = words;
    this.#countedVersion = changes.version;
  }

  #recountWord(word: number): void {
    const bits = this.#matchWord(word);
    const before = this.#members[word];
    if (bits === before) return;
    this.#members[word] = bits;
    this.#count += countBits(bits) - countBits(before);
    if (word < this.#firstStaleWord) this.#firstStaleWord = word;
    if (word > this.#lastStaleWord) this.#lastStaleWord = word;
  }

  /** Rewrites only the stale span of the list, and slides what follows it. */
  #relist(): void {
    const count = this.length;
    this.#listedVersion = this.#countedVersion;
    if (this.#lastStaleWord < 0) return;
    const before = this.#list;
    const start = countBelow(before, this.#firstStaleWord << 5);
    const end = countBelow(before, (this.#lastStaleWord + 1) << 5);
    const moved = this.#page.readers > 0 || this.#page.ids.length < Math.max(count, before.length);
    if (moved) this.#turnPage(Math.max(count, before.length));
    const { ids } = this.#page;
    if (count !== before.length) ids.copyWithin(end + count - before.length, end, before.length);
    listBits(this.#members, this.#firstStaleWord, this.#lastStaleWord, ids, start);
    if (moved || count !== before.length) this.#list = ids.subarray(0, count);
    this.#firstStaleWord = NO_WORD;
    this.#lastStaleWord = -1;
  }

  #turnPage(room: number): void {
    const spare = this.#sparePage;
    this.#sparePage = this.#page;
    const size = Math.min(2 * room, this.#memory.layout.capacity);
    this.#page =
      spare.readers === 0 && spare.ids.length >= room ? spare : { ids: new Int32Array(size), readers: 0 };
    this.#page.ids.set(this.#list);
  }
}

/** One `for…of`. A small class, not a generator, so that the compiler can dissolve it into the loop. */
class FilterLoop implements IterableIterator<number> {
  // Declared, not defined: a field that starts as `undefined` would never be stored as a bare number.
  declare private readonly filter: Filter;
  declare private readonly changes: ChangeLog;
  declare private readonly page: Page;
  declare private readonly ids: Int32Array;
  declare private readonly version: number;
  declare private end: number;
  declare private at: number;

  constructor(filter: Filter, changes: ChangeLog, page: Page, count: number) {
    this.filter = filter;
    this.changes = changes;
    this.page = page;
    this.ids = page.ids;
    this.version = changes.version;
    this.end = count;
    this.at = 0;
    page.readers++;
  }

  next(): IteratorResult<number> {
    let at = this.at;
    if (this.version !== this.changes.version) {
      at = skipDeparted(this.filter, this.changes.createdAt, this.version, this.ids, at, this.end);
    }
    // One result object on every path, so that none is ever allocated.
    let value = 0;
    let done = false;
    if (at < this.end) {
      value = this.ids[at];
      this.at = at + 1;
    } else {
      done = true;
      if (this.end >= 0) this.page.readers--;
      this.end = -1;
    }
    return { value, done } as IteratorResult<number>;
  }

  return(): IteratorResult<number> {
    this.at = this.end;
    return this.next();
  }

  [Symbol.iterator](): this {
    return this;
  }
}

/** The first position from `start` whose entity still matches and is not a newer one with the same id. */
function skipDeparted(
  filter: Filter,
  createdAt: Float64Array,
  version: number,
  ids: Int32Array,
  start: number,
  end: number,
): number {
  let at = start;
  while (at < end && (createdAt[ids[at]] > version || !filter.has(ids[at]))) at++;
  return at;
}

function listBits(words: Int32Array, first: number, last: number, ids: Int32Array, start: number): void {
  let at = start;
  for (let word = first; word <= last; word++) {
    const base = word << 5;
    const all = words[word];
    if (all === -1) for (let bit = 0; bit < 32; bit++) ids[at++] = base + bit;
    else for (let bits = all; bits !== 0; bits &= bits - 1) ids[at++] = base + lowestBit(bits);
  }
}

function countBelow(sorted: Int32Array, limit: number): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

function countBits(bits: number): number {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
