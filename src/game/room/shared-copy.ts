import { assemble, copyNode, type Item, isNode, type Tree, type TreeNode } from "../../core/codec/tree.ts";

type Fields = Record<string | number, unknown>;

/**
 * The data in a tree. It takes each part that is unchanged from `earlier`, an earlier such copy, and
 * never changes that.
 */
export function sharedCopy({ root, numbers }: Tree, earlier: unknown): unknown {
  return (share(root, numbers, 0, [earlier]) as unknown[])[0];
}

function share(node: TreeNode, numbers: Float64Array, cell: number, earlier: unknown): unknown {
  const isComparable =
    typeof earlier === "object" && earlier !== null && Array.isArray(earlier) === !node.shape;
  const old = isComparable ? (earlier as Fields) : undefined;
  // What lies within must be shared first. A flat node is compared with no copy made.
  const copy = node.isFlat ? undefined : assembleSharing(node, numbers, cell, old);
  if (old !== undefined && isUnchanged(old, node, numbers, cell, copy)) return old;
  return copy ?? copyNode(node, numbers, cell);
}

function assembleSharing(
  node: TreeNode,
  numbers: Float64Array,
  firstCell: number,
  old: Fields | undefined,
): Fields {
  const keys = node.shape?.keys;
  return assemble(node, numbers, firstCell, (item, _, cell, index) => {
    const earlier =
      keys === undefined ? old?.[index] : old && Object.hasOwn(old, keys[index]) && old[keys[index]];
    return share(item, numbers, cell, earlier);
  }) as Fields;
}

/** Whether `old` has the node's keys and values, and the very arrays and objects that `copy` has. */
function isUnchanged(
  old: Fields,
  { shape, items }: TreeNode,
  numbers: Float64Array,
  firstCell: number,
  copy: Fields | undefined,
): boolean {
  let cell = firstCell;
  let index = 0;
  if (shape === undefined) {
    if (old.length !== items.length) return false;
    for (; index < items.length && cell >= 0; index++)
      cell = compare(old[index], items[index], numbers, cell, copy, index);
    return cell >= 0;
  }
  for (const key in old) {
    if (index === items.length || key !== shape.keys[index]) return false;
    cell = compare(old[key], items[index++], numbers, cell, copy, key);
    if (cell < 0) return false;
  }
  return index === items.length;
}

/** The cell after an item's numbers, or -1 if `value` is not that item. */
function compare(
  value: unknown,
  item: Item,
  numbers: Float64Array,
  cell: number,
  copy: Fields | undefined,
  key: string | number,
): number {
  if (typeof item === "number") return value === numbers[cell] ? cell + 1 : -1;
  if (isNode(item)) return value === copy?.[key] ? cell + item.count : -1;
  return value === item ? cell : -1;
}
