import { resized } from "../../core/codec/column.ts";
import { isTyped } from "../../core/codec/fast-path.ts";
import { indexOfKey } from "../../core/codec/key-index.ts";
import { builtInOf } from "../../core/codec/kinds.ts";
import { COPY_OF } from "../../core/codec/resting-list.ts";
import type { Shape } from "../../core/codec/shape.ts";
import {
  assemble,
  cellsOf,
  countOf,
  type Item,
  isNode,
  narrowed,
  type Tree,
  TreeNode,
} from "../../core/codec/tree.ts";
import { copyNode } from "../../core/codec/tree-copy.ts";
import { partOf } from "./part-of.ts";
import { TypedWatch } from "./typed-watch.ts";

type Fields = Readonly<Record<string | number, unknown>>;
type Visitor = (this: unknown, item: unknown, index: number, list: readonly unknown[]) => unknown;

/** In shorter lists, the methods below would cost more to attach than they save. */
const MIN_LONG_LIST = 32;

/** V8's own `filter` and `map` take a path for any object when a list is frozen, at several times the cost of these. */
const LONG_LIST_METHODS = { filter: { value: Object.freeze(filter) }, map: { value: Object.freeze(map) } };

/** The methods that freezing does not stop. */
const WRITERS = new Map([
  ["Map", ["set", "delete", "clear", "getOrInsert", "getOrInsertComputed"]],
  ["Set", ["add", "delete", "clear"]],
  ["Date", Object.getOwnPropertyNames(Date.prototype).filter((name) => name.startsWith("set"))],
]);
Object.freeze(refuseWrite);

/** Frozen copies of a state as it changes. Each shares with the one before the parts that have not. */
export class FrozenCopy {
  /** The tree that `#value` is a copy of. Nothing can change that, so trees are compared, and no objects. */
  #root = new TreeNode(undefined, [], 0);
  #numbers: Float64Array = new Float64Array(0);
  #value: unknown = [];
  #hasTyped = false;
  readonly #typed = new TypedWatch();

  of({ root, numbers }: Tree): unknown {
    const [oldRoot, oldValue] = [this.#root, this.#value];
    const value = this.#share(root, numbers, 0, oldRoot, 0, oldValue);
    // Should a watchdog stop this halfway, the next copy shares nothing.
    this.#root = new TreeNode(undefined, [], 0);
    this.#numbers = resized(this.#numbers, root.count);
    this.#numbers.set(numbers.subarray(0, root.count));
    this.#value = value;
    this.#root = root;
    if (this.#hasTyped) this.#typed.watch(root, this.#numbers, value);
    return (value as unknown[])[0];
  }

  /** Runs game code that reads the last copy. A typed array cannot be frozen, so a write to one is undone, and throws here. */
  guard<Result>(read: () => Result): Result {
    try {
      return read();
    } finally {
      this.#typed.check();
    }
  }

  /** `earlier` is the copy that was made of `old`. */
  #share(
    node: TreeNode,
    numbers: Float64Array,
    cell: number,
    old: Item | undefined,
    oldCell: number,
    earlier: unknown,
  ): unknown {
    if (node === old && this.#areUnchanged(numbers, cell, oldCell, node.count)) return earlier;
    if (isTyped(node.shape)) this.#hasTyped = true;
    if (node.isFlat || isTyped(node.shape)) return freeze(copyNode(node, numbers, cell), node);
    const like = isNode(old) && old.shape?.tag === node.shape?.tag ? old : undefined;
    const copy =
      node.shape === undefined
        ? this.#shareRows(node, numbers, cell, like, oldCell, earlier as Fields)
        : this.#shareFields(node, numbers, cell, like, oldCell, earlier as Fields);
    return freeze(copy, node);
  }

  #shareRows(
    node: TreeNode,
    numbers: Float64Array,
    firstCell: number,
    old: TreeNode | undefined,
    firstOldCell: number,
    earlier: Fields,
  ): unknown[] {
    const { items } = node;
    const oldItems = old?.items ?? [];
    const rows: unknown[] = items.slice();
    for (let index = 0, cell = firstCell, oldCell = firstOldCell; index < items.length; index++) {
      const item = items[index];
      const oldItem = index < oldItems.length ? oldItems[index] : null;
      if (typeof item !== "object" || item === null) {
        if (typeof item === "number") rows[index] = narrowed(numbers[cell++]);
        oldCell += countOf(oldItem);
        continue;
      }
      const code = item === oldItem && item.isFlat ? item.shape?.code : undefined;
      if (code === undefined)
        rows[index] = this.#share(item, numbers, cell, oldItem, oldCell, oldItem && earlier[index]);
      // The commonest row is made here, without the calls on the way.
      else if (this.#areUnchanged(numbers, cell, oldCell, item.count)) rows[index] = earlier[index];
      else rows[index] = Object.freeze(code.create(item.items, numbers, cell, copyNode));
      cell += item.count;
      oldCell += item === oldItem ? item.count : countOf(oldItem);
    }
    return rows;
  }

  #shareFields(
    node: TreeNode,
    numbers: Float64Array,
    firstCell: number,
    old: TreeNode | undefined,
    oldCell: number,
    earlier: Fields,
  ): unknown {
    const keys = node.shape?.keys ?? [];
    const oldCells = old === undefined || old === node ? undefined : cellsOf(old, oldCell);
    let next = 0;
    return assemble(node, numbers, firstCell, (item, _, cell, index) => {
      const at = old === node ? index : old?.shape ? indexOfKey(old.shape, keys[index], next) : -1;
      if (at < 0) return this.#share(item, numbers, cell, undefined, 0, undefined);
      next = at + 1;
      const start = oldCells === undefined ? oldCell + cell - firstCell : oldCells[at];
      return this.#share(
        item,
        numbers,
        cell,
        old?.items[at],
        start,
        partOf(earlier, node.shape as Shape, index),
      );
    });
  }

  #areUnchanged(numbers: Float64Array, cell: number, oldCell: number, count: number): boolean {
    const old = this.#numbers;
    for (let at = 0; at < count; at++) if (numbers[cell + at] !== old[oldCell + at]) return false;
    return true;
  }
}

function freeze(copy: unknown, { shape, items, resting }: TreeNode): unknown {
  if (shape === undefined ? items.length >= MIN_LONG_LIST : resting)
    Object.defineProperties(copy, LONG_LIST_METHODS);
  if (!shape?.isBuiltIn) return Object.freeze(copy);
  const values = resting ?? (isTyped(shape) ? (items[0] as TreeNode).resting : undefined);
  if (values !== undefined) Object.defineProperty(copy, COPY_OF, { value: values });
  for (const name of WRITERS.get(shape.tag) ?? []) Object.defineProperty(copy, name, { value: refuseWrite });
  return isTyped(shape) ? Object.preventExtensions(copy) : Object.freeze(copy);
}

function refuseWrite(this: object): never {
  throw new TypeError(`Cannot change a read-only ${builtInOf(this)}`);
}

function filter(this: readonly unknown[], test: Visitor, self?: unknown): unknown[] {
  const kept: unknown[] = [];
  for (let index = 0; index < this.length; index++) {
    const item = this[index];
    if (test.call(self, item, index, this)) kept.push(item);
  }
  return kept;
}

function map(this: readonly unknown[], convert: Visitor, self?: unknown): unknown[] {
  const converted: unknown[] = [];
  for (let index = 0; index < this.length; index++)
    converted.push(convert.call(self, this[index], index, this));
  return converted;
}
