import type { Item, NodeValue } from "./tree.ts";

/** Past this many keys an object is a record keyed by data, which other objects are unlikely to resemble. */
export const MAX_ROW_KEYS = 64;
/** V8 turns an object into a hash table when it gains more keys than this by assignment. */
const MAX_ASSIGNED_KEYS = 16;

/** Copies the numbers of a value whose structure is unchanged; returns the next free cell, or -1. */
export type Reread = (value: unknown, item: Item, numbers: Float64Array, cell: number) => number;

/** How far a walk has got. */
export interface Progress {
  numbers: Float64Array;
  /** How many numbers have been written. */
  count: number;
  bytes: number;
}

/** Code that works for one shape alone. Each part is a short cut for something that is also done without it. */
export interface ShapeCode {
  /** As `assemble`. */
  create(items: readonly Item[], numbers: Float64Array, cell: number, child: NodeValue): object;
  /** A `Reread` for an object. It leaves to `child` each field that is not a number and not as it was. */
  reread(source: object, items: readonly Item[], numbers: Float64Array, cell: number, child: Reread): number;
  /** Rereads the rows from `list[index]` for as long as the nodes from `nodes[at]` hold them; returns how many. */
  rereadRows(
    list: readonly unknown[],
    index: number,
    nodes: readonly Item[],
    at: number,
    progress: Progress,
    child: Reread,
  ): number;
}

/** The keys of an object, in order. Objects with the same keys mostly share one. */
export class Shape {
  /** How many objects of this shape have been handled: those in heavy use get faster code. */
  uses = 0;
  code: ShapeCode | undefined;
  /** Whether this is the one shape that `assemble` keeps assignments of its own for. */
  isBusiest = false;
  readonly keyChars: number;
  /** Whether adding the keys one by one would go wrong, or give a slow object. */
  readonly #needsTemplate: boolean;
  #template: object | undefined;
  #signature: string | undefined;
  #indices: Map<string, number> | undefined;

  constructor(readonly keys: readonly string[]) {
    this.keyChars = keys.reduce((sum, key) => sum + key.length, 0);
    const isLongRow = keys.length > MAX_ASSIGNED_KEYS && keys.length <= MAX_ROW_KEYS;
    this.#needsTemplate = isLongRow || keys.includes("__proto__");
  }

  /** The keys as JSON. */
  get signature(): string {
    this.#signature ??= JSON.stringify(this.keys);
    return this.#signature;
  }

  /** An object that is ready for each key to be assigned, in order. */
  blank(): Record<string, unknown> {
    if (!this.#needsTemplate) return {};
    this.#template ??= Object.fromEntries(this.keys.map((key) => [key, null]));
    return { ...this.#template };
  }

  /** Where a key is, or -1. It is most likely at `guess` or just after. */
  indexOf(key: string, guess: number): number {
    const { keys } = this;
    if (keys[guess] === key) return guess;
    if (keys[guess + 1] === key) return guess + 1;
    if (keys.length <= MAX_ROW_KEYS) return keys.indexOf(key);
    if (this.#indices === undefined) {
      this.#indices = new Map();
      for (let index = 0; index < keys.length; index++) this.#indices.set(keys[index], index);
    }
    return this.#indices.get(key) ?? -1;
  }
}
