import { BitWriter } from "../../../core/codec/bit-writer.ts";
import { isSameKind, tryReadObject } from "../../../core/codec/fast-path.ts";
import { PatchWriter } from "../../../core/codec/patch-writer.ts";
import type { Quantizer } from "../../../core/codec/quantizer.ts";
import { MIN_RESTING_LENGTH } from "../../../core/codec/resting-list.ts";
import { type RowList, SharedRows } from "../../../core/codec/rows/shared-rows.ts";
import type { Progress } from "../../../core/codec/shape.ts";
import { countOf, type Item, isNode, TreeNode } from "../../../core/codec/tree.ts";
import type { TreeCapture } from "../../../core/codec/tree-capture.ts";
import { diffItems, type Step } from "../../../core/codec/tree-diff.ts";
import { isSameStructure } from "../../../core/codec/tree-equality.ts";
import { EDIT, INSERT } from "../../../core/codec/tree-format.ts";
import { Hasher } from "../../../core/math/hash.ts";
import { type Rule, roundItem } from "../precision.ts";

/** A row lies in a table, which may lie in one more. */
const MAX_TABLES_AROUND = 2;

/** The rows of one update, but for their cells. */
class Generation {
  readonly items: Item[] = [];
  /** The `precision` that each was rounded by. */
  readonly rules: (Rule | undefined)[] = [];
  /** How each differs from its source in structure, if it does. */
  readonly steps: (Step | undefined)[] = [];
}

/** `SharedRows` of plain data: each value is read, compared with its past and encoded once, for all who see it. */
export class RowPool {
  readonly cells = new SharedRows();
  current = new Generation();
  /**
   * A pair for each old row: the first value that followed it in this update, if it took no step, and the row that the
   * first became. They lie side by side since to fetch them from memory is most of what a shared row costs.
   */
  readonly followers: unknown[] = [];
  /** Whether any row so far might exceed `stateDepth` once its tables are counted. */
  hasDeepRows = false;
  #old = new Generation();
  #oldCount = 0;
  /** By old row: the first value that followed it, if it took a step. */
  readonly #reshapers = new Map<number, unknown>();
  /** The values that have entered a view in this update. After a reload, all enter every view at once. */
  readonly #entries = new Map<unknown, { row: number; step: Step & { op: typeof INSERT } }>();
  readonly #progress: Progress = { numbers: this.cells.values, count: 0, bytes: 0 };
  /** For patches that are written only to learn how they move cells. */
  readonly #scrap = new BitWriter();

  constructor(
    private readonly capture: TreeCapture,
    readonly quantizer: Quantizer,
  ) {}

  /** Begins an update. */
  turn(): void {
    this.#oldCount = this.cells.count;
    this.cells.turn();
    [this.#old, this.current] = [this.current, this.#old];
    this.clear();
  }

  /** Drops the rows of this update. */
  clear(): void {
    const { followers } = this;
    this.cells.clear();
    while (followers.length < 2 * this.#oldCount) followers.push(undefined);
    followers.fill(undefined);
    this.#reshapers.clear();
    this.#entries.clear();
  }

  /** Adds to `list` a row for a value that its reader lacks, and returns the step that inserts it. */
  enter(list: RowList, value: unknown, key: unknown, isKeySent: boolean, rule: Rule | undefined): Step {
    const sentKey = isKeySent ? (key as string) : undefined;
    let entry = this.#entries.get(value);
    if (entry === undefined || entry.step.key !== sentKey || this.current.rules[entry.row] !== rule) {
      const like = list.length > 0 ? this.current.items[list.rows[list.length - 1]] : undefined;
      const item = this.#read(value, like, undefined, rule);
      const cell = this.cells.reserve(0);
      entry = {
        row: this.cells.enter(countOf(item), familyOf(key)),
        step: { op: INSERT, item, cell, key: sentKey },
      };
      this.#describe(entry.row, item, rule, undefined);
      this.#entries.set(value, entry);
    }
    list.rows[list.length++] = entry.row;
    return entry.step;
  }

  /** The row for a value that takes the place of an old row. */
  follow(source: number, value: unknown): number {
    const { cells, current, followers } = this;
    const known = (followers[2 * source + 1] as number | undefined) ?? -1;
    if (known >= 0 && (followers[2 * source] ?? this.#reshapers.get(source)) === value) return known;
    const old = this.#old.items[source];
    const rule = this.#old.rules[source];
    const item = this.#read(value, old, old, rule);
    if (known >= 0 && isSameStructure(item, current.items[known]) && cells.hasReserved(known)) return known;
    const row = item === old ? cells.follow(source) : this.#reshape(source, item);
    if (item === old) this.#describe(row, item, rule, undefined);
    if (known >= 0) return row;
    followers[2 * source + 1] = row;
    if (current.steps[row] === undefined) followers[2 * source] = value;
    else this.#reshapers.set(source, value);
    return row;
  }

  encode(): void {
    const { items, rules, steps } = this.current;
    items.length = rules.length = steps.length = this.cells.count;
    this.cells.encode(this.quantizer, false, this.#areAlike);
  }

  carry(list: RowList): void {
    this.cells.carry(list, this.#describeCopy);
  }

  readonly #areAlike = (a: number, b: number): boolean => {
    const { items, rules } = this.current;
    return rules[a] === rules[b] && isSameStructure(items[a], items[b]) && willRestAlike(items[a], items[b]);
  };

  readonly #describeCopy = (copy: number, row: number): void =>
    this.#describe(copy, this.current.items[row], this.current.rules[row], undefined);

  #reshape(source: number, item: Item): number {
    const { cells } = this;
    const { values, old } = cells;
    const numbers = { current: values, last: old.last, before: old.before };
    const step = diffItems(item, cells.reserve(0), this.#old.items[source], cells.oldStart(source), numbers);
    let row: number;
    if (step === undefined) row = cells.follow(source);
    else {
      this.#scrap.clear();
      const patchWriter = new PatchWriter(this.#scrap, values, this.quantizer, new Map());
      patchWriter.patch(step.op === EDIT ? step.patch : { steps: [step], oldCell: 0, count: 0 });
      row = cells.follow(source, patchWriter.arrangement);
    }
    this.#describe(row, item, this.#old.rules[source], step);
    return row;
  }

  /** Takes a value apart, with its numbers where the next row's go. It may resemble `like`, and takes the place of `old`. */
  #read(value: unknown, like: Item | undefined, old: Item | undefined, rule: Rule | undefined): Item {
    const { cells } = this;
    const item = this.#tryReadAs(value, like) ? (like as Item) : this.#capture(value, old);
    if (rule !== undefined) roundItem(item, rule, cells.values, cells.reserve(0));
    return item;
  }

  #tryReadAs(value: unknown, like: Item | undefined): boolean {
    if (!isNode(like) || !isSameKind(value, like)) return false;
    const progress = this.#progress;
    progress.count = this.cells.reserve(like.count);
    progress.numbers = this.cells.values;
    return tryReadObject(value, like, false, progress);
  }

  #capture(value: unknown, old: Item | undefined): Item {
    const pattern = isNode(old) ? new TreeNode(undefined, [old], old.count) : undefined;
    const { root, numbers } = this.capture.read(value, "view", pattern);
    if (root.items[0] !== old)
      this.hasDeepRows ||= depthOf(root.items[0]) + MAX_TABLES_AROUND > this.capture.maxDepth;
    const start = this.cells.reserve(root.count);
    const { values } = this.cells;
    for (let cell = 0; cell < root.count; cell++) values[start + cell] = numbers[cell];
    return root.items[0];
  }

  #describe(row: number, item: Item, rule: Rule | undefined, step: Step | undefined): void {
    const { items, rules, steps } = this.current;
    items[row] = item;
    rules[row] = rule;
    steps[row] = step;
  }
}

function depthOf(item: Item): number {
  if (!isNode(item)) return 0;
  return item.isFlat ? 1 : 1 + item.items.reduce<number>((most, inner) => Math.max(most, depthOf(inner)), 0);
}

/** For items of the same structure: whether their lists would come to rest in the same update. */
function willRestAlike(a: Item, b: Item): boolean {
  if (a === b || !isNode(a) || !isNode(b) || a.count < MIN_RESTING_LENGTH) return true;
  return a.checksum === b.checksum && a.items.every((item, index) => willRestAlike(item, b.items[index]));
}

/** A hash of a string, a number, or something with a `valueOf` that gives one. */
function familyOf(key: unknown): number {
  if (typeof key === "string") return new Hasher().string(key).digest() | 0;
  const number = Number(key);
  return (number | 0) ^ ((number % 1) * 0x7fff_ffff);
}
