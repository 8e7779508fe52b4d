// An update is one bit that says whether it is a snapshot, then a snapshot's grids, a patch,
// and the numbers. docs/codec.md gives the whole layout.
import { BitReader } from "./bit-reader.ts";
import { malformed } from "./byte-reader.ts";
import { Column } from "./column.ts";
import { decodeColumn, decodeMotion, readNumber } from "./column-decoder.ts";
import { NotPlainUpdate, PatchReader, type Remembered } from "./patch-reader.ts";
import { MAX_STEPS, Quantizer } from "./quantizer.ts";
import type { Shape } from "./shape.ts";
import { assemble, type NodeValue, type Tree, TreeNode } from "./tree.ts";
import { NO_DIPS } from "./tree-format.ts";

/** Follows a chain of updates from a `TreeEncoder`. */
export class TreeDecoder {
  /** Makes the reader of each update's structure. `last` has the cells as they were. */
  openReader = (_last: Float64Array, ...common: ConstructorParameters<typeof PatchReader>): PatchReader =>
    new PatchReader(...common);
  /** Absent when no delta can be taken: before the first snapshot, and after a malformed update. */
  #root: TreeNode | undefined;
  #column = new Column();
  #quantizer = new Quantizer();
  #slots: Remembered[] = [];
  #value: unknown;
  /** No cell from the node being refreshed up to this one has changed. */
  #changedCell = 0;
  #busiestSignature: string | undefined;

  /**
   * The value as of the last update; `undefined` before the first. Later updates never change it, and
   * their values share the parts that stayed the same. Decoding does not read it, so changing it harms nothing else.
   */
  get value(): unknown {
    return this.#value;
  }

  /** What was sent, whatever has been done to `value`. Absent after a malformed update. */
  get tree(): Tree | undefined {
    return this.#root && { root: this.#root, numbers: this.#column.last };
  }

  /**
   * Takes a snapshot or the next delta. Anything else throws `"malformed"`: `value` stays as it was,
   * and only a snapshot is accepted next. After a `NotPlainUpdate`, though, another reader may try the same update.
   */
  apply(update: Uint8Array): void {
    const reader = new BitReader(update);
    let old = this.#root;
    this.#root = undefined;
    const isSnapshot = reader.bits(1) === 1;
    if (isSnapshot) {
      old = new TreeNode(undefined, [], 0);
      const terms = reader.golomb(0);
      this.#column = new Column();
      if (terms >= NO_DIPS) this.#column.dipLimit = 0;
      this.#quantizer = readQuantizer(reader, terms & ~NO_DIPS);
      this.#slots = [];
    }
    if (old === undefined) throw malformed();
    const slots = this.#slots.slice();
    const patchReader = this.openReader(this.#column.last, reader, this.#quantizer, slots, this.#noteBusy);
    let root: TreeNode;
    try {
      root = patchReader.patch(old, 0, 0);
    } catch (thrown) {
      if (thrown instanceof NotPlainUpdate && !isSnapshot) this.#root = old;
      throw thrown;
    }
    this.#slots = slots;
    this.#column.rearrange(patchReader.arrangement);
    (isSnapshot ? decodeMotion : decodeColumn)(reader, this.#column, this.#quantizer);
    reader.end();
    this.#changedCell = -1;
    this.#value = (this.#refresh(root, this.#column.last, 0, 0) as unknown[])[0];
    this.#root = root;
  }

  readonly #refresh: NodeValue = (node, numbers, cell) => {
    if (node.value !== undefined) {
      if (this.#changedCell < cell) this.#changedCell = firstChange(this.#column, cell);
      if (this.#changedCell >= cell + node.count) return node.value;
    }
    node.shape?.countUse();
    node.value = assemble(node, numbers, cell, this.#refresh);
    return node.value;
  };

  /** The first shape to be busy is taken for the busiest. It may be sent again, as a new `Shape`. */
  readonly #noteBusy = (shape: Shape): void => {
    this.#busiestSignature ??= shape.signature;
    shape.isBusiest = this.#busiestSignature === shape.signature;
  };
}

function firstChange({ last, before, count }: Column, start: number): number {
  let cell = start;
  while (cell < count && last[cell] === before[cell]) cell++;
  return cell;
}

function readQuantizer(reader: BitReader, count: number): Quantizer {
  const plain = new Quantizer();
  if (count > MAX_STEPS) throw malformed();
  return new Quantizer(Array.from({ length: count }, () => readNumber(reader, plain)));
}
