import type { ESTree } from "rolldown/utils";
import { Memory, type Phase } from "./memory.ts";
import { Usage } from "./usage.ts";
import { ANYTHING, Global, Thing, type ThingKind, type Value, type Values } from "./values.ts";

/** Something wrong, at an offset in the bundle's code. */
export interface Finding {
  readonly offset: number;
  readonly message: string;
}

const MAX_DEPTH = 40;
/** Work is counted in values handled. Counting, not timing, gives every machine the same verdict. */
const WEARY_AT_WORK = 150_000;
const SPENT_AT_WORK = 1_500_000;

export const KEEP_IN_STATE =
  "It is not saved with the game and every room shares it, so replays and clients would disagree. " +
  "Keep it in state (in a world, a singleton), or make it a local variable.";

/** What one scan knows, besides variables. */
export class Walk {
  readonly findings = new Map<number, Finding>();
  readonly memory = new Memory();
  readonly #globals = new Map<string, Global>();
  readonly #ids = new Map<Value, number>();
  #usage = new Map<ESTree.Node, Usage>();
  #isGuess = false;
  #depth = 0;
  #work = 0;
  readonly #postponed: (() => void)[] = [];

  get phase(): Phase {
    return this.memory.phase;
  }

  get isGuess(): boolean {
    return this.#isGuess;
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
    this.memory.phase = phase;
    this.memory.begin();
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
    const thing = new Thing(kind, this.phase === "load");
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
    return this.phase + this.#isGuess + lists.map((values) => values.map(idOf).join()).join(";");
  }

  report(site: ESTree.Span, message: string): void {
    if (this.phase === "play" && !this.findings.has(site.start)) {
      this.findings.set(site.start, { offset: site.start, message });
    }
  }
}

/** The start of a finding about a write. */
export function changeOf(noun: string, name: string | undefined): string {
  return `A tick changes ${name ? `the module-level ${noun} \`${authorsName(name)}\`` : `a module-level ${noun}`}.`;
}

/** Undoes the bundler's renaming of top-level variables. */
export function authorsName(name: string): string {
  return name.replace(/\$\d+$/, "").replace(/^\w+_default$/, "export default");
}
