import { predict } from "./column.ts";
import { MIN_RESTING_LENGTH } from "./resting-list.ts";
import { RowIds } from "./row-ids.ts";
import { cellsOf, type Item, isNode, type NumberList, type TreeNode } from "./tree.ts";

/** The numbers of a new tree, and the past of the numbers of the old one. */
export interface Numbers {
  readonly current: Float64Array;
  readonly last: Float64Array;
  readonly before: Float64Array;
}

/** The longest run of inserted or removed items that is looked for, other than at the end of a list. */
const MAX_SHIFT = 8;
/** How many pairs of items are compared to judge a shift. */
const PROBE_LENGTH = 6;
/** How many numbers or items of a row are compared. */
const MAX_COMPARED = 16;
/** A shift must fit this many times better than staying put. */
const SHIFT_ADVANTAGE = 4;
/** Distances below this are rounding errors. */
const NOISE = 1e-9;
const NO_MATCH = -1;

/**
 * Pairs the items of a list with those that it had, so that numbers are predicted from their own
 * past: by where a capture saw its rows come from, then by ids, and then by likeness. Trees that hold
 * no objects are matched by their values alone.
 */
export class RowMatching {
  /** For each new item, the index of the old one that it continues, or -1. No index appears twice. */
  readonly sources: number[];
  readonly cells: number[];
  readonly oldCells: number[];
  readonly #items: readonly Item[];
  readonly #oldItems: readonly Item[];
  readonly #numbers: Numbers;
  readonly #taken: (true | undefined)[];
  #matchCount = 0;

  constructor(list: TreeNode, cell: number, old: TreeNode, oldCell: number, numbers: Numbers) {
    this.#items = list.items;
    this.#oldItems = old.items;
    this.#numbers = numbers;
    this.cells = cellsOf(list, cell);
    this.oldCells = list.items === old.items && cell === oldCell ? this.cells : cellsOf(old, oldCell);
    this.sources = new Array<number>(list.items.length);
    this.#taken = new Array(old.items.length);
    const pairCount = Math.min(list.items.length, old.items.length);
    this.#matchByIdentity(list);
    if (this.#matchCount < pairCount) this.#matchById();
    if (this.#matchCount < pairCount) this.#matchByLikeness();
  }

  #match(index: number, oldIndex: number): void {
    this.sources[index] = oldIndex;
    this.#taken[oldIndex] = true;
    this.#matchCount++;
  }

  /** The first index from `start` that has no match, or -1. */
  #nextUnmatched(start: number): number {
    const { sources } = this;
    return start < sources.length && sources[start] === NO_MATCH ? start : sources.indexOf(NO_MATCH, start);
  }

  #isFree(oldIndex: number): boolean {
    return oldIndex < this.#oldItems.length && this.#taken[oldIndex] === undefined;
  }

  #matchByIdentity(list: TreeNode): void {
    const { held, sources } = list;
    for (let index = 0; index < list.items.length; index++) {
      const source = held?.[index] === undefined ? NO_MATCH : (sources?.[index] ?? index);
      if (source !== NO_MATCH && this.#isFree(source)) this.#match(index, source);
      else this.sources[index] = NO_MATCH;
    }
    // The list is being sent, so later moves count from here.
    list.sources = undefined;
  }

  #matchById(): void {
    const ids = RowIds.like(this.#items[this.#nextUnmatched(0)]);
    if (ids === undefined) return;
    this.#matchNearbyIds(ids);
    if (this.#matchCount === Math.min(this.#items.length, this.#oldItems.length)) return;
    const { current, last } = this.#numbers;
    const oldIndices = new Map<unknown, number>();
    for (let at = 0; at < this.#oldItems.length; at++) {
      if (this.#isFree(at)) oldIndices.set(ids.of(this.#oldItems[at], last, this.oldCells[at]), at);
    }
    oldIndices.delete(undefined);
    for (let index = this.#nextUnmatched(0); index >= 0; index = this.#nextUnmatched(index + 1)) {
      const at = oldIndices.get(ids.of(this.#items[index], current, this.cells[index]));
      if (at !== undefined && this.#isFree(at)) this.#match(index, at);
    }
  }

  /** Matches rows for as long as they keep their order, which needs no index. */
  #matchNearbyIds(ids: RowIds): void {
    const { sources, cells, oldCells } = this;
    const items = this.#items;
    const oldItems = this.#oldItems;
    let next = 0;
    let misses = 0;
    for (
      let index = this.#nextUnmatched(0);
      index >= 0 && misses <= MAX_SHIFT;
      index = this.#nextUnmatched(index + 1)
    ) {
      if (index > 0 && sources[index - 1] !== NO_MATCH) {
        next = sources[index - 1] + 1;
        misses = 0;
      }
      for (let at = next; sources[index] === NO_MATCH && at <= next + MAX_SHIFT; at++) {
        if (
          this.#isFree(at) &&
          ids.match(items[index], cells[index], oldItems[at], oldCells[at], this.#numbers)
        )
          this.#match(index, at);
      }
      misses++;
    }
  }

  #matchByLikeness(): void {
    const { sources } = this;
    // Both of these bound the searching in lists where nothing resembles its past.
    let searchesLeft = 8 + (sources.length >> 5);
    let usualDistance = 0;
    let next = 0;
    for (let index = this.#nextUnmatched(0); index >= 0; index = this.#nextUnmatched(index + 1)) {
      if (index > 0 && sources[index - 1] !== NO_MATCH) next = sources[index - 1] + 1;
      if (!this.#isFree(next)) continue;
      usualDistance *= 0.98;
      const isInDoubt = searchesLeft > 0 && !this.#isSameScalar(index, next);
      if (isInDoubt && this.#distance(index, next) > usualDistance * SHIFT_ADVANTAGE + NOISE) {
        const shift = this.#bestShift(index, next);
        if (shift === 0) {
          searchesLeft--;
          usualDistance = this.#misfit(index + 1, next + 1, 1, 1);
          if (usualDistance >= 1) usualDistance = 0;
        }
        if (shift < 0) index -= shift;
        else next += shift;
      }
      this.#match(index, next++);
    }
  }

  #isSameScalar(index: number, oldIndex: number): boolean {
    const item = this.#items[index];
    if (item !== this.#oldItems[oldIndex] || isNode(item)) return false;
    const { current, last } = this.#numbers;
    return typeof item !== "number" || current[this.cells[index]] === last[this.oldCells[oldIndex]];
  }

  /** How many old items were removed here, or minus how many new ones were inserted. */
  #bestShift(index: number, oldIndex: number): number {
    const surplus = this.#oldItems.length - oldIndex - (this.#items.length - index);
    // Where the lengths agree, one odd item is a change, not a shift: judge by those after it.
    const skip = surplus === 0 ? 1 : 0;
    const staying = this.#misfit(index + skip, oldIndex + skip, PROBE_LENGTH, Number.POSITIVE_INFINITY);
    if (staying <= NOISE || staying === Number.POSITIVE_INFINITY) return 0;
    let best = 0;
    let bestMisfit = staying / SHIFT_ADVANTAGE;
    for (let attempt = 0; attempt <= 2 * MAX_SHIFT && bestMisfit > NOISE; attempt++) {
      const shift = attempt === 0 ? surplus : attempt % 2 === 1 ? (attempt + 1) / 2 : -attempt / 2;
      const misfit = this.#misfit(
        index - Math.min(shift, 0),
        oldIndex + Math.max(shift, 0),
        PROBE_LENGTH,
        bestMisfit,
      );
      if (misfit < bestMisfit) [best, bestMisfit] = [shift, misfit];
    }
    return best;
  }

  /**
   * The mean distance of up to `length` pairs from here. Infinite if there are none, or once it is sure
   * to pass `limit`.
   */
  #misfit(index: number, oldIndex: number, length: number, limit: number): number {
    let sum = 0;
    let pairs = 0;
    for (
      ;
      pairs < length && this.sources[index + pairs] === NO_MATCH && this.#isFree(oldIndex + pairs);
      pairs++
    ) {
      sum += this.#distance(index + pairs, oldIndex + pairs);
      if (sum > limit * length) return Number.POSITIVE_INFINITY;
      // A row has enough in it to be told by itself.
      if (isNode(this.#items[index]) && this.cells[index + pairs + 1] - this.cells[index] >= 4) {
        return sum / (pairs + 1);
      }
    }
    return pairs === 0 ? Number.POSITIVE_INFINITY : sum / pairs;
  }

  /** 0 for an item that is just as the old one predicts; up to 1 more for each part that is not. */
  #distance(index: number, oldIndex: number): number {
    const item = this.#items[index];
    const old = this.#oldItems[oldIndex];
    let distance = 0;
    if (isNode(item) && isNode(old)) {
      if (item.resting !== undefined && old.resting !== undefined)
        return unlikenessAtRest(item.resting, old.resting);
      if (item.items !== old.items) distance = unlikeness(item.items, old.items);
    } else if (item !== old) {
      return 1;
    }
    const { current, last, before } = this.#numbers;
    const cell = this.cells[index];
    const oldCell = this.oldCells[oldIndex];
    const count = Math.min(this.cells[index + 1] - cell, this.oldCells[oldIndex + 1] - oldCell, MAX_COMPARED);
    for (let offset = 0; offset < count; offset++) {
      const value = current[cell + offset];
      if (value === last[oldCell + offset]) continue;
      const predicted = predict(last[oldCell + offset], before[oldCell + offset]);
      distance += Math.abs(value - predicted) / (Math.abs(value) + Math.abs(predicted)) || 0;
    }
    return distance;
  }
}

function unlikenessAtRest(values: NumberList, old: NumberList): number {
  let differences = 0;
  for (let at = 0; values !== old && at < MIN_RESTING_LENGTH; at++) if (values[at] !== old[at]) differences++;
  return differences;
}

function unlikeness(items: readonly Item[], oldItems: readonly Item[]): number {
  let differences = items.length === oldItems.length ? 0 : 1;
  for (let index = Math.min(items.length, oldItems.length, MAX_COMPARED) - 1; index >= 0; index--) {
    if (items[index] !== oldItems[index] && !(isNode(items[index]) && isNode(oldItems[index]))) differences++;
  }
  return differences;
}
