import { resized } from "../codec/column.ts";
import { assemble, isNode, type NodeValue, type Tree, TreeNode } from "../codec/tree.ts";
import type { TreeCapture } from "../codec/tree-capture.ts";

/**
 * A room's last good state, twice: as a tree, and as the objects that `tick` changes. Each tick
 * behaves as if it were given a deep copy, but only the arrays are made again, unless a tick fails.
 */
export class RoomState implements Tree {
  root = new TreeNode(undefined, [], 0);
  numbers: Float64Array = new Float64Array(0);
  readonly #capture: TreeCapture;
  /** Set while game code may have changed the objects, so that it holds even if a tick is cut off. */
  #lent = false;
  #specialisedCount: number;

  constructor(capture: TreeCapture) {
    this.#capture = capture;
    this.#specialisedCount = capture.shapes.specialisedCount;
  }

  /** The objects, equal to the tree. Not for changing. */
  get value(): unknown {
    if (this.#lent) remake(this.root, this.numbers, 0);
    this.#lent = false;
    const item = this.root.items[0];
    if (isNode(item)) return item.value;
    return this.root.count > 0 ? this.numbers[0] : item;
  }

  /** The objects, to be changed. Unless `commit` follows, the changes are lost. */
  lend(): unknown {
    // Objects that a shape's own code makes are laid out as the game's literals are, so its loops see one kind.
    const { specialisedCount } = this.#capture.shapes;
    if (this.#specialisedCount !== specialisedCount) this.#lent = true;
    this.#specialisedCount = specialisedCount;
    const { value } = this;
    this.#lent = true;
    return value;
  }

  /** Whether game code has frozen or sealed any of the objects, which a true copy would undo. */
  hasFrozenParts(node: TreeNode = this.root): boolean {
    return node.items.some(
      (item) => isNode(item) && (!Object.isExtensible(item.value) || this.hasFrozenParts(item)),
    );
  }

  /** Throws what `commit` would. */
  check(value: unknown): void {
    this.#capture.read(value, "state", this.root);
  }

  /** Makes `value` the state, if it is plain data within the limits. Only lent objects are kept; others are copied. */
  commit(value: unknown): void {
    const { root, numbers } = this.#capture.adopt(value, "state", this.root);
    this.numbers = resized(this.numbers, root.count);
    this.numbers.set(numbers.subarray(0, root.count));
    this.root = root;
    // The root only wraps the state, so a capture gives it no array.
    root.value ??= [];
    this.#lent = !renewLists(root);
  }
}

const remake: NodeValue = (node, numbers, cell) => {
  node.value = assemble(node, numbers, cell, remake);
  return node.value;
};

/**
 * Swaps each array within a node for a copy. `board[-1] = x` gives an array a property that is no part
 * of the state, and copying is far cheaper than looking for one. Returns false if a holder is frozen.
 */
function renewLists(node: TreeNode): boolean {
  const { shape, items } = node;
  const holder = node.value as Record<string | number, unknown>;
  let holdsLists = false;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    if (!isNode(item)) continue;
    if (item.shape === undefined) {
      item.value = [...(item.value as unknown[])];
      if (shape === undefined) holder[index] = item.value;
      else if (Object.isExtensible(holder)) holder[shape.keys[index]] = item.value;
      else return false;
    }
    if (item.mayHoldLists && !renewLists(item)) return false;
    holdsLists ||= item.shape === undefined || item.mayHoldLists;
  }
  node.mayHoldLists = holdsLists;
  return true;
}
