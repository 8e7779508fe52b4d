import { TickworkError } from "../errors.ts";
import { resized } from "./column.ts";
import { checkPlain, isPlainArray, isPlainObject } from "./plain-rules.ts";
import { headOf, isCleanNumber, rereadObject, rereadRun } from "./reread.ts";
import { RowFinder } from "./row-finder.ts";
import { type Progress, Shape } from "./shape.ts";
import { ShapeTable } from "./shape-table.ts";
import {
  assemble,
  type Item,
  isNode,
  MAX_DEPTH,
  type NodeValue,
  NUMBER,
  type Tree,
  TreeNode,
} from "./tree.ts";

/** Caps on the data that a `TreeCapture` takes. */
export interface CaptureLimits {
  /** Counted as 8 for each value and 1 for each character of a string or a key. */
  readonly stateBytes: number;
  readonly stateDepth: number;
}

const VALUE_BYTES = 8;
const NO_ITEMS: readonly Item[] = [];
const NO_SHAPE = new Shape([]);
/** Thrown up the walk, which tracks no path: `checkPlain` then finds the place. */
const NOT_PLAIN = Symbol();

const heldValue: NodeValue = (node) => node.value;

/**
 * Checks plain data and takes it apart into a `Tree`, in one walk. Its numbers are only lent: they
 * hold until the next call. It remembers nothing of the data, so all rooms of a game can share one.
 */
export class TreeCapture {
  readonly shapes = new ShapeTable();
  readonly #maxBytes: number;
  readonly #maxDepth: number;
  readonly #progress: Progress = { numbers: new Float64Array(8), count: 0, bytes: 0 };
  #adopting = false;
  #label = "";

  constructor(limits: CaptureLimits = { stateBytes: Number.POSITIVE_INFINITY, stateDepth: MAX_DEPTH }) {
    this.#maxBytes = limits.stateBytes;
    this.#maxDepth = Math.min(limits.stateDepth, MAX_DEPTH);
  }

  /** Leaves `value` alone, and keeps no link to it. `like` is an earlier result, to borrow shapes from. */
  read(value: unknown, label: string, like?: TreeNode): Tree {
    return this.#walk(value, label, like, false);
  }

  /**
   * Gives each node a `value` that only this tree holds. Arrays and objects that `previous` held in
   * the same place are kept, and mended if need be; all others are copied.
   */
  adopt(value: unknown, label: string, previous?: TreeNode): Tree {
    return this.#walk(value, label, previous, true);
  }

  #walk(value: unknown, label: string, previous: TreeNode | undefined, adopting: boolean): Tree {
    this.#progress.count = 0;
    this.#progress.bytes = 0;
    this.#adopting = adopting;
    this.#label = label;
    try {
      const item = value === undefined ? undefined : this.#item(value, previous?.items[0], adopting, 0);
      if (this.#progress.bytes > this.#maxBytes) throw this.#tooLarge();
      if (previous !== undefined && item === previous.items[0])
        return { root: previous, numbers: this.#progress.numbers };
      const root = new TreeNode(undefined, item === undefined ? NO_ITEMS : [item], this.#progress.count);
      return { root, numbers: this.#progress.numbers };
    } catch (thrown) {
      if (thrown !== NOT_PLAIN) throw thrown;
      checkPlain(value, label, this.#maxDepth);
      throw new TickworkError(
        "not-plain",
        `${label} changes as it is read. Replace its getters with values.`,
      );
    }
  }

  /** `old` was in this very place if `claimed`; otherwise it is only a likely pattern. */
  #item(value: unknown, old: Item | undefined, claimed: boolean, depth: number): Item {
    if (typeof value === "number") {
      if (Number.isNaN(value)) throw NOT_PLAIN;
      const progress = this.#progress;
      if (progress.count === progress.numbers.length)
        progress.numbers = resized(progress.numbers, progress.count * 2);
      progress.numbers[progress.count++] = value + 0;
      return NUMBER;
    }
    if (typeof value === "string") this.#progress.bytes += value.length;
    if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
    if (typeof value !== "object" || depth >= this.#maxDepth) throw NOT_PLAIN;
    const node = isNode(old) ? old : undefined;
    if (Array.isArray(value)) return this.#list(value, node?.shape ? undefined : node, claimed, depth + 1);
    return this.#object(value as Record<string, unknown>, node?.shape && node, claimed, depth + 1);
  }

  #object(
    source: Record<string, unknown>,
    old: TreeNode | undefined,
    claimed: boolean,
    depth: number,
  ): TreeNode {
    let kept = claimed && old?.value === source;
    if (!kept && !isPlainObject(source)) throw NOT_PLAIN;
    const firstCell = this.#progress.count;
    const bytesBefore = this.#progress.bytes;
    const oldShape = old?.shape ?? NO_SHAPE;
    const oldItems = old?.items ?? NO_ITEMS;
    if (old !== undefined && rereadObject(source, old, kept, this.#progress)) {
      return this.#finish(old, oldShape, oldItems, firstCell, bytesBefore, kept ? source : undefined, 0);
    }
    const oldKeys = oldShape.keys;
    // These stay undefined for as long as the old ones will do.
    let keys: string[] | undefined;
    let items: Item[] | undefined;
    let length = 0;
    let next = 0;
    for (const key in source) {
      const value = source[key];
      const progress = this.#progress;
      const isNumberInPlace =
        keys === undefined && typeof oldItems[next] === "number" && key === oldKeys[next];
      if (isNumberInPlace && isCleanNumber(value) && progress.count < progress.numbers.length) {
        progress.numbers[progress.count++] = value;
        items?.push(NUMBER);
        next = ++length;
        continue;
      }
      let at = next;
      if (at >= oldKeys.length || key !== oldKeys[at] || value === undefined) {
        if (!Object.hasOwn(source, key)) {
          if (isPlainObject(source)) continue;
          throw NOT_PLAIN;
        }
        if (value === undefined) {
          kept = false;
          continue;
        }
        at = oldShape.indexOf(key, next);
        keys ??= oldKeys.slice(0, length);
        items ??= oldItems.slice(0, length);
      }
      if (at >= 0) next = at + 1;
      // A new entry of a record is likely to resemble the one before it.
      const pattern = at >= 0 ? oldItems[at] : items?.at(-1);
      const item = this.#item(value, pattern, claimed && at >= 0, depth);
      if (kept && needsMending(value, item)) kept = mend(source, key, item);
      if (items === undefined && item !== pattern) items = oldItems.slice(0, length);
      keys?.push(key);
      items?.push(item);
      length++;
    }
    if (length < oldKeys.length) {
      keys ??= oldKeys.slice(0, length);
      items ??= oldItems.slice(0, length);
    }
    const shape = keys === undefined ? oldShape : this.shapes.of(keys);
    if (shape !== NO_SHAPE) this.shapes.countUse(shape);
    return this.#finish(old, shape, items ?? oldItems, firstCell, bytesBefore, kept ? source : undefined, 0);
  }

  #list(source: unknown[], old: TreeNode | undefined, claimed: boolean, depth: number): TreeNode {
    let kept = claimed && old?.value === source;
    if (!kept && !isPlainArray(source)) throw NOT_PLAIN;
    const { length } = source;
    const firstCell = this.#progress.count;
    const bytesBefore = this.#progress.bytes;
    if (bytesBefore + length * VALUE_BYTES > this.#maxBytes) throw this.#tooLarge();
    const oldItems = old?.items ?? NO_ITEMS;
    let items: Item[] | undefined;
    let finder: RowFinder | undefined;
    for (let index = 0; index < length; index++) {
      const at = finder === undefined ? index : finder.frontier;
      const run = claimed && at >= 0 ? rereadRun(source, index, oldItems, at, this.#progress) : 0;
      if (run > 0) {
        finder?.claimRun(run);
        if (at !== index) items ??= oldItems.slice(0, index);
        for (let taken = 0; items !== undefined && taken < run; taken++) items.push(oldItems[at + taken]);
        index += run;
        if (index === length) break;
      }
      const value = source[index];
      const same = index < oldItems.length ? oldItems[index] : undefined;
      let row: TreeNode | undefined;
      if (claimed && typeof value === "object" && value !== null) {
        if (finder === undefined && isNode(same) && same.value === value) {
          row = same;
        } else {
          finder ??= new RowFinder(oldItems, source, index);
          row = finder.claim(value);
        }
      }
      const item = this.#item(value, row ?? same ?? items?.at(-1), row !== undefined, depth);
      if (kept && needsMending(value, item)) kept = mend(source, index, item);
      if (items === undefined && item !== same) items = oldItems.slice(0, index);
      items?.push(item);
    }
    if (length < oldItems.length) items ??= oldItems.slice(0, length);
    const head = headOf(source);
    return this.#finish(
      old,
      undefined,
      items ?? oldItems,
      firstCell,
      bytesBefore,
      kept ? source : undefined,
      head,
    );
  }

  #finish(
    old: TreeNode | undefined,
    shape: Shape | undefined,
    items: readonly Item[],
    firstCell: number,
    bytesBefore: number,
    keptValue: object | undefined,
    head: number,
  ): TreeNode {
    const alike = old !== undefined && shape === old.shape && items === old.items;
    const innerBytes = this.#progress.bytes - bytesBefore;
    const bytes = alike ? old.bytes : innerBytes + items.length * VALUE_BYTES + (shape?.keyChars ?? 0);
    this.#progress.bytes = bytesBefore + bytes;
    if (this.#progress.bytes > this.#maxBytes) throw this.#tooLarge();
    if (alike && keptValue !== undefined && head === old.head) return old;
    // An array that grew by `push` has spare room, which a slice sheds.
    const node = new TreeNode(shape, alike ? items : items.slice(), this.#progress.count - firstCell);
    node.bytes = bytes;
    node.head = head;
    if (this.#adopting)
      node.value = keptValue ?? assemble(node, this.#progress.numbers, firstCell, heldValue);
    return node;
  }

  #tooLarge(): TickworkError {
    return new TickworkError(
      "too-large",
      `${this.#label} is larger than the limit of ${this.#maxBytes} bytes. ` +
        "Look for a list that only ever grows, or raise the `stateBytes` limit.",
    );
  }
}

/** Whether a kept array or object holds something other than what the tree says it does. */
function needsMending(value: unknown, item: Item): boolean {
  return isNode(item) ? item.value !== value : Object.is(value, -0);
}

/** Returns false if the holder has been frozen or sealed, so that it must be copied. */
function mend(holder: object, key: string | number, item: Item): boolean {
  if (!Object.isExtensible(holder)) return false;
  (holder as Record<string, unknown>)[key] = isNode(item) ? item.value : 0;
  return true;
}
