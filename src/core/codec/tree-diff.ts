import { stirred } from "./built-in-nodes.ts";
import { isTuple, isTyped } from "./fast-path.ts";
import { indexOfKey } from "./key-index.ts";
import { areRowsInPlace, diffSlide } from "./list-short-cuts.ts";
import { type Numbers, RowMatching } from "./row-matching.ts";
import type { Shape } from "./shape.ts";
import { cellsOf, type Item, isNode, type NumberList, type TreeNode } from "./tree.ts";
import { EDIT, INSERT, KEEP, REPLACE, SEEK } from "./tree-format.ts";

/** One step of a patch, which reads an old node's items through a cursor. */
export type Step =
  | { readonly op: typeof KEEP; readonly length: number; readonly oldCell: number; readonly count: number }
  | { readonly op: typeof EDIT; readonly patch: Patch }
  | {
      readonly op: typeof REPLACE;
      readonly item: Item;
      readonly cell: number;
      /** For a list at rest: the only places in which it differs from the old item. */
      readonly edits?: readonly number[];
    }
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
  /** If the old node is a list at rest: its numbers, in which old cells are then counted. */
  readonly resting?: NumberList;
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

/** The step that takes an old item to a new one of any kind, or `undefined` if only their numbers differ. */
export function diffItems(
  item: Item,
  cell: number,
  old: Item,
  oldCell: number,
  numbers: Numbers,
): Step | undefined {
  if (!isNode(item) || !isNode(old)) return { op: REPLACE, item, cell };
  if (item.resting !== undefined) return diffToRest(item, cell, old, oldCell, numbers);
  if (old.resting !== undefined && item.shape === undefined)
    return diffFromRest(item, cell, old.resting, numbers);
  if (item.shape?.tag !== old.shape?.tag) return { op: REPLACE, item, cell };
  // The numbers of a typed array keep their places.
  if (item.count === old.count && item.count > 0 && isTyped(item.shape)) return undefined;
  const patch = diffNodes(item, cell, old, oldCell, numbers);
  return patch && { op: EDIT, patch };
}

function diffToRest(
  item: TreeNode,
  cell: number,
  old: TreeNode,
  oldCell: number,
  { last }: Numbers,
): Step | undefined {
  const values = item.resting as NumberList;
  if (values === old.resting) return undefined;
  const base = old.resting ?? last.subarray(oldCell, oldCell + old.count);
  if (base.length !== values.length) return { op: REPLACE, item, cell };
  const edits: number[] = [];
  for (let at = 0; at < values.length; at++) if (values[at] !== base[at]) edits.push(at);
  if (edits.length === 0 && old.resting !== undefined) return undefined;
  return edits.length > values.length / 2 ? { op: REPLACE, item, cell } : { op: REPLACE, item, cell, edits };
}

/** The list is patched as if its numbers had been in cells at rest. */
function diffFromRest(item: TreeNode, cell: number, resting: NumberList, { current }: Numbers): Step {
  const last = new Float64Array(resting);
  const patch = diffNodes(item, cell, stirred(resting), 0, { current, last, before: last });
  return { op: EDIT, patch: { steps: [], oldCell: 0, count: last.length, ...patch, resting } };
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
  if (items.length !== old.items.length || shape !== old.shape || node.resting !== old.resting) return false;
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
