import { indexOfKey } from "./key-index.ts";
import type { Numbers } from "./row-matching.ts";
import { cellsOf, type Item, isNode, type TreeNode } from "./tree.ts";

/** Keys that name a row, best first. A wrong guess costs bytes and nothing else. */
const ID_KEYS = ["id", "uid", "uuid", "key", "name"];

/** Reads the ids of a list's rows. */
export class RowIds {
  readonly #key: string;
  /** Rows mostly share a node, so what was found in the last one is kept. */
  #row: TreeNode | undefined;
  #item: Item | undefined;
  #offset = 0;

  private constructor(key: string) {
    this.#key = key;
  }

  /** A reader for rows such as this one, if it has an id. */
  static like(row: Item): RowIds | undefined {
    const key = isNode(row) ? ID_KEYS.find((name) => row.shape?.keys.includes(name)) : undefined;
    return key === undefined ? undefined : new RowIds(key);
  }

  /** The id of a row whose numbers start at `firstCell`, if it has one. */
  of(row: Item, numbers: Float64Array, firstCell: number): string | number | undefined {
    if (row !== this.#row && !this.#locate(row)) return undefined;
    const item = this.#item;
    if (typeof item === "number") return numbers[firstCell + this.#offset];
    return typeof item === "string" ? item : undefined;
  }

  /** Whether a row of the new tree has the id of one of the old. */
  match(row: Item, cell: number, old: Item, oldCell: number, { current, last }: Numbers): boolean {
    // This way no number is boxed.
    if (row === this.#row && old === row && typeof this.#item === "number")
      return current[cell + this.#offset] === last[oldCell + this.#offset];
    const id = this.of(row, current, cell);
    return id !== undefined && id === this.of(old, last, oldCell);
  }

  #locate(row: Item): boolean {
    if (!isNode(row) || row.shape === undefined) return false;
    const at = indexOfKey(row.shape, this.#key, 0);
    this.#row = row;
    this.#item = at < 0 ? undefined : row.items[at];
    this.#offset = at > 0 && typeof this.#item === "number" ? cellsOf(row, 0)[at] : 0;
    return true;
  }
}
