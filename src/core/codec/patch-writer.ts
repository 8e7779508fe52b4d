// The layout of what is written here is in docs/codec.md, under "Structure".

import { type BitWriter, fold } from "./bit-writer.ts";
import { keepCells } from "./built-in-nodes.ts";
import { Arrangement } from "./column.ts";
import { writeNumber } from "./column-encoder.ts";
import type { Quantizer } from "./quantizer.ts";
import type { Shape } from "./shape.ts";
import { isRow } from "./shape-table.ts";
import { countOf, type Item, isNode, NUMBER, type TreeNode } from "./tree.ts";
import type { Patch } from "./tree-diff.ts";
import {
  A_CONSTANT,
  A_NUMBER,
  A_STRING,
  AN_ARRAY,
  AN_OBJECT,
  AT_REST,
  CONSTANTS,
  EDIT,
  END,
  INSERT,
  KEEP,
  REPLACE,
  SEEK,
  SLOT_BITS,
} from "./tree-format.ts";

/** Long enough for a UUID. Longer strings seldom come again. */
const MAX_REMEMBERED_CHARS = 40;

/** The slot in which the reader remembers each string. */
export type StringSlots = Map<string, number>;

/** Writes the structure of one update, and notes how it rearranges the numbers. */
export class PatchWriter {
  readonly arrangement = new Arrangement();

  constructor(
    private readonly writer: BitWriter,
    private readonly numbers: Float64Array,
    private readonly quantizer: Quantizer,
    private readonly slots: StringSlots,
  ) {}

  patch({ steps, oldCell, count, resting }: Patch): void {
    for (const step of steps) {
      this.#code(step.op, SEEK);
      if (step.op === KEEP) {
        this.writer.golomb(step.length - 1, 1);
        keepCells(this.arrangement, step.oldCell, step.count, resting);
      } else if (step.op === EDIT) {
        this.patch(step.patch);
      } else if (step.op === SEEK) {
        this.writer.golomb(fold(step.distance) - 1, 1);
      } else {
        if (step.op === INSERT && step.key !== undefined) this.#string(step.key);
        if (step.op === REPLACE && step.edits !== undefined) this.#resting(step.item as TreeNode, step.edits);
        else this.#value(step.item, step.cell);
      }
    }
    this.#code(END, SEEK);
    keepCells(this.arrangement, oldCell, count, resting);
  }

  #value(item: Item, firstCell: number): void {
    if (item === NUMBER) {
      this.#code(A_NUMBER, AN_ARRAY);
      writeNumber(this.writer, this.numbers[firstCell], this.quantizer);
      this.arrangement.add(this.numbers[firstCell]);
    } else if (typeof item === "string") {
      this.#code(A_STRING, AN_ARRAY);
      this.#string(item);
    } else if (isNode(item) && item.resting !== undefined) {
      this.#resting(item);
    } else if (isNode(item)) {
      this.#code(item.shape ? AN_OBJECT : AN_ARRAY, AN_ARRAY);
      if (item.shape) this.#shape(item.shape);
      else this.writer.golomb(item.items.length, 1);
      item.sources = undefined;
      let cell = firstCell;
      for (const child of item.items) {
        this.#value(child, cell);
        cell += countOf(child);
      }
    } else {
      this.#code(A_CONSTANT, AN_ARRAY);
      this.writer.bits(CONSTANTS.indexOf(item), 2);
    }
  }

  /** Writes a list at rest: in full, or only the places in which it differs from the item that it replaces. */
  #resting({ resting = [] }: TreeNode, edits?: readonly number[]): void {
    const { writer, quantizer } = this;
    this.#code(A_CONSTANT, AN_ARRAY);
    writer.bits(AT_REST, 2);
    writer.bits(edits === undefined ? 0 : 1, 1);
    if (edits === undefined) {
      writer.golomb(resting.length, 1);
      for (let at = 0; at < resting.length; at++) writeNumber(writer, resting[at], quantizer);
      return;
    }
    let last = -1;
    for (const at of edits) {
      writer.golomb(at - last, 3);
      writeNumber(writer, resting[at], quantizer);
      last = at;
    }
    writer.golomb(0, 3);
  }

  #shape(shape: Shape): void {
    this.#string(shape.signature, isRow(shape));
  }

  #string(text: string, worthRemembering: boolean = text.length <= MAX_REMEMBERED_CHARS): void {
    const { writer, slots } = this;
    const known = worthRemembering ? slots.get(text) : undefined;
    if (known !== undefined) {
      writer.bits(known, 1 + SLOT_BITS);
      return;
    }
    writer.bits(worthRemembering ? 0b11 : 0b10, 2);
    if (worthRemembering) writer.bits(this.#remember(text), SLOT_BITS);
    writer.golomb(text.length, 3);
    // By code unit, since UTF-8 cannot hold half of a surrogate pair.
    for (let index = 0; index < text.length; index++) {
      const unit = text.charCodeAt(index);
      if (unit < 128) writer.bits(unit, 8);
      else writer.bits(0x10000 | unit, 17);
    }
  }

  /** A full table starts again: what is still in use is sent once more for every 128 new strings. */
  #remember(text: string): number {
    const { slots } = this;
    if (slots.size === 1 << SLOT_BITS) slots.clear();
    slots.set(text, slots.size);
    return slots.size - 1;
  }

  #code(code: number, lastCode: number): void {
    if (code === lastCode) this.writer.bits(-1, code);
    else this.writer.bits(-2, code + 1);
  }
}
