import { isTyped } from "../../core/codec/fast-path.ts";
import { builtInOf, partsOf } from "../../core/codec/kinds.ts";
import { isUnchanged as isAsAtRest } from "../../core/codec/resting-list.ts";
import type { Shape } from "../../core/codec/shape.ts";
import { assemble, type Item, isNode, type Tree, type TreeNode } from "../../core/codec/tree.ts";
import { copyNode } from "../../core/codec/tree-copy.ts";
import { partOf } from "./part-of.ts";

type Fields = Record<string | number, unknown>;

/**
 * The data in a tree. It takes each part that is unchanged from `earlier`, an earlier such copy, and
 * never changes that.
 */
export function sharedCopy({ root, numbers }: Tree, earlier: unknown): unknown {
  return (share(root, numbers, 0, [earlier]) as unknown[])[0];
}

function share(node: TreeNode, numbers: Float64Array, cell: number, earlier: unknown): unknown {
  const { shape } = node;
  if (shape?.isBuiltIn) return shareBuiltIn(node, shape, numbers, cell, earlier);
  const isComparable =
    typeof earlier === "object" &&
    earlier !== null &&
    (shape
      ? Object.getPrototypeOf(earlier) === (shape.prototype ?? Object.prototype)
      : Array.isArray(earlier));
  const old = isComparable ? (earlier as Fields) : undefined;
  // What lies within must be shared first. A flat node is compared with no copy made.
  const copy = node.isFlat ? undefined : assembleSharing(node, numbers, cell, old);
  if (old !== undefined && isUnchanged(old, node, numbers, cell, copy)) return old;
  return copy ?? copyNode(node, numbers, cell);
}

function shareBuiltIn(
  node: TreeNode,
  shape: Shape,
  numbers: Float64Array,
  cell: number,
  earlier: unknown,
): unknown {
  const isComparable = node.resting ? Array.isArray(earlier) : builtInOf(earlier) === shape.tag;
  const list = isTyped(shape) ? (node.items[0] as TreeNode) : node;
  if (list.resting !== undefined)
    return isComparable && isAsAtRest(earlier as unknown[], list, false)
      ? earlier
      : copyNode(node, numbers, cell);
  // A page's dates tell the local time, which those of game code refuse to.
  const copy =
    shape.tag === "Date"
      ? new Date(numbers[cell])
      : assembleSharing(node, numbers, cell, isComparable ? (earlier as Fields) : undefined);
  if (!isComparable) return copy;
  const [parts, oldParts] = [copy, earlier].map((value) =>
    shape.tag === "Map" ? partsOf(value).flat() : partsOf(value),
  );
  return parts.length === oldParts.length && parts.every((part, at) => part === oldParts[at])
    ? earlier
    : copy;
}

function assembleSharing(
  node: TreeNode,
  numbers: Float64Array,
  firstCell: number,
  old: Fields | undefined,
): Fields {
  const { shape } = node;
  return assemble(node, numbers, firstCell, (item, _, cell, index) => {
    const earlier = old && (shape === undefined ? old[index] : partOf(old, shape, index));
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
    // After its own keys come those that a class has put on its prototype.
    if (index === items.length) return !Object.hasOwn(old, key);
    if (key !== shape.keys[index]) return false;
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
