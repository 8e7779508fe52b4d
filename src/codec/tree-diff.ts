import { MIN_SHIFTING_LENGTH } from "./reread.ts";
import { type Numbers, RowMatching } from "./row-matching.ts";
import type { Shape } from "./shape.ts";
import { cellsOf, type Item, isNode, type TreeNode } from "./tree.ts";
import { EDIT, INSERT, KEEP, REPLACE, SEEK } from "./tree-format.ts";

/** One step of an edit script, which reads an old node's items through a cursor. */
export type Step =
  | { readonly op: typeof KEEP; readonly length: number; readonly oldCell: number; readonly count: number }
  | { readonly op: typeof EDIT; readonly script: Script }
  | { readonly op: typeof REPLACE; readonly item: Item; readonly cell: number }
  | {
      readonly op: typeof INSERT;
      readonly item: Item;
      readonly cell: number;
      readonly key: string | undefined;
    }
  | { readonly op: typeof SEEK; readonly distance: number };

/** How to make a new node from an old one. The items left at the cursor are kept: `count` numbers from `oldCell`. */
export interface Script {
  readonly steps: readonly Step[];
  readonly oldCell: number;
  readonly count: number;
}

interface Pairing {
  readonly sources: ArrayLike<number>;
  readonly cells: readonly number[];
  readonly oldCells: readonly number[];
}

/** The script between two arrays or two objects, or `undefined` if only their numbers differ. */
export function diffNodes(
  node: TreeNode,
  cell: number,
  old: TreeNode,
  oldCell: number,
  numbers: Numbers,
): Script | undefined {
  if (node === old || isPlainlyAlike(node, old)) return undefined;
  const { sources, cells, oldCells }: Pairing =
    node.shape !== undefined && old.shape !== undefined
      ? {
          sources: matchKeys(node.shape, old.shape),
          cells: cellsOf(node, cell),
          oldCells: cellsOf(old, oldCell),
        }
      : new RowMatching(node, cell, old, oldCell, numbers);
  const { items } = node;
  const steps: Step[] = [];
  let keptFrom = 0;
  let cursor = 0;
  const moveTo = (source: number): void => {
    const count = oldCells[cursor] - oldCells[keptFrom];
    if (cursor > keptFrom)
      steps.push({ op: KEEP, length: cursor - keptFrom, oldCell: oldCells[keptFrom], count });
    if (source !== cursor) steps.push({ op: SEEK, distance: source - cursor });
    keptFrom = cursor = source;
  };
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    const source = sources[index];
    if (source < 0) {
      moveTo(cursor);
      steps.push({ op: INSERT, item, cell: cells[index], key: node.shape?.keys[index] });
      continue;
    }
    if (source !== cursor) moveTo(source);
    const oldItem = old.items[source];
    if (item === oldItem) {
      cursor++;
      continue;
    }
    let step: Step | undefined;
    if (isNode(item) && isNode(oldItem) && !item.shape === !oldItem.shape) {
      const script = diffNodes(item, cells[index], oldItem, oldCells[source], numbers);
      step = script && { op: EDIT, script };
    } else {
      step = { op: REPLACE, item, cell: cells[index] };
    }
    if (step !== undefined) {
      moveTo(cursor);
      steps.push(step);
      keptFrom++;
    }
    cursor++;
  }
  if (cursor !== old.items.length) moveTo(old.items.length);
  if (steps.length === 0) return undefined;
  return { steps, oldCell: oldCells[keptFrom], count: oldCells[cursor] - oldCells[keptFrom] };
}

/** Settles the commonest case, an object or a tuple with the same things in the same places, with no allocation. */
function isPlainlyAlike(node: TreeNode, old: TreeNode): boolean {
  const { shape, items } = node;
  if (items.length !== old.items.length || shape !== old.shape) return false;
  if (shape === undefined && items.length >= MIN_SHIFTING_LENGTH) return false;
  if (items === old.items) return true;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    const oldItem = old.items[index];
    if (item === oldItem) continue;
    // Rows in an array may have traded places, and a deep look would be repeated at each level.
    if (shape === undefined || !isNode(item) || !isNode(oldItem) || item.items.some(isNode)) return false;
    if (!isPlainlyAlike(item, oldItem)) return false;
  }
  return true;
}

function matchKeys(shape: Shape, oldShape: Shape): number[] {
  let next = 0;
  return shape.keys.map((key) => {
    const source = oldShape.indexOf(key, next);
    if (source >= 0) next = source + 1;
    return source;
  });
}
