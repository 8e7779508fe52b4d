// The fast path for a run of a list's elements.
import {
  isCleanNumber,
  isSameKind,
  isWorthTrying,
  tryReadAlike,
  tryReadHeld,
  tryReadNode,
} from "./fast-path.ts";
import { isPlainObject } from "./plain-rules.ts";
import { isUnchanged } from "./resting-list.ts";
import type { FastPath, Progress, Shape } from "./shape.ts";
import { type Item, isNode, NUMBER, type TreeNode } from "./tree.ts";

const refuse: FastPath = () => -1;

/**
 * Reads the elements from `list[index]` for as long as they are as the items from `items[at]`, and
 * the rows among them are those in `held` if that is given. Returns how many.
 */
export function tryReadRun(
  list: readonly unknown[],
  index: number,
  items: readonly Item[],
  held: readonly unknown[] | undefined,
  at: number,
  progress: Progress,
  child: FastPath = held === undefined ? tryReadAlike : tryReadHeld,
): number {
  const end = Math.min(list.length - index, items.length - at);
  const { numbers } = progress;
  let length = 0;
  while (length < end) {
    const item = items[at + length];
    const value = list[index + length];
    if (typeof item === "number") {
      const count = tryReadNumbers(list, index + length, items, at + length, progress);
      if (count === 0) break;
      length += count - 1;
    } else if (!isNode(item)) {
      if (item !== value) break;
      if (typeof item === "string") progress.bytes += item.length;
    } else if (held !== undefined && (value !== held[at + length] || value === undefined)) {
      break;
    } else if (item.resting !== undefined && held !== undefined) {
      if (!isUnchanged(value as unknown[], item, true)) break;
      progress.bytes += item.bytes;
    } else if (item.shape?.code !== undefined) {
      const rows = item.shape.code.tryReadRows(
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
      if (!isWorthTrying(item, progress) || (held === undefined && !isSameKind(value, item))) break;
      const next = tryReadNode(value as object, item, numbers, progress.count, child);
      if (next < 0) break;
      progress.count = next;
      progress.bytes += item.bytes;
    }
    length++;
  }
  return length;
}

/** Reads the elements from `list[index]` for as long as they are as the items there, and hold nothing nested. */
export function tryReadFlatRun(
  list: readonly unknown[],
  index: number,
  items: readonly Item[],
  progress: Progress,
): number {
  return tryReadRun(list, index, items, undefined, index, progress, refuse);
}

/** Reads a whole record as one run, if it has the keys of `node`. `held` is as for `tryReadRun`. */
export function tryReadRecord(
  source: Record<string, unknown>,
  { shape, items }: TreeNode,
  held: readonly unknown[] | undefined,
  progress: Progress,
): boolean {
  const oldKeys = (shape as Shape).keys;
  // A `for…in` over a hash table looks each key up twice.
  const keys = Object.keys(source);
  if (keys.length !== oldKeys.length || !isPlainObject(source)) return false;
  const values = new Array<unknown>(keys.length);
  for (let index = 0; index < keys.length; index++) {
    if (keys[index] !== oldKeys[index]) return false;
    values[index] = source[keys[index]];
  }
  const { count, bytes } = progress;
  if (tryReadRun(values, 0, items, held, 0, progress) === items.length) return true;
  progress.count = count;
  progress.bytes = bytes;
  return false;
}

/** Fills `items` from `list[start]` for as long as that holds strings, constants and clean numbers. Returns where it ends. */
export function readScalars(
  list: readonly unknown[],
  start: number,
  items: Item[],
  progress: Progress,
): number {
  const { numbers } = progress;
  let { count, bytes } = progress;
  let index = start;
  for (; index < items.length; index++) {
    const value = list[index];
    if (typeof value === "string") {
      bytes += value.length;
      items[index] = value;
    } else if (isCleanNumber(value) && count < numbers.length) {
      numbers[count++] = value;
      items[index] = NUMBER;
    } else if (typeof value === "boolean" || value === null) items[index] = value;
    else break;
  }
  progress.count = count;
  progress.bytes = bytes;
  return index;
}

function tryReadNumbers(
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
