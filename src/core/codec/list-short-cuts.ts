// Short cuts to the patch of a list. Each is decided by values alone, as the bytes of a view must be.
import { RowIds } from "./row-ids.ts";
import type { Numbers } from "./row-matching.ts";
import { countOf, type Item, type TreeNode } from "./tree.ts";
import type { Patch, Step } from "./tree-diff.ts";
import { INSERT, KEEP, SEEK } from "./tree-format.ts";

/** Shorter lists are quick to match in full. */
const MIN_KEPT_ITEMS = 16;
/** The most items that may have left a list at one end, or joined it at its start. */
const MAX_SLIDE = 16;

/** One list at two times, with the cell at which its numbers start at each. */
export interface ListChange {
  readonly list: TreeNode;
  readonly cell: number;
  readonly old: TreeNode;
  readonly oldCell: number;
  readonly numbers: Numbers;
}

/** Whether a list that was built anew has rows of the same structure, with the same ids, in the same places. */
export function areRowsInPlace({ list, cell, old, oldCell, numbers }: ListChange): boolean {
  const { items } = list;
  const ids = items === old.items && list.held === undefined ? RowIds.like(items[0]) : undefined;
  if (ids === undefined) return false;
  // From the end, where a row that came or went anywhere shows at once.
  for (let index = items.length - 1, offset = list.count; index >= 0; index--) {
    offset -= countOf(items[index]);
    if (!ids.match(items[index], cell + offset, items[index], oldCell + offset, numbers)) return false;
  }
  return true;
}

/** The patch of a list of scalars that has only lost or gained some at its ends, as a log or a queue does. */
export function diffSlide(change: ListChange): Patch | undefined {
  const { list, old } = change;
  if (!list.isFlat || !old.isFlat) return undefined;
  // A list that keeps its length and its place is left to the matching, which weighs a shift against staying put.
  const least = list.items.length === old.items.length ? 1 : 0;
  const budget = { items: 2 * list.items.length };
  if (least === 1 && keptLength(change, 0, 0, { items: MIN_KEPT_ITEMS }) < 0) return undefined;
  for (let shift = least; shift <= MAX_SLIDE && budget.items > 0; shift++) {
    const afterLoss = keptLength(change, 0, shift, budget);
    if (afterLoss > 0) return slide(change, 0, shift, afterLoss);
    const afterGain = shift > 0 ? keptLength(change, shift, 0, budget) : 0;
    if (afterGain > 0) return slide(change, shift, 0, afterGain);
  }
  return undefined;
}

/** How many items are equal from these two on, if that is all up to the end of either list; 0 if not; -1 past the budget. */
function keptLength(
  { list: { items }, cell, old: { items: oldItems }, oldCell, numbers: { current, last } }: ListChange,
  start: number,
  oldStart: number,
  budget: { items: number },
): number {
  const length = Math.min(items.length - start, oldItems.length - oldStart);
  if (length < MIN_KEPT_ITEMS) return 0;
  const end = Math.min(length, budget.items);
  let at = cell + countIn(items, 0, start);
  let oldAt = oldCell + countIn(oldItems, 0, oldStart);
  let index = 0;
  for (; index < end; index++) {
    const item = items[start + index];
    const oldItem = oldItems[oldStart + index];
    if (typeof item === "number") {
      if (typeof oldItem !== "number" || current[at++] !== last[oldAt++]) break;
    } else if (item !== oldItem) break;
  }
  budget.items -= index;
  return index === length ? length : index === end ? -1 : 0;
}

function slide(
  { list, cell, old, oldCell }: ListChange,
  start: number,
  oldStart: number,
  length: number,
): Patch {
  const { items } = list;
  const steps: Step[] = [];
  let next = cell;
  const insert = (from: number, to: number): void => {
    for (let index = from; index < to; next += countOf(items[index++]))
      steps.push({ op: INSERT, item: items[index], cell: next, key: undefined });
  };
  const count = list.count - countIn(items, 0, start) - countIn(items, start + length, items.length);
  const kept = { oldCell: oldCell + countIn(old.items, 0, oldStart), count };
  const lostAtEnd = old.items.length - oldStart - length;
  insert(0, start);
  if (oldStart > 0) steps.push({ op: SEEK, distance: oldStart });
  if (lostAtEnd === 0 && start + length === items.length) return { steps, ...kept };
  steps.push({ op: KEEP, length, ...kept });
  next += count;
  insert(start + length, items.length);
  if (lostAtEnd > 0) steps.push({ op: SEEK, distance: lostAtEnd });
  return { steps, oldCell: oldCell + old.count, count: 0 };
}

function countIn(items: readonly Item[], start: number, end: number): number {
  let count = 0;
  for (let index = start; index < end; index++) count += countOf(items[index]);
  return count;
}
