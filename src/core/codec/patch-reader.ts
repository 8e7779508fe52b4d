// The layout of what is read here is in docs/codec.md, under "Structure".
import { TickworkError } from "../errors.ts";
import { type BitReader, unfold } from "./bit-reader.ts";
import { malformed } from "./byte-reader.ts";
import { Arrangement } from "./column.ts";
import { readNumber } from "./column-decoder.ts";
import type { Quantizer } from "./quantizer.ts";
import { type Kind, Shape } from "./shape.ts";
import { cellsOf, type Item, isNode, MAX_DEPTH, NUMBER, TreeNode } from "./tree.ts";
import {
  A_CONSTANT,
  A_NUMBER,
  A_STRING,
  AN_ARRAY,
  AT_REST,
  CONSTANTS,
  EDIT,
  END,
  INSERT,
  KEEP,
  SEEK,
  SLOT_BITS,
} from "./tree-format.ts";

/** A string that the writer may refer to again, and the shape that it spells, once it has been used as one. */
export interface Remembered {
  readonly text: string;
  shape?: Shape;
}

/** An update holds something that only a `RichReader` reads. */
export class NotPlainUpdate extends TickworkError<"malformed"> {}

/** Reads the structure of one update of plain data, and notes how it rearranges the numbers. */
export class PatchReader {
  readonly arrangement = new Arrangement();

  constructor(
    protected readonly reader: BitReader,
    protected readonly quantizer: Quantizer,
    private readonly slots: Remembered[],
    private readonly whenBusy: (shape: Shape) => void,
  ) {}

  /** The node that the next patch makes of `old`, whose numbers start at `oldCell`. */
  patch(old: Item, oldCell: number, depth: number): TreeNode {
    if (!isNode(old) || depth > MAX_DEPTH) throw malformed();
    const { reader, arrangement } = this;
    let op = this.#code(SEEK);
    if (op === END) {
      this.keep(oldCell, old.count);
      return old;
    }
    const firstCell = arrangement.count;
    const oldCells = cellsOf(old, oldCell);
    const oldKeys = old.shape?.keys;
    // An item is taken at most once, so that an update cannot multiply the data.
    const untaken: (Item | undefined)[] = old.items.slice();
    const items: Item[] = [];
    const keys: string[] = [];
    let cursor = 0;
    const take = (): Item => {
      const item = untaken[cursor];
      if (item === undefined) throw malformed("it takes an item that is not there");
      if (oldKeys) keys.push(oldKeys[cursor]);
      untaken[cursor++] = undefined;
      return item;
    };
    for (; ; op = this.#code(SEEK)) {
      const start = cursor;
      if (op === END || op === KEEP) {
        const end = op === END ? untaken.length : cursor + reader.golomb(1) + 1;
        while (cursor < end) items.push(take());
        this.keep(oldCells[start], oldCells[cursor] - oldCells[start]);
        if (op === END) break;
      } else if (op === EDIT) {
        items.push(this.patch(take(), oldCells[start], depth + 1));
      } else if (op === SEEK) {
        cursor += unfold(reader.golomb(1) + 1);
        if (cursor < 0 || cursor > untaken.length) throw malformed();
      } else {
        if (op === INSERT && oldKeys) keys.push(this.#string().text);
        items.push(this.#value(depth + 1, op === INSERT ? undefined : take(), oldCells[start]));
      }
    }
    const hasOldKeys = keys.length === oldKeys?.length && keys.every((key, index) => key === oldKeys[index]);
    const shape = hasOldKeys || !oldKeys ? old.shape : old.shape?.withKeys(keys);
    return new TreeNode(shape, items, arrangement.count - firstCell);
  }

  protected keep(from: number, count: number): void {
    this.arrangement.keep(from, count);
  }

  protected kindOf(_tag: string): Kind {
    throw new NotPlainUpdate("malformed", "An update is not plain data.");
  }

  protected resting(_replaced: Item | undefined, _oldCell: number): TreeNode {
    throw new NotPlainUpdate("malformed", "An update is not plain data.");
  }

  /** `replaced` is the item whose place it takes, with its numbers from `oldCell`. */
  #value(depth: number, replaced?: Item, oldCell = 0): Item {
    const { reader, arrangement } = this;
    const kind = this.#code(AN_ARRAY);
    if (kind === A_NUMBER) {
      arrangement.add(readNumber(reader, this.quantizer));
      return NUMBER;
    }
    if (kind === A_STRING) return this.#string().text;
    if (kind === A_CONSTANT) {
      const index = reader.bits(2);
      return index === AT_REST ? this.resting(replaced, oldCell) : CONSTANTS[index];
    }
    if (depth > MAX_DEPTH) throw malformed("it is nested too deep");
    const shape = kind === AN_ARRAY ? undefined : this.#shape();
    const length = shape?.keys.length ?? reader.golomb(1);
    const firstCell = arrangement.count;
    const items: Item[] = [];
    while (items.length < length) items.push(this.#value(depth + 1));
    return new TreeNode(shape, items.slice(), arrangement.count - firstCell);
  }

  #shape(): Shape {
    const remembered = this.#string();
    if (remembered.shape === undefined) {
      const { text } = remembered;
      const start = text.indexOf("[");
      const kind = start > 0 ? this.kindOf(text.slice(0, start)) : undefined;
      remembered.shape = new Shape(parseKeys(text.slice(start)), this.whenBusy, kind);
    }
    return remembered.shape;
  }

  #string(): Remembered {
    const { reader, slots } = this;
    if (reader.bits(1) === 0) {
      const known = slots[reader.bits(SLOT_BITS)];
      if (known === undefined) throw malformed();
      return known;
    }
    const slot = reader.bits(1) === 1 ? reader.bits(SLOT_BITS) : -1;
    const chunks: string[] = [];
    for (let left = reader.golomb(3); left > 0; ) {
      const units: number[] = [];
      for (; left > 0 && units.length < 4096; left--) {
        const first = reader.bits(8);
        units.push(first < 128 ? first : ((first - 128) << 9) | reader.bits(9));
      }
      chunks.push(String.fromCharCode(...units));
    }
    const remembered = { text: chunks.join("") };
    if (slot >= 0) slots[slot] = remembered;
    return remembered;
  }

  #code(lastCode: number): number {
    let code = 0;
    while (code < lastCode && this.reader.bits(1) === 1) code++;
    return code;
  }
}

function parseKeys(signature: string): string[] {
  try {
    const keys: string[] = JSON.parse(signature);
    if (keys.every((key) => typeof key === "string")) return keys;
  } catch {
    // Not JSON, or not an array: the same error as below.
  }
  throw malformed();
}
