import { resized } from "../../core/codec/column.ts";
import { isTyped } from "../../core/codec/fast-path.ts";
import { mapKeysOf } from "../../core/codec/map-keys.ts";
import { Grid, MAX_STEPS, Quantizer } from "../../core/codec/quantizer.ts";
import type { Shape } from "../../core/codec/shape.ts";
import { type Item, isNode, type Tree, type TreeNode } from "../../core/codec/tree.ts";
import { badGame } from "../../core/simulation/settings.ts";

/** Few enough rows to stay in the cache while each of their fields is rounded in turn. */
const MAX_BATCH_ROWS = 128;

type Hint = readonly [path: readonly string[], grid: Grid];

/** What the hints say of one place in the state, and of the places within it. */
export class Rule {
  /** For a number here, or within here if no deeper hint reaches it. */
  readonly grid: Grid | undefined;
  readonly isLeaf: boolean;
  readonly #named = new Map<string, Rule | undefined>();
  readonly #others: Rule | undefined;
  #lastShape: Shape | undefined;
  #lastRules: readonly (Rule | undefined)[] = [];

  /** Among hints for one place, the last wins. */
  constructor(hints: readonly Hint[], inherited?: Grid) {
    this.grid = hints.findLast(([path]) => path.length === 0)?.[1] ?? inherited;
    const deeper = hints.filter(([path]) => path.length > 0);
    this.isLeaf = deeper.length === 0;
    const ruleFor = (name: string): Rule | undefined => {
      const matching = [...new Set(["*", name])].flatMap((part) =>
        deeper.filter(([path]) => path[0] === part),
      );
      if (matching.length === 0 && this.grid === undefined) return undefined;
      return new Rule(
        matching.map(([path, grid]) => [path.slice(1), grid]),
        this.grid,
      );
    };
    for (const [[name]] of deeper) if (name !== "*") this.#named.set(name, ruleFor(name));
    this.#others = this.isLeaf ? this : ruleFor("*");
  }

  /** The rule for each of an object's keys. Rows share a shape, so those for the last shape are kept. */
  forKeys(shape: Shape): readonly (Rule | undefined)[] {
    if (shape !== this.#lastShape) {
      const keys = shape.tag === "Map" ? mapKeysOf(shape) : shape.keys;
      // The list within a Set or a typed array takes no step of a path.
      const isBox = shape.isBuiltIn && shape.tag !== "Map";
      this.#lastRules = keys.map((key) => (isBox ? this : (this.#named.get(String(key)) ?? this.#others)));
      this.#lastShape = shape;
    }
    return this.#lastRules;
  }

  /** Whether no hint names a key or an index here. */
  get treatsAllAlike(): boolean {
    return this.#named.size === 0;
  }

  /** The rule for a key, or for any element. */
  within(key: string | undefined): Rule | undefined {
    return (key === undefined ? undefined : this.#named.get(key)) ?? this.#others;
  }

  forElement(index: number): Rule | undefined {
    return this.treatsAllAlike ? this.#others : (this.#named.get(String(index)) ?? this.#others);
  }
}

/** A room's `precision` hints. A path is keys or indices joined by dots, with `*` for any one. */
export class Precision {
  readonly quantizer: Quantizer;
  /** Those that the hints name. */
  readonly grids: readonly Grid[];
  readonly #rule: Rule;
  #rounded: Float64Array = new Float64Array(0);

  constructor(hints: readonly (readonly [path: string, step: number])[]) {
    const unreadable = hints.find(([path]) => path.split(".").includes("") || /\[(\*|\d*)\]/.test(path));
    if (unreadable !== undefined) {
      throw badGame(
        `\`precision\` has the path "${unreadable[0]}". Join its parts with dots, as in "creeps.*.x".`,
      );
    }
    const steps = new Set(hints.map(([, step]) => step));
    if (steps.size > MAX_STEPS) {
      throw badGame(`\`precision\` has ${steps.size} different steps. Use at most ${MAX_STEPS}.`);
    }
    this.quantizer = new Quantizer(steps);
    this.grids = [...steps].map((step) => new Grid(step));
    this.#rule = new Rule(hints.map(([path, step]) => [path.split("."), new Grid(step)]));
  }

  /** For the whole state. Absent if there are no hints. */
  get rule(): Rule | undefined {
    return this.#rule.isLeaf ? undefined : this.#rule;
  }

  /** The tree as clients are sent it. Rounded numbers are lent until the next call. */
  round(tree: Tree): Tree {
    const { root, numbers } = tree;
    const [state] = root.items;
    if (this.#rule.isLeaf || !isNode(state)) return tree;
    if (this.#rounded.length < root.count) this.#rounded = resized(this.#rounded, root.count);
    this.#rounded.set(numbers.subarray(0, root.count));
    roundNode(state, this.#rule, this.#rounded, 0);
    return { root, numbers: this.#rounded };
  }
}

/** Rounds the numbers of the item at a rule's place. */
export function roundItem(item: Item, rule: Rule, numbers: Float64Array, firstCell: number): void {
  if (isNode(item)) roundNode(item, rule, numbers, firstCell);
  else if (typeof item === "number" && rule.grid) numbers[firstCell] = rule.grid.round(numbers[firstCell]);
}

function roundNode(node: TreeNode, rule: Rule, numbers: Float64Array, firstCell: number): void {
  const { shape, items } = node;
  // A rounded number might not fit a typed array of integers, and would be cut or would wrap.
  if (isTyped(shape) && !shape?.tag.startsWith("Float")) return;
  if (rule.isLeaf && (node.isFlat || rule.grid?.holds(1) !== false)) {
    if (rule.grid !== undefined) roundCells(numbers, firstCell, firstCell + node.count, 1, rule.grid);
    return;
  }
  const rules = shape && rule.forKeys(shape);
  let cell = firstCell;
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    const inner = rules === undefined ? rule.forElement(index) : rules[index];
    if (typeof item === "number") {
      if (inner?.grid !== undefined) numbers[cell] = inner.grid.round(numbers[cell]);
      cell++;
    } else if (isNode(item)) {
      let rowCount = 1;
      if (rule.treatsAllAlike && item.isFlat && item.shape !== undefined) {
        while (rowCount < MAX_BATCH_ROWS && items[index + rowCount] === item) rowCount++;
      }
      if (inner !== undefined && rowCount > 1) roundRows(item, inner, numbers, cell, rowCount);
      else if (inner !== undefined) roundNode(item, inner, numbers, cell);
      cell += item.count * rowCount;
      index += rowCount - 1;
    }
  }
}

/** Rounds flat objects that share a node, a field at a time. */
function roundRows(
  row: TreeNode,
  rule: Rule,
  numbers: Float64Array,
  firstCell: number,
  rowCount: number,
): void {
  const rules = rule.isLeaf ? undefined : rule.forKeys(row.shape as Shape);
  const end = firstCell + row.count * rowCount;
  let cell = firstCell;
  for (let index = 0; index < row.items.length; index++) {
    if (typeof row.items[index] !== "number") continue;
    const grid = rules === undefined ? rule.grid : rules[index]?.grid;
    if (grid !== undefined) roundCells(numbers, cell, end, row.count, grid);
    cell++;
  }
}

function roundCells(numbers: Float64Array, start: number, end: number, stride: number, grid: Grid): void {
  for (let cell = start; cell < end; cell += stride) numbers[cell] = grid.round(numbers[cell]);
}
