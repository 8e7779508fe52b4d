import { TickworkError } from "../../../core/errors.ts";
import { suggestName } from "../../../core/simulation/nearest-name.ts";
import { kindOf, writeCell } from "./cells.ts";
import type { Column } from "./layout.ts";
import type { Memory } from "./memory.ts";
import { fieldsOf, isRowView } from "./row-view.ts";

/** Values for some of a struct's fields. */
export type RowValues = Readonly<Record<string, number | ArrayLike<number> | undefined>>;

/** Writes and zeroes the rows of one component or player resource, in any memory of its layout. */
export class RowWriter {
  // Declared, not defined: a field that starts as `undefined` has its type checked again at every read.
  declare private readonly name: string;
  declare private readonly columns: readonly Column[];
  declare private readonly names: readonly string[];
  declare private readonly kinds: readonly number[];
  /** Where the first two columns start, in words, if they take a word a row; else -1. */
  declare private readonly firstOffset: number;
  declare private readonly secondOffset: number;
  declare private readonly otherColumns: readonly Column[] | undefined;

  constructor(name: string, columns: readonly Column[]) {
    this.name = name;
    this.columns = columns;
    // By way of an object, whose keys are interned, so that comparing one is comparing pointers.
    this.names = Object.keys(Object.fromEntries(columns.map(({ field }) => [field.name, 0])));
    this.kinds = columns.map(({ field }) => kindOf(field.type));
    const quick = columns.filter(({ rowBytes }) => rowBytes === 4).slice(0, 2);
    [this.firstOffset = -1, this.secondOffset = -1] = quick.map(({ byteOffset }) => byteOffset >> 2);
    this.otherColumns =
      quick.length < columns.length ? columns.filter((column) => !quick.includes(column)) : undefined;
  }

  /** Takes the memory's `words` too, which a hot caller already has at hand. Small components need no loop. */
  zero(memory: Memory, words: Int32Array, row: number): void {
    if (this.firstOffset >= 0) words[(this.firstOffset + row) | 0] = 0;
    if (this.secondOffset >= 0) words[(this.secondOffset + row) | 0] = 0;
    if (this.otherColumns !== undefined) zeroRow(memory, this.otherColumns, row);
  }

  /** Like a store to a typed array, this does nothing for a row that does not exist. */
  write(data: DataView, row: number, values: RowValues): void {
    const names = this.names;
    for (const name in values) {
      let at = 0;
      while (at < names.length && names[at] !== name) at++;
      if (at === names.length) {
        this.#writeView(data, row, values, name);
        return;
      }
      const value = values[name];
      const column = this.columns[at];
      if (value === undefined || row >>> 0 !== row || row >= column.rows) continue;
      const offset = column.byteOffset + row * column.rowBytes;
      if (column.field.length === undefined) writeCell(data, this.kinds[at], offset, value as number);
      else this.#writeArray(data, at, offset, value as ArrayLike<number>);
    }
  }

  #writeArray(data: DataView, at: number, offset: number, elements: ArrayLike<number>): void {
    const { path, width, rowBytes } = this.columns[at];
    if (typeof elements !== "object" || !(elements.length <= width)) {
      throw new TickworkError("bad-value", `\`${path}\` takes a list of at most ${width} numbers.`);
    }
    for (let element = 0, size = rowBytes / width; element < width; element++) {
      const value = element < elements.length ? elements[element] : 0;
      writeCell(data, this.kinds[at], offset + element * size, value);
    }
  }

  /** Only a cursor or a singleton may have a key that is no field. */
  #writeView(data: DataView, row: number, values: RowValues, name: string): void {
    if (!isRowView(values)) throw this.#unknownField(name);
    this.write(data, row, fieldsOf(values));
  }

  #unknownField(name: string): TickworkError {
    return new TickworkError(
      "bad-value",
      `\`${this.name}\` has no field \`${name}\`. ${suggestName(name, this.names)}`,
    );
  }
}

/** Zeroes one row of some columns. */
export function zeroRow({ bytes, words }: Memory, columns: readonly Column[], row: number): void {
  for (let at = 0; at < columns.length; at++) {
    const { byteOffset, rowBytes } = columns[at];
    const start = byteOffset + row * rowBytes;
    if (rowBytes === 4) words[start >> 2] = 0;
    // `fill` costs as much as dozens of stores.
    else if (rowBytes > 16) bytes.fill(0, start, start + rowBytes);
    else for (let byte = start; byte < start + rowBytes; byte++) bytes[byte] = 0;
  }
}
