import { resized } from "../codec/column.ts";
import { Grains, MAX_STEPS, roundToStep } from "../codec/grains.ts";
import type { Shape } from "../codec/shape.ts";
import { countOf, type Item, isNode, type Tree, type TreeNode } from "../codec/tree.ts";
import { badGame } from "../simulation/settings.ts";

type Hint = readonly [path: readonly string[], step: number];

/** What the hints say of one place in the state, and of the places within it. */
class Rule {
  /** For a number here, or within here if no deeper hint reaches it. */
  readonly step: number | undefined;
  readonly isLeaf: boolean;
  readonly #named = new Map<string, Rule | undefined>();
  readonly #others: Rule | undefined;
  #lastShape: Shape | undefined;
  #lastRules: readonly (Rule | undefined)[] = [];

  /** Among hints for one place, the last wins. */
  constructor(hints: readonly Hint[], inherited?: number) {
    this.step = hints.findLast(([path]) => path.length === 0)?.[1] ?? inherited;
    const deeper = hints.filter(([path]) => path.length > 0);
    this.isLeaf = deeper.length === 0;
    const ruleFor = (name: string): Rule | undefined => {
      const matching = [...new Set(["*", name])].flatMap((part) =>
        deeper.filter(([path]) => path[0] === part),
      );
      if (matching.length === 0 && this.step === undefined) return undefined;
      return new Rule(
        matching.map(([path, step]) => [path.slice(1), step]),
        this.step,
      );
    };
    for (const [[name]] of deeper) if (name !== "*") this.#named.set(name, ruleFor(name));
    this.#others = this.isLeaf ? undefined : ruleFor("*");
  }

  /** The rule for a node's item. Rows share a shape, so the rules for the last shape are kept. */
  at({ shape }: TreeNode, index: number): Rule | undefined {
    if (this.#named.size === 0) return this.#others;
    if (shape === undefined) return this.#named.get(String(index)) ?? this.#others;
    if (shape !== this.#lastShape) {
      this.#lastRules = shape.keys.map((key) => this.#named.get(key) ?? this.#others);
      this.#lastShape = shape;
    }
    return this.#lastRules[index];
  }
}

/** A room's `precision` hints. A path is keys or indices joined by dots, with `*` for any one. */
export class Precision {
  readonly grains: Grains;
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
    this.grains = new Grains(steps);
    this.#rule = new Rule(hints.map(([path, step]) => [path.split("."), step]));
  }

  /** The tree as clients are sent it. Rounded numbers are lent until the next call. */
  round(tree: Tree): Tree {
    const { root, numbers } = tree;
    if (this.#rule.isLeaf || root.count === 0) return tree;
    if (this.#rounded.length < root.count) this.#rounded = resized(this.#rounded, root.count);
    this.#rounded.set(numbers.subarray(0, root.count));
    roundItem(root.items[0], this.#rule, this.#rounded, 0);
    return { root, numbers: this.#rounded };
  }
}

function roundItem(item: Item, rule: Rule, numbers: Float64Array, firstCell: number): void {
  if (isNode(item) && !rule.isLeaf) {
    let cell = firstCell;
    for (let index = 0; index < item.items.length; index++) {
      const inner = rule.at(item, index);
      if (inner !== undefined) roundItem(item.items[index], inner, numbers, cell);
      cell += countOf(item.items[index]);
    }
  } else if (rule.step !== undefined) {
    const end = firstCell + countOf(item);
    for (let cell = firstCell; cell < end; cell++) numbers[cell] = roundToStep(numbers[cell], rule.step);
  }
}
