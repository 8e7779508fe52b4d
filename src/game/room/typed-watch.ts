import { isTyped } from "../../core/codec/fast-path.ts";
import { isUnchanged } from "../../core/codec/resting-list.ts";
import { countOf, isNode, type TreeNode, type TypedArray } from "../../core/codec/tree.ts";
import { copyNode } from "../../core/codec/tree-copy.ts";
import { partOf } from "./part-of.ts";

interface Watched {
  readonly array: TypedArray;
  readonly node: TreeNode;
  readonly cell: number;
}

/** Finds writes to the typed arrays in a copy of a tree. */
export class TypedWatch {
  #watched: Watched[] = [];
  #numbers: Float64Array = new Float64Array(0);

  /** Watches `copy` from now on. The numbers must stay as they are. */
  watch(root: TreeNode, numbers: Float64Array, copy: unknown): void {
    this.#watched = [];
    this.#numbers = numbers;
    this.#collect(root, 0, copy);
  }

  /** Undoes any write, and then throws as one to a frozen object does. */
  check(): void {
    let changed: TreeNode | undefined;
    for (const { array, node, cell } of this.#watched) {
      if (this.#isIntact(array, node.items[0] as TreeNode, cell)) continue;
      array.set(copyNode(node, this.#numbers, cell) as TypedArray);
      changed = node;
    }
    if (changed !== undefined) throw new TypeError(`Cannot change a read-only ${changed.shape?.tag}`);
  }

  #isIntact(array: TypedArray, list: TreeNode, cell: number): boolean {
    if (list.resting !== undefined) return isUnchanged(array, list, false);
    const { items, count } = list;
    if (count === 0) return items.every((digits, index) => digits === String(array[index]));
    const numbers = this.#numbers;
    for (let index = 0; index < count; index++) if (array[index] !== numbers[cell + index]) return false;
    return true;
  }

  #collect(node: TreeNode, firstCell: number, copy: unknown): void {
    const { shape, items } = node;
    if (isTyped(shape)) {
      this.#watched.push({ array: copy as TypedArray, node, cell: firstCell });
      return;
    }
    for (let index = 0, cell = firstCell; index < items.length; cell += countOf(items[index++])) {
      const item = items[index];
      if (isNode(item) && !item.isFlat)
        this.#collect(item, cell, shape ? partOf(copy, shape, index) : (copy as unknown[])[index]);
    }
  }
}
