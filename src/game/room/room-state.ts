import { resized } from "../../core/codec/column.ts";
import { assemble, isNode, type Tree, TreeNode } from "../../core/codec/tree.ts";
import type { TreeCapture } from "../../core/codec/tree-capture.ts";
import { copyNode } from "../../core/codec/tree-copy.ts";
import { areTreesEqual } from "../../core/codec/tree-equality.ts";
import { type LiteralOf, renewLists } from "./renew-lists.ts";

const NO_NUMBERS = new Float64Array(0);

/** What the states of all the rooms of a game work with, one at a time. */
export interface Workspace {
  readonly capture: TreeCapture;
  /** An array for numbers that no room is using. */
  spare?: Float64Array | undefined;
  /** Set where code may be generated. */
  literalOf?: LiteralOf;
}

/**
 * A room's last good state, twice: as a tree, and as the objects that `tick` changes. Each tick
 * behaves as if it were given a deep copy, but only the arrays are made again, unless a tick fails.
 */
export class RoomState implements Tree {
  root = new TreeNode(undefined, [], 0);
  numbers: Float64Array = NO_NUMBERS;
  readonly #workspace: Workspace;
  #ownsNumbers = false;
  /** Set while game code may have changed the objects, so that it holds even if a tick is cut off. */
  #isLent = false;
  #compiledCount: number;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    this.#compiledCount = workspace.capture.shapes.compiledCount;
  }

  /** The objects, equal to the tree. Not for changing. */
  get value(): unknown {
    const { root, numbers } = this;
    if (this.#isLent) remake(root, numbers, 0);
    this.#isLent = false;
    return root.held?.[0] ?? (root.count > 0 ? numbers[0] : root.items[0]);
  }

  /** The objects, to be changed. Unless `commit` follows, the changes are lost. */
  lend(): unknown {
    // Objects that a shape's own code makes are laid out as the game's literals are, so its loops see one kind.
    const { compiledCount } = this.#workspace.capture.shapes;
    if (this.#compiledCount !== compiledCount) this.#isLent = true;
    this.#compiledCount = compiledCount;
    const { value } = this;
    this.#isLent = true;
    return value;
  }

  /** Whether game code has frozen or sealed any of the objects, which a true copy would undo. */
  hasFrozenParts({ items, held }: TreeNode = this.root): boolean {
    return items.some(
      (item, index) =>
        isNode(item) &&
        ((typeof held?.[index] === "object" && !Object.isExtensible(held[index])) ||
          this.hasFrozenParts(item)),
    );
  }

  /** Throws what `commit` would. */
  check(value: unknown): void {
    this.#workspace.capture.read(value, "state", this.root);
  }

  /**
   * Makes `value` the state, if it is fit to be one and within the limits. Only lent objects are kept; others are copied.
   * With `compares`, it says whether the state is as it was.
   */
  commit(value: unknown, compares = false): boolean {
    const tree = this.#workspace.capture.adopt(value, "state", this.root);
    const isSame = compares && areTreesEqual(this, tree);
    this.#keep(tree);
    return isSame;
  }

  /** Commits `value` only if it is the state as it was, which spares making the objects again. Says whether it is. */
  takeBack(value: unknown): boolean {
    const tree = this.#workspace.capture.readopt(value, "state", this.root);
    const isSame = areTreesEqual(this, tree);
    if (isSame) this.#keep(tree);
    return isSame;
  }

  #keep({ root, numbers }: Tree): void {
    const workspace = this.#workspace;
    if (!this.#ownsNumbers) {
      this.numbers = workspace.spare ?? NO_NUMBERS;
      workspace.spare = undefined;
      this.#ownsNumbers = true;
    }
    this.numbers = resized(this.numbers, root.count);
    this.numbers.set(numbers.subarray(0, root.count));
    this.root = root;
    try {
      if (root.held !== undefined) renewLists(root, root.held, workspace.literalOf);
      this.#isLent = false;
    } catch {
      // Game code froze the holder of a list, so all the objects must be made again.
      this.#isLent = true;
    }
  }

  /** Gives up its own numbers for an equal array, which must stay so until the next commit. A room then holds one copy less. */
  shareNumbers(equal: Float64Array): void {
    if (this.#ownsNumbers) this.#workspace.spare = this.numbers;
    this.#ownsNumbers = false;
    this.numbers = equal;
  }
}

/** Builds a node's array or object anew, and has the tree hold all those within it. */
function remake(node: TreeNode, numbers: Float64Array, firstCell: number): unknown {
  const { held } = node;
  if (held === undefined) return copyNode(node, numbers, firstCell);
  return assemble(node, numbers, firstCell, (item, _, cell, index) => {
    held[index] = remake(item, numbers, cell);
    return held[index];
  });
}
