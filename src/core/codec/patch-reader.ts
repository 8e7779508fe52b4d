// The layout of what is read here is in docs/codec.md, under "Structure".
import { type BitReader, unfold } from "./bit-reader.ts";
import { malformed } from "./byte-reader.ts";
import { Arrangement } from "./column.ts";
import { readNumber } from "./column-decoder.ts";
import { type Classes, MARK } from "./kinds.ts";
import type { Quantizer } from "./quantizer.ts";
import { Shape } from "./shape.ts";
import {
  cellsOf,
  type Item,
  isNode,
  MAX_DEPTH,
  NUMBER,
  narrowed,
  RESTING,
  stirred,
  TreeNode,
} from "./tree.ts";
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

/** Reads the structure of one update, and notes how it rearranges the numbers. */
export class PatchReader {
  readonly arrangement = new Arrangement();

  constructor(
    private readonly reader: BitReader,
    private readonly quantizer: Quantizer,
    private readonly slots: Remembered[],
    private readonly whenBusy: (shape: Shape) => void,
    /** The cells as they were. */
    private readonly last: Float64Array,
    private readonly classes: Classes,
  ) {}

  /** The node that the next patch makes of `old`, whose numbers start at `oldCell`. */
  patch(edited: Item, firstOldCell: number, depth: number): TreeNode {
    if (!isNode(edited) || depth > MAX_DEPTH) throw malformed("it edits what cannot be edited");
    const { reader, arrangement } = this;
    const { resting } = edited;
    const old = resting ? stirred(resting) : edited;
    const oldCell = resting ? 0 : firstOldCell;
    let op = this.#code(SEEK);
    if (op === END) {
      arrangement.take(oldCell, old.count, resting);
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
        arrangement.take(oldCells[start], oldCells[cursor] - oldCells[start], resting);
        if (op === END) break;
      } else if (op === EDIT) {
        items.push(this.patch(take(), oldCells[start], depth + 1));
      } else if (op === SEEK) {
        cursor += unfold(reader.golomb(1) + 1);
        if (cursor < 0 || cursor > untaken.length) throw malformed("it seeks outside a list");
      } else {
        if (op === INSERT && oldKeys) keys.push(this.#string().text);
        items.push(this.#value(depth + 1, op === INSERT ? null : take(), oldCells[start]));
      }
    }
    const hasOldKeys = keys.length === oldKeys?.length && keys.every((key, index) => key === oldKeys[index]);
    const shape = hasOldKeys || !oldKeys ? old.shape : old.shape?.withKeys(keys);
    return new TreeNode(shape, items, arrangement.count - firstCell);
  }

  /** `replaced` is the item whose place it takes, with its numbers from `oldCell`. */
  #value(depth: number, replaced: Item = null, oldCell = 0): Item {
    const { reader, arrangement } = this;
    const kind = this.#code(AN_ARRAY);
    if (kind === A_NUMBER) {
      arrangement.add(readNumber(reader, this.quantizer));
      return NUMBER;
    }
    if (kind === A_STRING) return this.#string().text;
    if (kind === A_CONSTANT) {
      const index = reader.bits(2);
      return index === AT_REST ? this.#resting(replaced, oldCell) : CONSTANTS[index];
    }
    if (depth > MAX_DEPTH) throw malformed("it is nested too deep");
    const shape = kind === AN_ARRAY ? undefined : this.#shape();
    const length = shape?.keys.length ?? reader.golomb(1);
    const firstCell = arrangement.count;
    const items: Item[] = [];
    while (items.length < length) items.push(this.#value(depth + 1));
    return new TreeNode(shape, items.slice(), arrangement.count - firstCell);
  }

  #resting(replaced: Item, oldCell: number): TreeNode {
    const { reader, quantizer } = this;
    const values: number[] = [];
    if (reader.bits(1) === 0) {
      for (let left = reader.golomb(1); left > 0; left--)
        values.push(narrowed(readNumber(reader, quantizer)));
    } else if (isNode(replaced)) {
      const base = replaced.resting ?? this.last.subarray(oldCell, oldCell + replaced.count);
      for (let at = 0; at < base.length; at++) values.push(narrowed(base[at]));
      for (let at = -1, gap = reader.golomb(3); gap > 0; gap = reader.golomb(3)) {
        at += gap;
        if (at >= values.length) throw malformed("it seeks outside a list");
        values[at] = narrowed(readNumber(reader, quantizer));
      }
    }
    const node = new TreeNode(RESTING, [], 0);
    node.resting = values;
    return node;
  }

  #shape(): Shape {
    const remembered = this.#string();
    if (remembered.shape === undefined) {
      const { text } = remembered;
      const tag = text.slice(0, text.indexOf("["));
      const name = tag.slice(1);
      const isKnown = tag[0] === MARK && Object.hasOwn(this.classes, name);
      const kind = { tag, prototype: isKnown ? this.classes[name].prototype : undefined };
      remembered.shape = new Shape(parseKeys(text.slice(tag.length)), this.whenBusy, kind);
    }
    return remembered.shape;
  }

  #string(): Remembered {
    const { reader, slots } = this;
    if (reader.bits(1) === 0) {
      const known = slots[reader.bits(SLOT_BITS)];
      if (known === undefined) throw malformed("it refers to a string that was never sent");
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
  throw malformed("an object's keys are not a list of strings");
}
