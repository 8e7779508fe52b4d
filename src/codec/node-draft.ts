import type { Shape } from "./shape.ts";
import { type Item, isNode, TreeNode } from "./tree.ts";

/** A node in the making, begun where a capture first finds that the old one will not do. */
export class NodeDraft {
  readonly #old: TreeNode;
  readonly #oldHeld: readonly unknown[] | undefined;
  /** A list's length, which is known beforehand; 0 for an object. */
  readonly #listLength: number;
  #length: number;
  /** Absent for as long as the items are the old ones, in their old places. */
  #items: Item[] | undefined;
  #held: unknown[] | undefined;
  #sources: number[] | undefined;

  /** `oldHeld` is the old node's `held`, if it was in this very place. The items before `start` are as they were. */
  constructor(old: TreeNode, oldHeld: readonly unknown[] | undefined, start: number, listLength: number) {
    this.#old = old;
    this.#oldHeld = oldHeld;
    this.#listLength = listLength;
    this.#length = start;
    for (let index = 0; oldHeld !== undefined && index < start; index++)
      this.#hold(index, oldHeld[index], index);
  }

  itemBefore(index: number): Item | undefined {
    return index === 0 ? undefined : (this.#items ?? this.#old.items)[index - 1];
  }

  /** Adds the next item, with the array or object to hold for it, if any, and its index in the old node, or -1. */
  set(index: number, item: Item, held: unknown, oldIndex: number): void {
    const oldItems = this.#old.items;
    if (this.#items === undefined && (index >= oldItems.length || item !== oldItems[index])) {
      this.#items = new Array<Item>(Math.max(index, this.#listLength));
      for (let at = 0; at < index; at++) this.#items[at] = oldItems[at];
    }
    if (this.#items !== undefined) this.#items[index] = item;
    this.#length = index + 1;
    this.#hold(index, held, oldIndex);
  }

  /** Adds a run of the old items. */
  copy(index: number, oldIndex: number, count: number): void {
    const { items } = this.#old;
    const held = this.#oldHeld;
    for (let at = oldIndex; at < oldIndex + count; at++)
      this.set(index + at - oldIndex, items[at], held?.[at], at);
  }

  finish(shape: Shape | undefined, count: number): TreeNode {
    let items = this.#items ?? this.#old.items;
    // An object's arrays grew as they were filled, and have spare room, which a slice sheds.
    if (items.length > this.#length || (shape && this.#items)) items = items.slice(0, this.#length);
    const node = new TreeNode(shape, items, count);
    node.isFlat = !items.some(isNode);
    node.held = shape === undefined ? this.#held : this.#held?.slice();
    node.sources = this.#sources;
    return node;
  }

  #hold(index: number, held: unknown, oldIndex: number): void {
    if (held === undefined) return;
    this.#held ??= new Array<unknown>(this.#listLength);
    this.#held[index] = held;
    if (this.#listLength === 0) return;
    this.#sources ??= new Array<number>(this.#listLength);
    const oldSources = this.#old.sources;
    this.#sources[index] = oldIndex < 0 || oldSources === undefined ? oldIndex : oldSources[oldIndex];
  }
}
