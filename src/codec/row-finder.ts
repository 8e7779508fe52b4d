import { type Item, isNode, type TreeNode } from "./tree.ts";

/** How far from the last row found the next is looked for, before the whole list is indexed. */
const NEARBY_ROWS = 32;
/** A few strangers in a row are more likely new rows than a sign that the list was reordered. */
const MISSES_BEFORE_INDEXING = 6;

/** Finds the nodes that hold the elements of a list that has been edited, each at most once. */
export class RowFinder {
  readonly #items: readonly Item[];
  readonly #list: readonly unknown[];
  readonly #claimed: Uint8Array;
  #next: number;
  /** No item from here on has been claimed. */
  #end: number;
  #misses = 0;
  #indices: Map<unknown, number> | undefined;

  /** The items before `start` have been claimed already. */
  constructor(items: readonly Item[], list: readonly unknown[], start: number) {
    this.#items = items;
    this.#list = list;
    this.#claimed = new Uint8Array(items.length).fill(1, 0, start);
    this.#next = start;
    this.#end = start;
  }

  /** The index after the last item claimed, if none beyond it is claimed; otherwise -1. */
  get frontier(): number {
    return this.#next === this.#end ? this.#next : -1;
  }

  /** Claims the items from the frontier on. */
  claimRun(length: number): void {
    this.#end += length;
    this.#claimed.fill(1, this.#next, this.#end);
    this.#next = this.#end;
    this.#misses = 0;
  }

  /** A row that is not found is copied and matched by its values, so a miss only costs time. */
  claim(value: object): TreeNode | undefined {
    const index = this.#find(value);
    if (index < 0 || this.#claimed[index] === 1) return undefined;
    this.#claimed[index] = 1;
    this.#next = index + 1;
    this.#end = Math.max(this.#end, this.#next);
    this.#misses = 0;
    return this.#items[index] as TreeNode;
  }

  #find(value: object): number {
    if (this.#holds(this.#next, value)) return this.#next;
    if (this.#indices === undefined) {
      for (let distance = 1; distance <= NEARBY_ROWS; distance++) {
        if (this.#holds(this.#next + distance, value)) return this.#next + distance;
        if (this.#holds(this.#next - distance, value)) return this.#next - distance;
      }
      if (++this.#misses < MISSES_BEFORE_INDEXING) return -1;
      this.#indices = this.#index();
    }
    return this.#indices.size === 0 ? -1 : (this.#indices.get(value) ?? -1);
  }

  #holds(index: number, value: object): boolean {
    if (index < 0 || index >= this.#items.length) return false;
    const item = this.#items[index];
    return isNode(item) && item.value === value;
  }

  /** Empty if a sample suggests that every row was replaced, as `map` does. */
  #index(): Map<unknown, number> {
    const indices = new Map<unknown, number>();
    const items = this.#items;
    const hasSurvivors = [0, 0.25, 0.5, 0.75, 1].some((share) => {
      const item = items[Math.round(this.#next * (1 - share) + (items.length - 1) * share)];
      return isNode(item) && Array.prototype.includes.call(this.#list, item.value);
    });
    for (let index = 0; hasSurvivors && index < items.length; index++) {
      const item = items[index];
      if (isNode(item)) indices.set(item.value, index);
    }
    return indices;
  }
}
