/** How far from the last row found the next is looked for, before the whole list is indexed. */
const NEARBY_ROWS = 32;
/** How many rows are looked for through the whole list. Each search costs a hundredth of indexing it. */
const FULL_SEARCHES = 3;
/** A few strangers in a row are more likely new rows than a sign that the list was reordered. */
const MISSES_BEFORE_INDEXING = 6;

/** Finds where the rows of an edited list were, each place at most once. */
export class RowFinder {
  readonly #held: readonly unknown[];
  readonly #list: readonly unknown[];
  /** The places before `#end` that were passed over, and are still to be claimed. */
  readonly #passed: (boolean | undefined)[];
  #next = 0;
  /** No item from here on has been claimed. */
  #end = 0;
  #misses = 0;
  #searchesLeft = FULL_SEARCHES;
  #hasFoundFarRow = false;
  #indices: Map<unknown, number> | undefined;

  /** `held` is the list as it was. Its rows before `start` have been claimed already. */
  constructor(
    held: readonly unknown[],
    list: readonly unknown[],
    start: number,
    private readonly isThorough: boolean,
  ) {
    this.#held = held;
    this.#list = list;
    this.#passed = new Array(held.length);
    this.claimRun(start);
  }

  /** The index after the last item claimed, if none beyond it is claimed; otherwise -1. */
  get frontier(): number {
    return this.#next === this.#end ? this.#next : -1;
  }

  /** Whether every row seems to have been replaced, so that no more will be found. */
  get hasGivenUp(): boolean {
    return this.#indices?.size === 0;
  }

  /** Claims the items from the frontier on. */
  claimRun(length: number): void {
    this.#end += length;
    this.#next = this.#end;
    this.#misses = 0;
  }

  /** The old index of a row, or -1. One that is not found is copied and matched by its values, so a miss only costs time. */
  claim(row: object): number {
    const index = this.#find(row);
    if (index < 0 || (index < this.#end && this.#passed[index] !== true)) return -1;
    while (this.#end <= index) this.#passed[this.#end++] = true;
    this.#passed[index] = false;
    this.#next = index + 1;
    this.#misses = 0;
    return index;
  }

  #find(row: object): number {
    const held = this.#held;
    const next = this.#next;
    if (next < held.length && held[next] === row) return next;
    if (this.#indices === undefined) {
      for (let distance = 1; distance <= NEARBY_ROWS; distance++) {
        if (next + distance < held.length && held[next + distance] === row) return next + distance;
        if (next >= distance && held[next - distance] === row) return next - distance;
      }
      if (!this.isThorough && this.#searchesLeft-- > 0) {
        const index = held.indexOf(row);
        this.#hasFoundFarRow ||= index >= 0;
        return index;
      }
      if (!this.isThorough && !this.#hasFoundFarRow && ++this.#misses < MISSES_BEFORE_INDEXING) return -1;
      this.#indices = this.#index();
    }
    return this.#indices.get(row) ?? -1;
  }

  /** Of the rows that are unclaimed. Empty if a sample suggests that every row was replaced, as `map` does. */
  #index(): Map<unknown, number> {
    const indices = new Map<unknown, number>();
    const held = this.#held;
    const hasSurvivors =
      this.isThorough ||
      this.#hasFoundFarRow ||
      [0, 0.25, 0.5, 0.75, 1].some((share) => {
        const row = held[Math.round(this.#next * (1 - share) + (held.length - 1) * share)];
        return row !== undefined && Array.prototype.includes.call(this.#list, row);
      });
    for (let index = 0; hasSurvivors && index < held.length; index++)
      if (index >= this.#end || this.#passed[index]) indices.set(held[index], index);
    return indices;
  }
}
