// The layout of what is read here is in docs/codec.md, under "Tags" and "Lists at rest".
import { keepCells, kindOf, RESTING, stirred } from "./built-in-nodes.ts";
import { malformed } from "./byte-reader.ts";
import { readNumber } from "./column-decoder.ts";
import { type Classes, MARK } from "./kinds.ts";
import { PatchReader } from "./patch-reader.ts";
import type { Kind } from "./shape.ts";
import { type Item, isNode, type NumberList, narrowed, TreeNode } from "./tree.ts";

/** Also reads what has a tag, and lists at rest. An instance of a class that is not among `classes` becomes a plain object. */
export class RichReader extends PatchReader {
  /** While a list at rest is being edited: its numbers. */
  #stirring: NumberList | undefined;

  /** `last` has the cells as they were. */
  constructor(
    private readonly classes: Classes,
    private readonly last: Float64Array,
    ...common: ConstructorParameters<typeof PatchReader>
  ) {
    super(...common);
  }

  override patch(old: Item, oldCell: number, depth: number): TreeNode {
    const resting = isNode(old) ? old.resting : undefined;
    if (resting === undefined) return super.patch(old, oldCell, depth);
    this.#stirring = resting;
    const node = super.patch(stirred(resting), 0, depth);
    this.#stirring = undefined;
    return node;
  }

  protected override keep(from: number, count: number): void {
    keepCells(this.arrangement, from, count, this.#stirring);
  }

  protected override kindOf(tag: string): Kind {
    const name = tag.slice(1);
    const isKnown = tag[0] === MARK && Object.hasOwn(this.classes, name);
    return kindOf(tag, isKnown ? this.classes[name].prototype : undefined);
  }

  protected override resting(replaced: Item | undefined, oldCell: number): TreeNode {
    const { reader, quantizer } = this;
    const values: number[] = [];
    if (reader.bits(1) === 0) {
      for (let left = reader.golomb(1); left > 0; left--)
        values.push(narrowed(readNumber(reader, quantizer)));
      return nodeOf(values);
    }
    if (!isNode(replaced)) throw malformed("it edits what cannot be edited");
    const edited =
      replaced.resting?.slice() ??
      Array.from(this.last.subarray(oldCell, oldCell + replaced.count), narrowed);
    for (let at = -1, gap = reader.golomb(3); gap > 0; gap = reader.golomb(3)) {
      at += gap;
      if (at >= edited.length) throw malformed("it seeks outside a list");
      edited[at] = narrowed(readNumber(reader, quantizer));
    }
    return nodeOf(edited);
  }
}

function nodeOf(values: NumberList): TreeNode {
  const node = new TreeNode(RESTING, [], 0);
  node.resting = values;
  return node;
}
