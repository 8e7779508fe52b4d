// The short cuts of a walk: most of a state has the structure that it had a tick ago, and only its
// numbers need copying. These give up at the first sign of anything else.
import type { Progress, Reread } from "./shape.ts";
import { type Item, isNode, type TreeNode } from "./tree.ts";

/** The largest node that is tried as a whole. A try that fails is wasted, so it must be short. */
export const MAX_REREAD_BYTES = 2048;
/** Shorter lists of numbers are taken for tuples, which do not shift. */
export const MIN_SHIFTING_LENGTH = 8;

const refuse: Reread = () => -1;

/** Rereads an object by the node that holds it or, if not `isHeld`, by a flat node that it may resemble. */
export function rereadObject(source: object, node: TreeNode, isHeld: boolean, progress: Progress): boolean {
  const code = node.shape?.code;
  if (code === undefined || !isWorthTrying(node, progress)) return false;
  const next = code.reread(
    source,
    node.items,
    progress.numbers,
    progress.count,
    isHeld ? rereadHeld : refuse,
  );
  if (next >= 0) progress.count = next;
  return next >= 0;
}

/** Rereads the elements from `list[index]` for as long as they are the items from `items[at]`; returns how many. */
export function rereadRun(
  list: readonly unknown[],
  index: number,
  items: readonly Item[],
  at: number,
  progress: Progress,
): number {
  const end = Math.min(list.length - index, items.length - at);
  const { numbers } = progress;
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
    } else if (item.value !== value) {
      break;
    } else if (item.shape?.code !== undefined) {
      const rows = item.shape.code.rereadRows(list, index + length, items, at + length, progress, rereadHeld);
      if (rows === 0) break;
      length += rows - 1;
    } else {
      const next = isWorthTrying(item, progress) ? rereadHeld(value, item, numbers, progress.count) : -1;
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

function rereadHeld(value: unknown, item: Item, numbers: Float64Array, firstCell: number): number {
  if (!isNode(item) || item.value !== value) return -1;
  const { shape, items } = item;
  if (shape !== undefined)
    return shape.code?.reread(value as object, items, numbers, firstCell, rereadHeld) ?? -1;
  const list = value as unknown[];
  if (list.length !== items.length || headOf(list) !== item.head) return -1;
  let cell = firstCell;
  for (let index = 0; index < items.length && cell >= 0; index++) {
    const element = list[index];
    const inner = items[index];
    if (typeof inner === "number") {
      if (!isCleanNumber(element)) return -1;
      numbers[cell++] = element;
    } else if (element !== inner) {
      cell = rereadHeld(element, inner, numbers, cell);
    }
  }
  return cell;
}

/** Whether a value is a number that needs neither refusing nor mending. */
export function isCleanNumber(value: unknown): value is number {
  return typeof value === "number" && !Number.isNaN(value) && !Object.is(value, -0);
}
