import type { Shape } from "./shape.ts";

/** Stands in a node for a number, whose value is in the tree's column. Hot loops test for it by `typeof`. */
export const NUMBER = 0;
/** No stream nests deeper, whatever a game's limits say, so that reading one cannot overflow the stack. */
export const MAX_DEPTH = 500;

/** A typed array of numbers, of whichever kind. */
export type TypedArray = Float64Array;
export type NumberList = readonly number[] | TypedArray;

/** An element of an array, or the value of a property. */
export type Item = TreeNode | typeof NUMBER | string | boolean | null;

/**
 * The structure of an array or an object: all but its numbers. That never changes, so trees share
 * nodes, and so do like rows of one list.
 */
export class TreeNode {
  /** In a decoder: the array or object that was last built for this node. */
  value: unknown;
  /** Of a list at rest, which has no items and no cells: its numbers. They never change. */
  resting: NumberList | undefined;

  // A capture fills in the rest.
  /** Roughly the size of the data. */
  bytes = 0;
  /** Whether none of the items is a node. */
  isFlat = false;
  /** False once it is known that no array lies within. */
  mayHoldLists = true;
  /** Stands for the first number of a long list of them: if that changes, the list may have shifted. */
  head = 0;
  /** For a record or a long list: how many walks in a row have found it as it was, but for its numbers. */
  steadyWalks = 0;
  /** For a long list of numbers: what they came to when they were last looked at, or 0. */
  checksum = 0;
  /** In an adopted tree: the array or object of each item that is a node. Such a node is in one place only. */
  held: unknown[] | undefined;
  /** For a list with `held`: where each row was when the list was last sent, or -1. Absent if none has moved. */
  sources: readonly number[] | undefined;

  constructor(
    /** Absent for an array. */
    readonly shape: Shape | undefined,
    readonly items: readonly Item[],
    /** How many numbers there are, at any depth. */
    readonly count: number,
  ) {}
}

/** Plain data, taken apart. The root is an array that holds the value, or is empty for `undefined`. */
export interface Tree {
  readonly root: TreeNode;
  /** Every number, in the order of a depth-first walk. There may be spare cells after them. */
  readonly numbers: Float64Array;
}

/** Gives the array or object for a node whose numbers start at `cell`, and that is item `index` of its parent. */
export type NodeValue = (node: TreeNode, numbers: Float64Array, cell: number, index: number) => unknown;

export function isNode(item: Item | undefined): item is TreeNode {
  return typeof item === "object" && item !== null;
}

/** How many numbers an item holds. */
export function countOf(item: Item): number {
  if (typeof item === "number") return 1;
  return isNode(item) ? item.count : 0;
}

/** The cell at which each item's numbers start, and then the cell after the last. */
export function cellsOf({ items }: TreeNode, firstCell: number): number[] {
  const cells = new Array<number>(items.length + 1);
  cells[0] = firstCell;
  for (let index = 0; index < items.length; index++) cells[index + 1] = cells[index] + countOf(items[index]);
  return cells;
}

/** An integer as engines hold small ones. Straight from a `Float64Array`, it would be boxed for good. */
export function narrowed(value: number): number {
  return (value | 0) === value ? value | 0 : value;
}

/** A new array or object for one node. `child` gives those of the nodes within it. */
export function assemble(node: TreeNode, numbers: Float64Array, cell: number, child: NodeValue): unknown {
  const { shape, items } = node;
  if (shape?.code !== undefined) return shape.code.create(items, numbers, cell, child);
  if (shape?.isBusiest) return assembleBusiest(shape, items, numbers, cell, child);
  const values = assembleList(items, numbers, cell, child);
  if (shape === undefined) return values;
  if (shape.builder) return shape.builder.build(node, values);
  const { keys } = shape;
  const created = shape.blank();
  for (let index = 0; index < keys.length; index++) created[keys[index]] = values[index];
  return created;
}

function assembleList(
  items: readonly Item[],
  numbers: Float64Array,
  firstCell: number,
  child: NodeValue,
): unknown[] {
  const values = new Array<unknown>(items.length);
  let cell = firstCell;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    if (typeof item === "number") {
      values[index] = narrowed(numbers[cell++]);
    } else if (isNode(item)) {
      values[index] = child(item, numbers, cell, index);
      cell += item.count;
    } else {
      values[index] = item;
    }
  }
  return values;
}

/**
 * An assignment that only ever sees one key is several times as fast as one that sees many. A page
 * may not generate code for each shape, so the one that it builds most gets these to itself.
 * They must differ in their text, or a minifier merges them.
 */
function assembleBusiest(
  shape: Shape,
  items: readonly Item[],
  numbers: Float64Array,
  firstCell: number,
  child: NodeValue,
): object {
  const { keys } = shape;
  const created = shape.blank();
  let cell = firstCell;
  for (let index = 0; index < keys.length; index++) {
    const item = items[index];
    let value: unknown = item;
    if (typeof item === "number") {
      value = numbers[cell++];
    } else if (isNode(item)) {
      value = child(item, numbers, cell, index);
      cell += item.count;
    }
    if (index === 0) created[keys[0]] = value;
    else if (index === 1) created[keys[1]] = value;
    else if (index === 2) created[keys[2]] = value;
    else if (index === 3) created[keys[3]] = value;
    else if (index === 4) created[keys[4]] = value;
    else if (index === 5) created[keys[5]] = value;
    else if (index === 6) created[keys[6]] = value;
    else if (index === 7) created[keys[7]] = value;
    else if (index === 8) created[keys[8]] = value;
    else if (index === 9) created[keys[9]] = value;
    else created[keys[index]] = value;
  }
  return created;
}
