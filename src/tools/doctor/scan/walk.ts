import type { ESTree } from "rolldown/utils";
import { Usage } from "./usage.ts";
import {
  ANYTHING,
  Global,
  isPrimitive,
  isShared,
  Thing,
  type ThingKind,
  type Value,
  type Values,
} from "./values.ts";

/** When the code being walked would run. Only what is found in `play` counts against a game. */
export type Phase = "load" | "init" | "play";

/** Something wrong, at an offset in the bundle's code. */
export interface Finding {
  readonly offset: number;
  readonly message: string;
}

const MAX_DEPTH = 40;
/** Work is counted in values handled. Counting, not timing, gives every machine the same verdict. */
const WEARY_AT_WORK = 150_000;
const SPENT_AT_WORK = 1_500_000;

const KEEP_IN_STATE =
  "It is not saved with the game and every room shares it, so replays and clients would disagree. " +
  "Keep it in state (in a world, a singleton), or make it a local variable.";

/** What one scan knows, besides variables. */
export class Walk {
  readonly findings = new Map<number, Finding>();
  readonly #globals = new Map<string, Global>();
  readonly #ids = new Map<Value, number>();
  #usage = new Map<ESTree.Node, Usage>();
  #phase: Phase = "load";
  #isGuess = false;
  #depth = 0;
  #work = 0;
  readonly #postponed: (() => void)[] = [];

  get phase(): Phase {
    return this.#phase;
  }

  /** Whether this phase has been so much work that each function now gets only one walk. */
  get isWeary(): boolean {
    return this.#work > WEARY_AT_WORK;
  }

  /** Counts the handling of some values, and gives up on code too tangled to follow. */
  spend(values: Values): Values {
    this.#work += values.length + 1;
    if (this.#work > SPENT_AT_WORK) throw new RangeError("The code is too tangled to follow");
    return values;
  }

  /** Walks all that `start` leads to. */
  run(phase: Phase, start: () => void): void {
    this.#phase = phase;
    this.#usage = new Map();
    this.#work = 0;
    start();
    while (this.#postponed.length > 0) this.#postponed.pop()?.();
  }

  /** Walks a function's body now or, to spare the stack, later; then there is no telling what it returns. */
  descend(body: () => Values): Values {
    if (this.#depth >= MAX_DEPTH) {
      if (!this.#isGuess) this.#postponed.push(body);
      return ANYTHING;
    }
    this.#depth++;
    const returned = body();
    this.#depth--;
    return returned;
  }

  /**
   * Walks a callback that a package was given at load, and may or may not call again in a tick. Its writes
   * do not count: a seeded generator that filled a table is honest.
   */
  guess(body: () => void): void {
    const before = this.#isGuess;
    this.#isGuess = true;
    body();
    this.#isGuess = before;
  }

  make(kind: ThingKind, elements: Values = []): Thing {
    const thing = new Thing(kind, this.#phase === "load");
    thing.elements = elements;
    return thing;
  }

  global(path: string): Global {
    const global = this.#globals.get(path) ?? new Global(path);
    this.#globals.set(path, global);
    return global;
  }

  usageOf(node: ESTree.Node): Usage {
    const usage = this.#usage.get(node) ?? new Usage();
    this.#usage.set(node, usage);
    return usage;
  }

  /** A text that is equal for equal lists of arguments in one phase. */
  keyOf(lists: readonly Values[]): string {
    const idOf = (value: Value): number => {
      if (!this.#ids.has(value)) this.#ids.set(value, this.#ids.size);
      return this.#ids.get(value) ?? 0;
    };
    return this.#phase + this.#isGuess + lists.map((values) => values.map(idOf).join()).join(";");
  }

  report(site: ESTree.Span, message: string): void {
    if (this.#phase === "play" && !this.findings.has(site.start)) {
      this.findings.set(site.start, { offset: site.start, message });
    }
  }

  reportVariableWrite(site: ESTree.Span, name: string): void {
    if (this.#isGuess) return;
    this.report(site, `A tick changes the module-level variable \`${authorsName(name)}\`. ${KEEP_IN_STATE}`);
  }

  reportSetByInit(site: ESTree.Span, name: string): void {
    this.report(
      site,
      `A tick reads the module-level variable \`${authorsName(name)}\`, which init() sets. ${KEEP_IN_STATE}`,
    );
  }

  /** Reports a change to one of `targets` if all of them are shared. If only some are, the scan cannot tell. */
  checkWrite(site: ESTree.Span, targets: Values): void {
    const objects = targets.filter((value) => !isPrimitive(value));
    if (this.#isGuess || objects.length === 0 || !objects.every(isShared)) return;
    const [first] = objects;
    const name = first instanceof Global ? first.path : (first as Thing).owner;
    const what = name ? `the module-level object \`${authorsName(name)}\`` : "a module-level object";
    this.report(site, `A tick changes ${what}. ${KEEP_IN_STATE}`);
  }
}

/** Undoes the bundler's renaming of top-level variables. */
export function authorsName(name: string): string {
  return name.replace(/\$\d+$/, "").replace(/^\w+_default$/, "export default");
}
