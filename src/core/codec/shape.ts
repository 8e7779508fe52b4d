import type { Item, NodeValue, TreeNode } from "./tree.ts";

/** Past this many keys an object is a record keyed by data, which other objects are unlikely to resemble. */
export const MAX_ROW_KEYS = 64;
/** V8 turns an object into a hash table when it gains more keys than this by assignment. */
const MAX_ASSIGNED_KEYS = 16;
/** Fresh code runs slowly until it is optimised, so it only pays for a shape that is used this often. */
const USES_OF_BUSY_SHAPE = 2000;

/**
 * Copies the numbers of a value that has the structure of `item`; returns the next free cell, or -1 if
 * it has not. `held` is what the tree holds in its place.
 */
export type FastPath = (
  value: unknown,
  item: Item,
  held: unknown,
  numbers: Float64Array,
  cell: number,
) => number;

/** How far a walk has got. */
export interface Progress {
  numbers: Float64Array;
  /** How many numbers have been written. */
  count: number;
  bytes: number;
}

/** Code that works for one shape alone. Each part is a fast path for something that is also done without it. */
export interface ShapeCode {
  /** As `assemble`. */
  create(items: readonly Item[], numbers: Float64Array, cell: number, child: NodeValue): object;
  /** A `FastPath` for an object, which it checks is plain. It leaves to `child` each field that is not a number and not as it was. */
  tryRead(source: object, node: TreeNode, numbers: Float64Array, cell: number, child: FastPath): number;
  /**
   * Reads the rows from `list[index]` for as long as they are as the nodes from `nodes[at]`, and are the
   * objects in `held` if that is given. Returns how many.
   */
  tryReadRows(
    list: readonly unknown[],
    index: number,
    nodes: readonly Item[],
    held: readonly unknown[] | undefined,
    at: number,
    progress: Progress,
    child: FastPath,
  ): number;
}

/** The keys of an object, in order. Objects with the same keys mostly share one. */
export class Shape {
  code: ShapeCode | undefined;
  /** Whether this is the one shape that `assemble` keeps assignments of its own for. */
  isBusiest = false;
  /** For `indexOfKey`: how often a record's keys have been searched, and then their index. */
  lookup: number | Map<string, number> = 0;
  readonly keyChars: number;
  /** Whether adding the keys one by one would go wrong, or give a slow object. */
  readonly #needsTemplate: boolean;
  #usesLeft = USES_OF_BUSY_SHAPE;
  #template: object | undefined;
  #signature: string | undefined;

  /** `whenBusy` is called once, if the shape comes into heavy use and is small enough to be a row's. */
  constructor(
    readonly keys: readonly string[],
    private readonly whenBusy?: (shape: Shape) => void,
  ) {
    this.keyChars = keys.reduce((sum, key) => sum + key.length, 0);
    const isLongRow = keys.length > MAX_ASSIGNED_KEYS && keys.length <= MAX_ROW_KEYS;
    this.#needsTemplate = isLongRow || keys.includes("__proto__");
  }

  /** The keys as JSON. */
  get signature(): string {
    this.#signature ??= JSON.stringify(this.keys);
    return this.#signature;
  }

  /** Notes that an object of this shape was read or built. */
  countUse(): void {
    if (this.#usesLeft > 0 && --this.#usesLeft === 0 && this.keys.length <= MAX_ROW_KEYS)
      this.whenBusy?.(this);
  }

  /** An object that is ready for each key to be assigned, in order. */
  blank(): Record<string, unknown> {
    if (!this.#needsTemplate) return {};
    this.#template ??= Object.fromEntries(this.keys.map((key) => [key, null]));
    return { ...this.#template };
  }
}
