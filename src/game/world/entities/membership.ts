import { countBelow, countBits, listBits } from "../../../core/math/id-sets.ts";
import type { ChangeLog } from "../memory/change-log.ts";
import type { Memory } from "../memory/memory.ts";
import type { FilterSchema } from "../schema/schema.ts";
import { FilterLoop } from "./filter-loop.ts";
import { IdList, refuseChange } from "./id-list.ts";

const NO_WORD = 0x3fffffff;

/**
 * Which entities match one filter. It holds no state of the world's: when read, it works out what has
 * changed from the index, 32 entities at a time, and rewrites only that part of its list.
 */
export class Membership {
  readonly #memory: Memory;
  readonly #changes: ChangeLog;
  readonly #stride: number;
  readonly #include: readonly number[];
  readonly #exclude: readonly number[];
  /** A bit for each member, as of `#version`. */
  readonly #members: Int32Array;
  #usedWords = 0;
  #count = 0;
  #version = 0;
  /** The span of `#members` that has changed since the list was written. */
  #firstStaleWord = NO_WORD;
  #lastStaleWord = -1;
  #list = new IdList();
  #spareList = new IdList();
  /** `#sampleOfList` as the list was written. */
  #sample = 0;
  /** The latest loop, and the one before it, which is enough for a loop within a loop. */
  #loop: FilterLoop;
  #otherLoop: FilterLoop;

  constructor(schema: FilterSchema, memory: Memory, changes: ChangeLog) {
    const { shape, indexStride, capacity } = memory.layout;
    const { components } = shape.schema;
    const idOf = (name: string): number => components.findIndex((component) => component.name === name);
    this.#memory = memory;
    this.#changes = changes;
    this.#stride = indexStride;
    // The index keeps the living after the last component.
    this.#include = schema.include.length > 0 ? schema.include.map(idOf) : [components.length];
    this.#exclude = schema.exclude.map(idOf);
    this.#members = new Int32Array(capacity >> 5);
    this.#loop = new FilterLoop(this, changes);
    this.#otherLoop = new FilterLoop(this, changes);
  }

  count(): number {
    if (this.#version !== this.#changes.version) this.#recount();
    return this.#count;
  }

  list(): readonly number[] {
    if (this.#sample !== this.#sampleOfList()) this.#refuseList();
    if (this.#version !== this.#changes.version) this.#recount();
    if (this.#lastStaleWord >= 0) this.#relist();
    return this.#list.ids;
  }

  has(entity: number): boolean {
    return (this.#matchWord(entity >> 5) & (1 << entity)) !== 0;
  }

  startLoop(): FilterLoop {
    this.list();
    if (this.#loop.isRunning) {
      const other = this.#otherLoop;
      this.#otherLoop = this.#loop;
      this.#loop = other.isRunning ? new FilterLoop(this, this.#changes) : other;
    }
    return this.#loop.start(this.#list);
  }

  #matchWord(word: number): number {
    const { index } = this.#memory;
    const base = word * this.#stride;
    const include = this.#include;
    const exclude = this.#exclude;
    let bits = index[base + include[0]];
    for (let at = 1; at < include.length; at++) bits &= index[base + include[at]];
    for (let at = 0; at < exclude.length; at++) bits &= ~index[base + exclude[at]];
    return bits;
  }

  #recount(): void {
    const changes = this.#changes;
    const version = changes.observe();
    const words = this.#memory.extent >> 5;
    const isFewer = version - this.#version < words;
    // The extent may have shrunk, and left members behind.
    const steps = isFewer ? version - this.#version : Math.max(words, this.#usedWords);
    const members = this.#members;
    for (let step = 0; step < steps; step++) {
      const word = isFewer ? changes.wordAt(this.#version + step) : step;
      const bits = this.#matchWord(word);
      if (bits === members[word]) continue;
      this.#count += countBits(bits) - countBits(members[word]);
      members[word] = bits;
      if (word < this.#firstStaleWord) this.#firstStaleWord = word;
      if (word > this.#lastStaleWord) this.#lastStaleWord = word;
    }
    this.#usedWords = words;
    this.#version = version;
  }

  #relist(): void {
    const old = this.#list.ids;
    const count = this.#count;
    const headLength = countBelow(old, this.#firstStaleWord << 5);
    const tailLength = old.length - countBelow(old, (this.#lastStaleWord + 1) << 5);
    const spare = this.#spareList;
    // A filter that fills and empties each tick swaps between a long array and a short, and so makes no garbage.
    const turnCost = headLength + tailLength + Math.abs(count - spare.ids.length);
    if (this.#list.readers > 0 || (spare.readers === 0 && turnCost < Math.abs(count - old.length))) {
      this.#spareList = this.#list;
      this.#list = spare.readers === 0 ? spare : new IdList();
    }
    this.#list.carryOver(old, headLength, tailLength, count);
    listBits(this.#members, this.#firstStaleWord, this.#lastStaleWord, this.#list.ids, headLength);
    this.#sample = this.#sampleOfList();
    this.#firstStaleWord = NO_WORD;
    this.#lastStaleWord = -1;
  }

  /** Writes by index cannot be stopped, but a shuffle or a cut nearly always shows in the length, middle or ends. */
  #sampleOfList(): number {
    const { ids } = this.#list;
    const { length } = ids;
    return length === 0 ? 0 : (length + 3 * ids[0] + 61 * ids[length >> 1] + 251 * ids[length - 1]) | 0;
  }

  /** Starts the list again, so that the filter is sound once the tick has been undone. */
  #refuseList(): never {
    this.#list = new IdList();
    this.#sample = 0;
    this.#firstStaleWord = 0;
    this.#lastStaleWord = this.#members.length - 1;
    refuseChange();
  }
}
