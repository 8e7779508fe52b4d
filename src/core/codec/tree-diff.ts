import { isTuple } from "./fast-path.ts";
import { indexOfKey } from "./key-index.ts";
import { areRowsInPlace, diffSlide } from "./list-short-cuts.ts";
import { type Numbers, RowMatching } from "./row-matching.ts";
import type { Shape } from "./shape.ts";
import { cellsOf, type Item, isNode, type TreeNode } from "./tree.ts";
import { EDIT, INSERT, KEEP, REPLACE, SEEK } from "./tree-format.ts";

/** One step of a patch, which reads an old node's items through a cursor. */
export type Step =
  | { readonly op: typeof KEEP; readonly length: number; readonly oldCell: number; readonly count: number }
  | { readonly op: typeof EDIT; readonly patch: Patch }
  | { readonly op: typeof REPLACE; readonly item: Item; readonly cell: number }
  | {
      readonly op: typeof INSERT;
      readonly item: Item;
      readonly cell: number;
      readonly key: string | undefined;
    }
  | { readonly op: typeof SEEK; readonly distance: number };

/** How to make a new node from an old one. The items left at the cursor are kept: `count` numbers from `oldCell`. */
export interface Patch {
  readonly steps: readonly Step[];
  readonly oldCell: number;
  readonly count: number;
}

interface Pairing {
  readonly sources: ArrayLike<number>;
  readonly cells: readonly number[];
  readonly oldCells: readonly number[];
}

/** The patch between two arrays or two objects, or `undefined` if only their numbers differ. */
export function diffNodes(
  node: TreeNode,
  cell: number,
  old: TreeNode,
  oldCell: number,
  numbers: Numbers,
): Patch | undefined {
  if (node === old || isPlainlyAlike(node, old)) return undefined;
  if (node.shape === undefined) {
    const change = { list: node, cell, old, oldCell, numbers };
    if (areRowsInPlace(change)) return undefined;
    const slide = diffSlide(change);
    if (slide !== undefined) return slide;
  }
  const { sources, cells, oldCells }: Pairing =
    node.shape !== undefined && old.shape !== undefined
      ? {
          sources: matchKeys(node.shape, old.shape),
          cells: cellsOf(node, cell),
          oldCells: cellsOf(old, oldCell),
        }
      : new RowMatching(node, cell, old, oldCell, numbers);
  const { items } = node;
  const oldItems = old.items;
  const steps: Step[] = [];
  // The items from `keptFrom` up to the cursor are kept, and no step says so yet.
  let keptFrom = 0;
  let cursor = 0;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    const source = sources[index];
    if (source === cursor && item === oldItems[source]) {
      cursor++;
      continue;
    }
    if (source >= 0 && source !== cursor) {
      keepAndSeek(steps, oldCells, keptFrom, cursor, source);
      keptFrom = cursor = source;
    }
    let step: Step | undefined;
    if (source < 0) step = { op: INSERT, item, cell: cells[index], key: node.shape?.keys[index] };
    else if (item !== oldItems[source])
      step = diffItems(item, cells[index], oldItems[source], oldCells[source], numbers);
    const next = source < 0 ? cursor : cursor + 1;
    if (step !== undefined) {
      keepAndSeek(steps, oldCells, keptFrom, cursor, cursor);
      steps.push(step);
      keptFrom = next;
    }
    cursor = next;
  }
  if (cursor !== oldItems.length) {
    keepAndSeek(steps, oldCells, keptFrom, cursor, oldItems.length);
    keptFrom = cursor = oldItems.length;
  }
  if (steps.length === 0) return undefined;
  return { steps, oldCell: oldCells[keptFrom], count: oldCells[cursor] - oldCells[keptFrom] };
}

function diffItems(item: Item, cell: number, old: Item, oldCell: number, numbers: Numbers): Step | undefined {
  if (!isNode(item) || !isNode(old) || !item.shape !== !old.shape) return { op: REPLACE, item, cell };
  const patch = diffNodes(item, cell, old, oldCell, numbers);
  return patch && { op: EDIT, patch };
}

/** Adds the steps that keep the old items from `start` to `end`, and then move the cursor to `target`. */
function keepAndSeek(
  steps: Step[],
  oldCells: readonly number[],
  start: number,
  end: number,
  target: number,
): void {
  if (end > start)
    steps.push({
      op: KEEP,
      length: end - start,
      oldCell: oldCells[start],
      count: oldCells[end] - oldCells[start],
    });
  if (target !== end) steps.push({ op: SEEK, distance: target - end });
}

/** Settles the commonest case, an object or a tuple with the same things in the same places, with no allocation. */
function isPlainlyAlike(node: TreeNode, old: TreeNode): boolean {
  const { shape, items } = node;
  if (items.length !== old.items.length || shape !== old.shape) return false;
  if (shape === undefined && !isTuple(node)) return false;
  if (items === old.items) return true;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    const oldItem = old.items[index];
    if (item === oldItem) continue;
    // A deep look would be repeated at each level.
    if (!isNode(item) || !isNode(oldItem) || !item.isFlat || !isPlainlyAlike(item, oldItem)) return false;
  }
  return true;
}

function matchKeys(shape: Shape, oldShape: Shape): number[] {
  let next = 0;
  return shape.keys.map((key) => {
    const source = indexOfKey(oldShape, key, next);
    if (source >= 0) next = source + 1;
    return source;
  });
}
