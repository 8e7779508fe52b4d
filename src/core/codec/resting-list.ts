// A long list of numbers that is at rest is kept out of the column, so that nothing after the walk spends time on it.
// The walk still compares every element, and so no write is missed.
import { RESTING } from "./built-in-nodes.ts";
import type { Grid } from "./quantizer.ts";
import type { Shape } from "./shape.ts";
import { type Item, type NumberList, narrowed, TreeNode, type TypedArray } from "./tree.ts";

export const MIN_RESTING_LENGTH = 64;
/** A list stays at rest through this many changes in one walk, if they are to integers. Fractions tend to move on. */
const MAX_EDITS = 8;
/** How many walks of a state pass between two looks at whether a list has come to rest. */
export const WALKS_BETWEEN_LOOKS = 16;

/** A frozen copy of a list at rest has the node's values under this key, which spares each view the comparing. */
export const COPY_OF: unique symbol = Symbol("copy of");

/** In place of `RESTING`, for an array that holds only small integers. */
export const RESTING_INTEGERS: Shape = RESTING.withKeys([]);

const NO_ITEMS: readonly Item[] = [];

type Source = ArrayLike<unknown> & { readonly [COPY_OF]?: NumberList };

/**
 * The node for a list or a typed array, if it is to be at rest. It is so when it first appears, for as long as it
 * hardly changes, and again once two looks find the same checksum. Its values alone decide, as they must for a view.
 */
export function restingNode(
  source: Source,
  old: TreeNode | undefined,
  isHeld: boolean,
  isDue: boolean,
  grids: readonly Grid[],
): TreeNode | undefined {
  const copyOf = source[COPY_OF];
  if (old?.resting !== undefined) {
    const was = old.resting;
    if (was.length !== source.length || ArrayBuffer.isView(was) !== ArrayBuffer.isView(source))
      return undefined;
    if (copyOf === undefined ? isUnchanged(source, old, isHeld) : copyOf === was) return old;
    return withFewEdits(source, old, grids);
  }
  const isSteady =
    old === undefined || (isDue && old.count === source.length && old.checksum === checksumOf(source));
  if (!isSteady) return undefined;
  for (let at = 0; at < source.length; at++) if (!canRest(source[at], grids)) return undefined;
  const values = copyOf ?? copyOfList(source as NumberList);
  return nodeOf(values, Array.isArray(values) && values.every(isSmallInteger));
}

function withFewEdits(source: Source, old: TreeNode, grids: readonly Grid[]): TreeNode | undefined {
  const was = old.resting as NumberList;
  const values = was.slice();
  let isIntegral = old.shape === RESTING_INTEGERS;
  for (let at = 0, edits = 0; at < was.length; at++) {
    const value = source[at] as number;
    if (value === was[at]) continue;
    if (++edits > MAX_EDITS || !Number.isInteger(value) || !canRest(value, grids)) return undefined;
    isIntegral &&= isSmallInteger(value);
    values[at] = narrowed(value);
  }
  return nodeOf(source[COPY_OF] ?? values, isIntegral);
}

function nodeOf(values: NumberList, isIntegral: boolean): TreeNode {
  const node = new TreeNode(isIntegral ? RESTING_INTEGERS : RESTING, NO_ITEMS, 0);
  node.resting = values;
  node.isFlat = true;
  node.mayHoldLists = false;
  return node;
}

function isSmallInteger(value: number): boolean {
  return (value << 1) >> 1 === value;
}

/** Never 0, which stands for none. A wrong guess from it costs a few bytes. */
export function checksumOf(list: ArrayLike<unknown>): number {
  let sum = 0;
  for (let index = 0; index < list.length; index++) {
    const value = list[index];
    if (typeof value !== "number") return -1;
    sum = (Math.imul(sum, 31) + ((value * 1_000_003) | 0)) | 0;
  }
  return (sum & 0x3fff_ffff) | 1;
}

/** Whether a list holds just what a node at rest does. Both are arrays, or typed arrays of one kind. */
export function isUnchanged(
  list: ArrayLike<unknown>,
  { shape, resting }: TreeNode,
  isHeld: boolean,
): boolean {
  const was = resting as NumberList;
  if (list.length !== was.length) return false;
  // A loop that has seen arrays of other kinds is slower for all, so that one gets only those made here.
  if (isHeld && shape === RESTING_INTEGERS) return areIntegersEqual(list, was);
  if (!ArrayBuffer.isView(was)) return areEqualFrom(0, list, was);
  const { buffer, byteOffset } = list as Uint8Array;
  const words = byteOffset % 4 === 0 ? was.byteLength >> 2 : 0;
  return (
    (words === 0 ||
      areWordsEqual(new Int32Array(buffer, byteOffset, words), new Int32Array(was.buffer, 0, words))) &&
    areEqualFrom(Math.floor((words * 4) / was.BYTES_PER_ELEMENT), list, was)
  );
}

/** Whether a list is long, and holds just the strings and constants of a node. */
export function hasItemsOf(list: readonly unknown[], { items }: TreeNode): boolean {
  if (list.length !== items.length || list.length < MIN_RESTING_LENGTH) return false;
  for (let at = 0; at < items.length; at++) if (list[at] !== items[at]) return false;
  return true;
}

/** Unrolled, since the loop's own upkeep would take as long as the comparing. */
function areIntegersEqual(a: ArrayLike<unknown>, b: ArrayLike<number>): boolean {
  let at = b.length - 1;
  void a.length;
  for (; at >= 7; at = (at - 8) | 0) {
    if (a[at] !== b[at] || a[(at - 1) | 0] !== b[(at - 1) | 0]) return false;
    if (a[(at - 2) | 0] !== b[(at - 2) | 0] || a[(at - 3) | 0] !== b[(at - 3) | 0]) return false;
    if (a[(at - 4) | 0] !== b[(at - 4) | 0] || a[(at - 5) | 0] !== b[(at - 5) | 0]) return false;
    if (a[(at - 6) | 0] !== b[(at - 6) | 0] || a[(at - 7) | 0] !== b[(at - 7) | 0]) return false;
  }
  for (; at >= 0; at--) if (a[at] !== b[at]) return false;
  return true;
}

/** The same loop again, as each must see one kind of array. */
function areWordsEqual(a: Int32Array, b: Int32Array): boolean {
  let i = b.length - 1;
  void a.length;
  for (; i >= 7; i = (i - 8) | 0) {
    if (a[i] !== b[i] || a[(i - 1) | 0] !== b[(i - 1) | 0] || a[(i - 2) | 0] !== b[(i - 2) | 0]) return false;
    if (a[(i - 3) | 0] !== b[(i - 3) | 0] || a[(i - 4) | 0] !== b[(i - 4) | 0]) return false;
    if (a[(i - 5) | 0] !== b[(i - 5) | 0] || a[(i - 6) | 0] !== b[(i - 6) | 0]) return false;
    if (a[(i - 7) | 0] !== b[(i - 7) | 0]) return false;
  }
  while (i >= 0 && a[i] === b[i]) i--;
  return i < 0;
}

/** Whether two lists are equal from `start` to the end of the second. */
export function areEqualFrom(start: number, a: ArrayLike<unknown>, b: ArrayLike<number>): boolean {
  for (let at = start; at < b.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

/** Rounding for `precision` is done in the column, so a list at rest must need none. */
function canRest(value: unknown, grids: readonly Grid[]): boolean {
  if (typeof value !== "number" || Number.isNaN(value)) return false;
  for (let index = 0; index < grids.length; index++) if (grids[index].round(value) !== value) return false;
  return true;
}

/** Without -0, and with integers as engines hold small ones. */
function copyOfList(list: NumberList): NumberList {
  if (ArrayBuffer.isView(list)) return withoutNegativeZeros(list);
  const copy: number[] = [];
  for (let at = 0; at < list.length; at++) copy.push(narrowed(list[at]));
  return copy.slice();
}

/** A copy of a typed array, with a buffer of its own. */
export function withoutNegativeZeros(list: TypedArray): TypedArray {
  const copy = new (Object.getPrototypeOf(list).constructor)(list);
  for (let at = 0; at < copy.length; at++) if (copy[at] === 0) copy[at] = 0;
  return copy;
}
