import { readScalars } from "./fast-path-run.ts";
import type { Progress, Shape } from "./shape.ts";
import { type Item, isNode, TreeNode } from "./tree.ts";

/** A node in the making, begun where a capture first finds that the old one will not do. */
export class NodeDraft {
  readonly #old: TreeNode;
  readonly #oldHeld: readonly unknown[] | undefined;
  /** A list's length, which is known beforehand; 0 for an object. */
  readonly #listLength: number;
  #length = 0;
  /** Absent for as long as the items are the old ones, in their old places. */
  #items: Item[] | undefined;
  #held: unknown[] | undefined;
  #sources: number[] | undefined;

  /** `oldHeld` is the old node's `held`, if it was in this very place. The items before `start` are as they were. */
  constructor(old: TreeNode, oldHeld: readonly unknown[] | undefined, start: number, listLength: number) {
    this.#old = old;
    this.#oldHeld = oldHeld;
    this.#listLength = listLength;
    this.copy(0, 0, start);
  }

  get hasOwnItems(): boolean {
    return this.#items !== undefined;
  }

  /** Adds a list's elements from `index` up to the first that is no scalar, once it has its own items. Returns that index. */
  addScalars(list: readonly unknown[], index: number, progress: Progress): number {
    this.#length = readScalars(list, index, this.#items as Item[], progress);
    return this.#length;
  }

  itemBefore(index: number): Item | undefined {
    return index === 0 ? undefined : patternFrom((this.#items ?? this.#old.items)[index - 1]);
  }

  /** Adds the next item, with the array or object to hold for it, if any, and its index in the old node, or -1. */
  set(index: number, item: Item, held: unknown, oldIndex: number): void {
    const oldItems = this.#old.items;
    if (this.#items !== undefined) this.#items[index] = item;
    else if (index >= oldItems.length || item !== oldItems[index]) this.#partFromOld(index, item);
    this.#length = index + 1;
    if (held === undefined) return;
    this.#held ??= new Array<unknown>(this.#listLength);
    this.#sources ??= new Array<number>(this.#listLength);
    this.#held[index] = held;
    this.#sources[index] = oldIndex < 0 ? oldIndex : (this.#old.sources?.[oldIndex] ?? oldIndex);
  }

  /** Adds a run of the old items. */
  copy(index: number, oldIndex: number, count: number): void {
    const { items, sources: oldSources } = this.#old;
    const oldHeld = this.#oldHeld;
    const shift = index - oldIndex;
    const isInPlace = shift === 0 && this.#items === undefined;
    for (let at = oldIndex; !isInPlace && at < oldIndex + count; at++) {
      if (this.#items !== undefined) this.#items[at + shift] = items[at];
      else if (at + shift >= items.length || items[at + shift] !== items[at])
        this.#partFromOld(at + shift, items[at]);
    }
    this.#length = index + count;
    if (oldHeld === undefined || count === 0) return;
    this.#held ??= new Array<unknown>(this.#listLength);
    this.#sources ??= new Array<number>(this.#listLength);
    const held = this.#held;
    const sources = this.#sources;
    for (let at = oldIndex; at < oldIndex + count; at++) {
      held[at + shift] = oldHeld[at];
      sources[at + shift] = oldSources === undefined ? at : oldSources[at];
    }
  }

  finish(shape: Shape | undefined, count: number): TreeNode {
    let items = this.#items ?? this.#old.items;
    // An object's arrays grew as they were filled, and have spare room, which a slice sheds.
    if (items.length > this.#length || (shape && this.#items)) items = items.slice(0, this.#length);
    const node = new TreeNode(shape, items, count);
    node.isFlat = items === this.#old.items && items.length > 0 ? this.#old.isFlat : !holdsNode(items);
    if (items === this.#old.items) node.mayHoldLists = this.#old.mayHoldLists;
    if (node.isFlat) return node;
    node.held = shape === undefined ? this.#held : this.#held?.slice();
    if (shape === undefined) node.sources = this.#sources;
    return node;
  }

  /** Sets the first item that is not as the old node has it. */
  #partFromOld(index: number, item: Item): void {
    const items = new Array<Item>(Math.max(index, this.#listLength));
    for (let at = 0; at < index; at++) items[at] = this.#old.items[at];
    items[index] = item;
    this.#items = items;
  }
}

/** An item as a pattern for the one after it. A list at rest is none: the next would pass for its changed self. */
export function patternFrom(item: Item | undefined): Item | undefined {
  const inner = isNode(item) && item.shape?.isBuiltIn ? (item.items[0] ?? item) : undefined;
  return isNode(inner) && inner.resting !== undefined ? undefined : item;
}

function holdsNode(items: readonly Item[]): boolean {
  for (let index = 0; index < items.length; index++)
    if (typeof items[index] === "object" && items[index] !== null) return true;
  return false;
}
