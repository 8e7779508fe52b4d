// The short cuts of a walk: most of a state has the structure that it had a tick ago, and only its
// numbers need copying. These give up at the first sign of anything else.
import { isPlainArray, isPlainObject } from "./plain-rules.ts";
import type { Progress, Reread, Shape } from "./shape.ts";
import { type Item, isNode, type TreeNode } from "./tree.ts";

/** The largest node that is tried as a whole. A try that fails is wasted, so it must be short. */
export const MAX_REREAD_BYTES = 2048;
/** Shorter lists of numbers are taken for tuples, which do not shift. */
const MIN_SHIFTING_LENGTH = 8;

/** Whether a list's items are taken to keep their places. */
export function isTuple({ isFlat, items }: TreeNode): boolean {
  return isFlat && items.length < MIN_SHIFTING_LENGTH;
}

/** Rereads a plain object by the node that holds it or, if not `isHeld`, by one that it may resemble. */
export function rereadObject(source: object, node: TreeNode, isHeld: boolean, progress: Progress): boolean {
  if (!isWorthTrying(node, progress)) return false;
  const next = rereadNode(source, node, progress.numbers, progress.count, isHeld ? rereadHeld : rereadAlike);
  if (next >= 0) progress.count = next;
  return next >= 0;
}

/**
 * Rereads the elements from `list[index]` for as long as they are as the items from `items[at]`, and
 * the rows among them are those in `held` if that is given. Returns how many.
 */
export function rereadRun(
  list: readonly unknown[],
  index: number,
  items: readonly Item[],
  held: readonly unknown[] | undefined,
  at: number,
  progress: Progress,
): number {
  const end = Math.min(list.length - index, items.length - at);
  const { numbers } = progress;
  const child = held === undefined ? rereadAlike : rereadHeld;
  let length = 0;
  while (length < end) {
    const item = items[at + length];
    const value = list[index + length];
    if (typeof item === "number") {
      const count = rereadNumbers(list, index + length, items, at + length, progress);
      if (count === 0) break;
      length += count - 1;
    } else if (!isNode(item)) {
      if (item !== value) break;
      if (typeof item === "string") progress.bytes += item.length;
    } else if (held !== undefined && (value !== held[at + length] || value === undefined)) {
      break;
    } else if (item.shape?.code !== undefined) {
      const rows = item.shape.code.rereadRows(
        list,
        index + length,
        items,
        held,
        at + length,
        progress,
        child,
      );
      if (rows === 0) break;
      length += rows - 1;
    } else {
      if (!isWorthTrying(item, progress)) break;
      const next =
        held === undefined
          ? rereadAlike(value, item, undefined, numbers, progress.count)
          : rereadNode(value as object, item, numbers, progress.count, rereadHeld);
      if (next < 0) break;
      progress.count = next;
      progress.bytes += item.bytes;
    }
    length++;
  }
  return length;
}

function rereadNumbers(
  list: readonly unknown[],
  index: number,
  items: readonly Item[],
  at: number,
  progress: Progress,
): number {
  const { numbers, count } = progress;
  const end = Math.min(list.length - index, items.length - at, numbers.length - count);
  let length = 0;
  for (; length < end; length++) {
    const value = list[index + length];
    if (typeof items[at + length] !== "number" || !isCleanNumber(value)) break;
    numbers[count + length] = value;
  }
  progress.count += length;
  return length;
}

/** A hash of the first number of a long list of them, small enough to be stored unboxed; otherwise 0. */
export function headOf(list: readonly unknown[]): number {
  const first = list.length < MIN_SHIFTING_LENGTH ? undefined : list[0];
  return typeof first === "number" ? (first * 1_000_003) & 0x3fff_ffff : 0;
}

function isWorthTrying(node: TreeNode, { numbers, count }: Progress): boolean {
  return node.bytes <= MAX_REREAD_BYTES && count + node.count <= numbers.length;
}

/** The `Reread` of a tree that is being adopted: only what it holds already will do. */
function rereadHeld(value: unknown, item: Item, held: unknown, numbers: Float64Array, cell: number): number {
  return value === held && isNode(item) ? rereadNode(value as object, item, numbers, cell, rereadHeld) : -1;
}

/** The `Reread` for any plain object or tuple. Other lists may have shifted, and need nodes of their own. */
function rereadAlike(
  value: unknown,
  item: Item,
  _held: unknown,
  numbers: Float64Array,
  cell: number,
): number {
  if (!isNode(item) || typeof value !== "object" || value === null) return -1;
  const isAlike = Array.isArray(value)
    ? item.shape === undefined && isTuple(item) && isPlainArray(value)
    : item.shape !== undefined && isPlainObject(value);
  return isAlike ? rereadNode(value, item, numbers, cell, rereadAlike) : -1;
}

function rereadNode(
  value: object,
  node: TreeNode,
  numbers: Float64Array,
  cell: number,
  child: Reread,
): number {
  const { shape } = node;
  if (shape === undefined) return rereadList(value as unknown[], node, numbers, cell, child);
  if (shape.code !== undefined) return shape.code.reread(value, node, numbers, cell, child);
  shape.countUse();
  return rereadFields(value as Record<string, unknown>, shape, node, numbers, cell, child);
}

function rereadList(
  list: readonly unknown[],
  { items, held, head }: TreeNode,
  numbers: Float64Array,
  firstCell: number,
  child: Reread,
): number {
  if (list.length !== items.length || headOf(list) !== head) return -1;
  let cell = firstCell;
  for (let index = 0; index < items.length && cell >= 0; index++) {
    const element = list[index];
    const item = items[index];
    if (typeof item === "number") {
      if (!isCleanNumber(element)) return -1;
      numbers[cell++] = element;
    } else if (element !== item) {
      cell = child(element, item, held?.[index], numbers, cell);
    }
  }
  return cell;
}

function rereadFields(
  source: Record<string, unknown>,
  { keys }: Shape,
  { items, held }: TreeNode,
  numbers: Float64Array,
  firstCell: number,
  child: Reread,
): number {
  let cell = firstCell;
  let index = 0;
  for (const key in source) {
    const field = source[key];
    if (index === keys.length || key !== keys[index]) return -1;
    const item = items[index];
    if (typeof item === "number") {
      if (!isCleanNumber(field)) return -1;
      numbers[cell++] = field;
    } else if (field !== item) {
      cell = child(field, item, held?.[index], numbers, cell);
      if (cell < 0) return -1;
    }
    index++;
  }
  return index === keys.length ? cell : -1;
}

/** Whether a value is a number that needs neither refusing nor mending. */
function isCleanNumber(value: unknown): value is number {
  return typeof value === "number" && !Number.isNaN(value) && !Object.is(value, -0);
}
