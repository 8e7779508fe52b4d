// The fast path for a run of a list's elements.
import {
  isCleanNumber,
  isSameKind,
  isWorthTrying,
  tryReadAlike,
  tryReadHeld,
  tryReadNode,
} from "./fast-path.ts";
import type { FastPath, Progress } from "./shape.ts";
import { type Item, isNode } from "./tree.ts";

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
