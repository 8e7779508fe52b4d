// An update is one bit that says whether it is a snapshot, then a snapshot's grids, a patch,
// and the numbers. docs/codec.md gives the whole layout.
import type { BitWriter } from "./bit-writer.ts";
import { Column } from "./column.ts";
import { areColumnsEqual, copyColumn, encodeColumn, encodeMotion, writeNumber } from "./column-encoder.ts";
import { PatchWriter, type StringSlots } from "./patch-writer.ts";
import { Quantizer } from "./quantizer.ts";
import { type Tree, TreeNode } from "./tree.ts";
import { diffNodes, type Patch } from "./tree-diff.ts";
import { areTreesEqual, fingerprintOf, isSameStructure } from "./tree-equality.ts";
import { NO_DIPS } from "./tree-format.ts";

const EMPTY_ROOT = new TreeNode(undefined, [], 0);
const EXACT = new Quantizer();

/** One chain of updates: what its readers hold, and how to take them to the next tree. */
export class TreeChain {
  readonly #writer: BitWriter;
  readonly #quantizer: Quantizer;
  #root: TreeNode | undefined;
  #column = new Column();
  #slots: StringSlots = new Map();

  /** Chains can share a writer: each update clears it first, in case the last was cut short. */
  constructor(writer: BitWriter, quantizer: Quantizer = EXACT) {
    this.#writer = writer;
    this.#quantizer = quantizer;
  }

  /** The structure as of the last advance. */
  get root(): TreeNode | undefined {
    return this.#root;
  }

  /** The numbers as of the last advance. They hold until the next. */
  get numbers(): Float64Array {
    return this.#column.last;
  }

  /** Whether its readers hold this tree already. */
  isAt(tree: Tree): boolean {
    return this.#root !== undefined && areTreesEqual({ root: this.#root, numbers: this.#column.last }, tree);
  }

  /** The delta since the last advance; the first is a snapshot. */
  advance({ root, numbers }: Tree): Uint8Array {
    const old = this.#root;
    this.#root = root;
    if (old === undefined) {
      this.#column = new Column(numbers.subarray(0, root.count));
      return this.snapshot();
    }
    const column = this.#column;
    const patch = diffNodes(root, 0, old, 0, { current: numbers, last: column.last, before: column.before });
    this.#writer.clear();
    if (patch === undefined) {
      // Not a snapshot, and a patch that ends at once.
      this.#writer.bits(0, 2);
    } else {
      this.#writer.bits(0, 1);
      const patchWriter = new PatchWriter(this.#writer, numbers, this.#quantizer, this.#slots);
      patchWriter.patch(patch);
      column.rearrange(patchWriter.arrangement);
    }
    encodeColumn(this.#writer, column, numbers, this.#quantizer, false);
    return this.#writer.take();
  }

  /** The delta from nothing to the last advance, which later deltas follow on from. */
  snapshot(): Uint8Array {
    // So the snapshot need not carry strings that are no longer in the data.
    this.forgetStrings();
    return writeSnapshot(this.#writer, this.#root ?? EMPTY_ROOT, this.#column, this.#quantizer);
  }

  /** Later updates refer to no string that earlier ones sent. Readers need not be told. */
  forgetStrings(): void {
    this.#slots.clear();
  }

  /** A chain that the same readers can follow from here, and that goes its own way. */
  fork(): TreeChain {
    const fork = new TreeChain(this.#writer, this.#quantizer);
    fork.#root = this.#root;
    fork.#column = copyColumn(this.#column);
    fork.#slots = new Map(this.#slots);
    return fork;
  }

  /** Equal for chains that are level. */
  fingerprint(): number {
    return fingerprintOf({ root: this.#root ?? EMPTY_ROOT, numbers: this.#column.last });
  }

  /** Whether, once both have forgotten their strings, the two chains would write any tree alike. */
  isLevelWith(other: TreeChain): boolean {
    return areColumnsEqual(this.#column, other.#column) && isSameStructure(this.#root, other.#root);
  }
}

/** The delta from nothing to a tree whose numbers, with their pasts, are in `column`. */
export function writeSnapshot(
  writer: BitWriter,
  root: TreeNode,
  column: Column,
  quantizer: Quantizer,
): Uint8Array {
  const { last, before } = column;
  writer.clear();
  writer.bits(1, 1);
  const steps = quantizer.grids.map(({ step }) => step).filter((step) => step !== 1);
  writer.golomb(steps.length + (column.dipLimit === 0 ? NO_DIPS : 0), 0);
  for (const step of steps) writeNumber(writer, step, EXACT);
  const patch = diffNodes(root, 0, EMPTY_ROOT, 0, { current: last, last, before });
  const nothing: Patch = { steps: [], oldCell: 0, count: 0 };
  new PatchWriter(writer, last, quantizer, new Map()).patch(patch ?? nothing);
  encodeMotion(writer, column, quantizer);
  return writer.take();
}
