import type { Value } from "../tables/tables.ts";

/** A table's rows by their value in one column. */
export class ColumnIndex<Row> {
  readonly #rows = new Map<Value, Set<Row>>();
  /** The values that are numbers, ascending, from the first query for a range on. */
  #sorted: number[] | undefined;

  rowsWith(value: Value): Iterable<Row> {
    return this.#rows.get(value) ?? [];
  }

  numbersUpTo(most: number): number[] {
    this.#sorted ??= [...this.#rows.keys()]
      .filter((value) => typeof value === "number")
      .sort((a, b) => a - b);
    return this.#sorted.slice(0, countUpTo(this.#sorted, most));
  }

  add(value: Value, row: Row): void {
    const rows = this.#rows.get(value);
    this.#rows.set(value, (rows ?? new Set<Row>()).add(row));
    if (!rows && typeof value === "number") this.#sorted?.splice(countUpTo(this.#sorted, value), 0, value);
  }

  delete(value: Value, row: Row): void {
    const rows = this.#rows.get(value);
    if (!rows?.delete(row) || rows.size > 0) return;
    this.#rows.delete(value);
    if (typeof value === "number") this.#sorted?.splice(countUpTo(this.#sorted, value) - 1, 1);
  }
}

function countUpTo(sorted: readonly number[], most: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= most) low = middle + 1;
    else high = middle;
  }
  return low;
}
