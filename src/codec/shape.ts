import type { Item } from "./tree.ts";

/** Past this many keys an object is a record keyed by data, which other objects are unlikely to resemble. */
export const MAX_ROW_KEYS = 64;
/** V8 turns an object into a hash table when it gains more keys than this by assignment. */
const MAX_ASSIGNED_KEYS = 16;

/** Copies the numbers of a value whose structure is unchanged; returns the next free cell, or -1. */
export type Reread = (value: unknown, item: Item, numbers: Float64Array, cell: number) => number;

/** The keys of an object, in order. Objects with the same keys mostly share one. */
export class Shape {
  /** How many objects of this shape have been handled: those in heavy use get faster code. */
  uses = 0;
  /** Code for this shape alone that does the work of `create`. */
  createQuickly: ((values: readonly unknown[], keys: readonly string[]) => object) | undefined;
  /** Code for this shape alone that reads an object's numbers, and leaves other changes to `child`. */
  reread:
    | ((value: object, items: readonly Item[], numbers: Float64Array, cell: number, child: Reread) => number)
    | undefined;
  /** False if assigning the keys one by one would go wrong or be slow. */
  readonly assignable: boolean;
  #signature: string | undefined;
  #indices: Map<string, number> | undefined;

  constructor(readonly keys: readonly string[]) {
    const isLongRow = keys.length > MAX_ASSIGNED_KEYS && keys.length <= MAX_ROW_KEYS;
    this.assignable = !isLongRow && !keys.includes("__proto__");
  }

  /** The keys as JSON. */
  get signature(): string {
    this.#signature ??= JSON.stringify(this.keys);
    return this.#signature;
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

  /** An object with these keys and the first of `values`. */
  create(values: readonly unknown[]): object {
    const { keys } = this;
    if (this.createQuickly !== undefined) return this.createQuickly(values, keys);
    if (!this.assignable) return Object.fromEntries(keys.map((key, index) => [key, values[index]]));
    const created: Record<string, unknown> = {};
    for (let index = 0; index < keys.length; index++) created[keys[index]] = values[index];
    return created;
  }
}

/** The most keys that `createUnrolled` sets. */
export const MAX_UNROLLED_KEYS = 12;

/**
 * A `createQuickly` that needs no generated code. An assignment that only ever sees one key is six
 * times as fast as one that sees many, so this is for a single shape; shared, it is as fast as a loop.
 */
export function createUnrolled(values: readonly unknown[], keys: readonly string[]): object {
  const created: Record<string, unknown> = {};
  const { length } = keys;
  if (length > 0) created[keys[0]] = values[0];
  if (length > 1) created[keys[1]] = values[1];
  if (length > 2) created[keys[2]] = values[2];
  if (length > 3) created[keys[3]] = values[3];
  if (length > 4) created[keys[4]] = values[4];
  if (length > 5) created[keys[5]] = values[5];
  if (length > 6) created[keys[6]] = values[6];
  if (length > 7) created[keys[7]] = values[7];
  if (length > 8) created[keys[8]] = values[8];
  if (length > 9) created[keys[9]] = values[9];
  if (length > 10) created[keys[10]] = values[10];
  if (length > 11) created[keys[11]] = values[11];
  return created;
}
