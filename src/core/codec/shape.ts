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

/** What a value is, beside its keys. */
export interface Kind {
  /** Empty for a plain object, the name of a built-in kind, or `MARK` and the name of a class. */
  readonly tag: string;
  /** A reader that does not know a class has none, and builds plain objects. */
  readonly prototype?: object | undefined;
  /** Set for a built-in kind. */
  readonly builder?: Builder | undefined;
}

/** Makes values of the built-in kinds. */
export interface Builder {
  /** `values` are those of the node's items. */
  build(node: TreeNode, values: readonly unknown[]): unknown;
}

/** The kind of an object and its keys, in order. Objects that are alike in both mostly share one. */
export class Shape implements Kind {
  readonly tag: string;
  readonly prototype: object | undefined;
  readonly builder: Builder | undefined;
  readonly isBuiltIn: boolean;
  code: ShapeCode | undefined;
  /** Whether this is the one shape that `assemble` keeps assignments of its own for. */
  isBusiest = false;
  /** For `indexOfKey`: how often a record's keys have been searched, and then their index. */
  lookup: number | Map<string, number> = 0;
  readonly keyChars: number;
  /** Whether adding the keys one by one would go wrong, or give a slow object. */
  readonly needsTemplate: boolean;
  /** Kept for `mapKeysOf`. */
  mapKeys: readonly unknown[] | undefined;
  #usesLeft = USES_OF_BUSY_SHAPE;
  #template: object | undefined;
  #signature: string | undefined;

  /** `whenBusy` is called once, if the shape comes into heavy use and is small enough to be a row's. */
  constructor(
    readonly keys: readonly string[],
    private readonly whenBusy?: (shape: Shape) => void,
    { tag, prototype, builder }: Kind = { tag: "" },
  ) {
    this.tag = tag;
    this.prototype = prototype;
    this.builder = builder;
    this.isBuiltIn = builder !== undefined;
    this.keyChars = keys.reduce((sum, key) => sum + key.length, 0);
    const isLongRow = keys.length > MAX_ASSIGNED_KEYS && keys.length <= MAX_ROW_KEYS;
    // Assigning such a key would call a setter.
    const isInherited = prototype ? keys.some((key) => key in prototype) : keys.includes("__proto__");
    this.needsTemplate = isLongRow || isInherited;
  }

  /** The tag, and the keys as JSON. */
  get signature(): string {
    this.#signature ??= this.tag + JSON.stringify(this.keys);
    return this.#signature;
  }

  /** A shape of the same kind. */
  withKeys(keys: readonly string[]): Shape {
    return new Shape(keys, this.whenBusy, this);
  }

  /** Notes that an object of this shape was read or built. */
  countUse(): void {
    if (this.#usesLeft > 0 && --this.#usesLeft === 0 && this.keys.length <= MAX_ROW_KEYS && !this.isBuiltIn)
      this.whenBusy?.(this);
  }

  /** An object that is ready for each key to be assigned, in order. */
  blank(): Record<string, unknown> {
    const { prototype } = this;
    if (!this.needsTemplate) return prototype ? Object.create(prototype) : {};
    this.#template ??= Object.fromEntries(this.keys.map((key) => [key, null]));
    const created = { ...this.#template };
    return prototype ? Object.setPrototypeOf(created, prototype) : created;
  }
}
