import { TickworkError } from "../errors.ts";
import { resized } from "./column.ts";
import { copyNumbers, headOf, isCleanNumber, isNumberList, isTuple, tryReadObject } from "./fast-path.ts";
import { tryReadFlatRun, tryReadRecord, tryReadRun } from "./fast-path-run.ts";
import { indexOfKey } from "./key-index.ts";
import type { KindTable } from "./kind-table.ts";
import { mend, needsMending } from "./mending.ts";
import { NodeDraft } from "./node-draft.ts";
import { checkPlain, isPlainArray, isPlainObject } from "./plain-rules.ts";
import type { Grid } from "./quantizer.ts";
import {
  checksumOf,
  hasItemsOf,
  MIN_RESTING_LENGTH,
  restingNode,
  WALKS_BETWEEN_LOOKS,
} from "./resting-list.ts";
import { NOT_PLAIN, NOTHING_HELD, RichCapture, type Walk } from "./rich-capture.ts";
import { RowFinder } from "./row-finder.ts";
import { MAX_ROW_KEYS, type Progress, Shape } from "./shape.ts";
import { ShapeTable } from "./shape-table.ts";
import { assemble, countOf, type Item, isNode, MAX_DEPTH, NUMBER, type Tree, TreeNode } from "./tree.ts";
import { copyNode } from "./tree-copy.ts";

/** Caps on the data that a `TreeCapture` takes. */
interface CaptureLimits {
  /** Counted as 8 for each value and 1 for each character of a string or a key. */
  readonly stateBytes: number;
  readonly stateDepth: number;
}

/** What a `TreeCapture` may do beyond taking plain data apart. */
interface CaptureOptions {
  /** The other kinds of value that it takes. */
  readonly kinds?: KindTable;
  /** Lets long lists rest, if their numbers lie on all these grids. */
  readonly restsOn?: readonly Grid[];
}

type Fields = Record<string, unknown>;

export const VALUE_BYTES = 8;
const STEADY_WALKS = 4;
/** The patterns for an array and an object that resemble nothing. */
const NO_LIST = new TreeNode(undefined, [], 0);
const NO_OBJECT = new TreeNode(new Shape([]), [], 0);

/**
 * Checks data and takes it apart into a `Tree`, in one walk. Its numbers are only lent: they
 * hold until the next call. It remembers nothing of the data, so all rooms of a game can share one.
 */
export class TreeCapture implements Walk {
  readonly shapes = new ShapeTable();
  /** Whether a row that is still in its list is always found there, whatever has happened to the others. */
  findsEveryRow = false;
  readonly maxDepth: number;
  readonly progress: Progress = { numbers: new Float64Array(8), count: 0, bytes: 0 };
  isAdopting = false;
  made: unknown;
  readonly maxBytes: number;
  readonly #options: CaptureOptions;
  readonly #rich: RichCapture | undefined;
  #label = "";
  #looksForRest = true;

  constructor(
    limits: CaptureLimits = { stateBytes: Number.POSITIVE_INFINITY, stateDepth: MAX_DEPTH },
    options: CaptureOptions = {},
  ) {
    this.maxBytes = limits.stateBytes;
    this.maxDepth = Math.min(limits.stateDepth, MAX_DEPTH);
    this.#options = options;
    this.#rich = options.kinds && new RichCapture(this, options.kinds);
  }

  /** Leaves `value` alone, and keeps no link to it. `like` is an earlier result, to borrow shapes from. */
  read(value: unknown, label: string, like?: TreeNode): Tree {
    return this.#walk(value, label, like, false);
  }

  /**
   * Fills each node's `held` with arrays and objects that only this tree holds. Those that `previous`
   * held in the same place are kept, and mended if need be; all others are copied.
   */
  adopt(value: unknown, label: string, previous?: TreeNode): Tree {
    return this.#walk(value, label, previous, true);
  }

  /** As `adopt`, but no list comes to rest, so data that is as it was gives an equal tree. */
  readopt(value: unknown, label: string, previous: TreeNode): Tree {
    return this.#walk(value, label, previous, true, false);
  }

  #walk(
    value: unknown,
    label: string,
    previous: TreeNode | undefined,
    adopting: boolean,
    looksForRest = true,
  ): Tree {
    this.#looksForRest = looksForRest;
    this.progress.count = 0;
    this.progress.bytes = 0;
    this.isAdopting = adopting;
    this.#label = label;
    try {
      const root = this.#root(value, previous);
      return { root, numbers: this.progress.numbers };
    } catch (thrown) {
      if (thrown !== NOT_PLAIN) throw thrown;
      checkPlain(value, label, this.maxDepth, this.#options.kinds);
      throw new TickworkError(
        "not-plain",
        `${label} changes as it is read. Replace its getters with values.`,
      );
    } finally {
      this.made = undefined;
    }
  }

  #root(value: unknown, previous: TreeNode | undefined): TreeNode {
    if (value === undefined) return previous?.items.length === 0 ? previous : new TreeNode(undefined, [], 0);
    const held = this.isAdopting ? previous?.held?.[0] : undefined;
    const item = this.item(value, previous?.items[0], held, 0);
    if (this.progress.bytes > this.maxBytes) throw this.#tooLarge();
    const made = isNode(item) ? this.made : undefined;
    if (item === previous?.items[0] && made === held) return previous;
    const root = new TreeNode(undefined, [item], this.progress.count);
    if (made !== undefined) root.held = [made];
    return root;
  }

  /** `held` is what the tree held for `old` in this very place. Without it, `old` is only a likely pattern. */
  item(value: unknown, old: Item | undefined, held: unknown, depth: number): Item {
    if (typeof value === "number") {
      if (Number.isNaN(value)) throw NOT_PLAIN;
      const progress = this.progress;
      if (progress.count === progress.numbers.length)
        progress.numbers = resized(progress.numbers, progress.count * 2);
      progress.numbers[progress.count++] = value + 0;
      return NUMBER;
    }
    if (typeof value === "string") this.progress.bytes += value.length;
    if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
    if (depth >= this.maxDepth) throw NOT_PLAIN;
    if (Array.isArray(value)) {
      const isList = isNode(old) && (!old.shape || Array.isArray(old.resting));
      return this.#list(value, isList ? old : NO_LIST, isList ? held : undefined, depth + 1);
    }
    if (typeof value === "object") {
      const like = isNode(old) && old.shape ? old : undefined;
      if (like !== undefined && this.#tryFastPath(value, like, held)) return like;
      if (isPlainObject(value)) {
        const isLike = like?.shape?.tag === "";
        return this.#object(value as Fields, isLike ? like : NO_OBJECT, isLike ? held : undefined, depth + 1);
      }
    } else if (typeof value !== "bigint") throw NOT_PLAIN;
    if (this.#rich === undefined) throw NOT_PLAIN;
    return this.#rich.node(value, old, held, depth + 1);
  }

  tryResting(source: ArrayLike<unknown>, old: TreeNode | undefined, isHeld: boolean): TreeNode | undefined {
    const grids = this.#options.restsOn;
    if (grids === undefined || source.length < MIN_RESTING_LENGTH || typeof source[0] !== "number")
      return undefined;
    this.#checkRoomFor(source.length);
    const isNew = old === undefined || (old.items.length === 0 && old.resting === undefined);
    return restingNode(
      source,
      isNew ? undefined : old,
      isHeld,
      !isNew && old.checksum > 0 && this.#isDue(old),
      grids,
    );
  }

  watch(source: ArrayLike<unknown>, node: TreeNode, old: TreeNode | undefined): void {
    if (
      node.count < MIN_RESTING_LENGTH ||
      !node.isFlat ||
      node.count !== old?.count ||
      node.head !== old.head
    )
      return;
    const isDue = this.#isDue(old);
    node.checksum = !isDue ? old.checksum : this.#options.restsOn ? checksumOf(source) : 0;
    node.steadyWalks = isDue ? 0 : old.steadyWalks + 1;
  }

  /** A view's lists are looked at in every walk, so that nothing but its last values decides its bytes. */
  #isDue(list: TreeNode): boolean {
    return !this.isAdopting || (this.#looksForRest && list.steadyWalks >= WALKS_BETWEEN_LOOKS);
  }

  reserve(length: number): void {
    this.#checkRoomFor(length);
    const { progress } = this;
    if (progress.count + length > progress.numbers.length)
      progress.numbers = resized(progress.numbers, progress.count + length);
  }

  #checkRoomFor(length: number): void {
    if (this.progress.bytes + length * VALUE_BYTES > this.maxBytes) throw this.#tooLarge();
  }

  /** The fast path for an object that differs from `old` in its numbers alone. */
  #tryFastPath(source: object, old: TreeNode, held: unknown): boolean {
    const progress = this.progress;
    const firstCell = progress.count;
    const needsCopy = this.isAdopting && source !== held;
    if ((needsCopy && !old.isFlat) || !tryReadObject(source, old, source === held, progress)) return false;
    this.#addBytes(old.bytes);
    if (this.isAdopting) this.made = needsCopy ? copyNode(old, progress.numbers, firstCell) : source;
    return true;
  }

  #object(source: Fields, old: TreeNode, held: unknown, depth: number): TreeNode {
    let isKept = source === held && Object.getPrototypeOf(source) === Object.prototype;
    const progress = this.progress;
    const { count: firstCell, bytes: bytesBefore } = progress;
    const oldShape = old.shape as Shape;
    const { keys: oldKeys } = oldShape;
    const oldHeld = held === undefined ? undefined : old.held;
    const mayRun = old.steadyWalks >= STEADY_WALKS && (isKept || !this.isAdopting);
    if (
      mayRun &&
      tryReadRecord(source, old, this.isAdopting ? (oldHeld ?? NOTHING_HELD) : undefined, progress)
    )
      return this.finish(old, firstCell, bytesBefore, source);
    // These stay undefined for as long as the old ones will do.
    let keys: string[] | undefined;
    let draft: NodeDraft | undefined;
    let length = 0;
    let next = 0;
    for (const key in source) {
      const value = source[key];
      const isNumberInPlace =
        draft === undefined && typeof old.items[next] === "number" && key === oldKeys[next];
      if (isNumberInPlace && isCleanNumber(value) && progress.count < progress.numbers.length) {
        progress.numbers[progress.count++] = value;
        next = ++length;
        continue;
      }
      let at = next;
      if (at >= oldKeys.length || key !== oldKeys[at] || value === undefined) {
        if (!Object.hasOwn(source, key)) continue;
        if (value === undefined) {
          isKept = false;
          continue;
        }
        at = indexOfKey(oldShape, key, next);
        keys ??= oldKeys.slice(0, length);
        draft ??= new NodeDraft(old, oldHeld, length, 0);
      }
      if (at >= 0) next = at + 1;
      // A new entry of a record is likely to resemble the one before it.
      const pattern = at >= 0 ? old.items[at] : draft?.itemBefore(length);
      const wasHeld = at >= 0 ? oldHeld?.[at] : undefined;
      const item = this.item(value, pattern, wasHeld, depth);
      const made = isNode(item) ? this.made : undefined;
      if (isKept && needsMending(value, made)) isKept = mend(source, key, made);
      if (item !== pattern || made !== wasHeld) draft ??= new NodeDraft(old, oldHeld, length, 0);
      keys?.push(key);
      draft?.set(length, item, made, at);
      length++;
    }
    if (length < oldKeys.length || old === NO_OBJECT) {
      keys ??= oldKeys.slice(0, length);
      draft ??= new NodeDraft(old, oldHeld, length, 0);
    }
    const shape = keys === undefined ? oldShape : this.shapes.of(keys);
    shape.countUse();
    const node = draft?.finish(shape, progress.count - firstCell) ?? old;
    // A run that fails is wasted, so a record must first stay the same for a while.
    old.steadyWalks = node === old && !mayRun && length > MAX_ROW_KEYS ? old.steadyWalks + 1 : 0;
    return this.finish(node, firstCell, bytesBefore, isKept ? source : undefined);
  }

  #list(source: unknown[], old: TreeNode, held: unknown, depth: number): TreeNode {
    const isHeld = source === held;
    if (!isHeld && !isPlainArray(source)) throw NOT_PLAIN;
    // A long list of strings or constants, such as a map of named tiles, has its values in its node.
    if (isHeld && old.isFlat && old.count === 0 && hasItemsOf(source, old)) {
      this.#addBytes(old.bytes);
      this.made = source;
      return old;
    }
    const resting = this.tryResting(source, old, isHeld);
    if (resting !== undefined)
      return this.finish(resting, 0, this.progress.bytes, isHeld && resting === old ? source : undefined);
    if (old.resting === undefined) return this.#elements(source, old, held, depth);
    return this.#elements(source, NO_LIST, undefined, depth);
  }

  #elements(source: unknown[], old: TreeNode, held: unknown, depth: number): TreeNode {
    let isKept = source === held;
    const { length } = source;
    const progress = this.progress;
    const { count: firstCell, bytes: bytesBefore } = progress;
    this.#checkRoomFor(length);
    const oldItems = old.items;
    const oldHeld = held === undefined ? undefined : old.held;
    // When adopting, a run takes only the rows that the tree holds.
    const runHeld = this.isAdopting ? (oldHeld ?? NOTHING_HELD) : undefined;
    let draft: NodeDraft | undefined;
    let finder: RowFinder | undefined;
    if (isNumberList(old)) {
      const most = Math.min(length, old.count, progress.numbers.length - firstCell);
      progress.count += copyNumbers(source, most, progress.numbers, firstCell);
    }
    for (let index = progress.count - firstCell; index < length; index++) {
      if (draft !== undefined && finder?.hasGivenUp) {
        index += this.#copyRun(source, index, oldItems, draft);
        isKept = false;
      } else {
        const from = finder === undefined ? index : finder.frontier;
        const run = from >= 0 ? tryReadRun(source, index, oldItems, runHeld, from, progress) : 0;
        if (run > 0) {
          finder?.claimRun(run);
          if (from !== index) draft ??= new NodeDraft(old, oldHeld, index, length);
          draft?.copy(index, from, run);
          index += run;
        }
      }
      // Once a list of scalars differs from the old, as a log that has slid does, to compare further is wasted.
      if (old.isFlat && draft?.hasOwnItems) index = draft.addScalars(source, index, progress);
      if (index === length) break;
      const value = source[index];
      let at = -1;
      if (oldHeld !== undefined && typeof value === "object" && value !== null) {
        if (oldHeld[index] !== value) finder ??= new RowFinder(oldHeld, source, index, this.findsEveryRow);
        at = finder === undefined ? index : finder.claim(value);
      }
      const same = index < oldItems.length ? oldItems[index] : undefined;
      const pattern = at >= 0 ? oldItems[at] : (same ?? draft?.itemBefore(index));
      const item = this.item(value, pattern, at >= 0 ? value : undefined, depth);
      const made = isNode(item) ? this.made : undefined;
      if (isKept && needsMending(value, made)) isKept = mend(source, index, made);
      if (item !== same || (made !== undefined && made !== oldHeld?.[index]))
        draft ??= new NodeDraft(old, oldHeld, index, length);
      draft?.set(index, item, made, at);
    }
    const head = headOf(source);
    // A list that is not the one that was held may have shifted, though its structure is the same.
    const isAsItWas = length === oldItems.length && head === old.head && (isKept || isTuple(old));
    if (!isAsItWas) draft ??= new NodeDraft(old, oldHeld, length, length);
    const node = draft?.finish(undefined, progress.count - firstCell) ?? old;
    node.head = head;
    this.watch(source, node, old);
    return this.finish(node, firstCell, bytesBefore, isKept ? source : undefined);
  }

  /** The short cut for a list whose rows were all replaced by like ones. Returns how many it copied. */
  #copyRun(source: unknown[], start: number, oldItems: readonly Item[], draft: NodeDraft): number {
    const progress = this.progress;
    let cell = progress.count;
    const run = tryReadFlatRun(source, start, oldItems, progress);
    for (let index = start; index < start + run; index++) {
      const item = oldItems[index];
      draft.set(index, item, isNode(item) ? copyNode(item, progress.numbers, cell) : undefined, -1);
      cell += countOf(item);
    }
    return run;
  }

  /** Counts a node's bytes, and when adopting, settles on the object to hold for it. */
  finish(node: TreeNode, firstCell: number, bytesBefore: number, kept: unknown): TreeNode {
    const { items, shape, held } = node;
    this.#addBytes((node.resting ?? items).length * VALUE_BYTES + (shape?.keyChars ?? 0));
    node.bytes = this.progress.bytes - bytesBefore;
    if (this.isAdopting)
      this.made = kept ?? assemble(node, this.progress.numbers, firstCell, (_, __, ___, at) => held?.[at]);
    return node;
  }

  #addBytes(bytes: number): void {
    this.progress.bytes += bytes;
    if (this.progress.bytes > this.maxBytes) throw this.#tooLarge();
  }

  #tooLarge(): TickworkError {
    return new TickworkError(
      "too-large",
      `${this.#label} is larger than the limit of ${this.maxBytes} bytes. ` +
        "Look for a list that only ever grows, or raise the `stateBytes` limit.",
    );
  }
}
