import type { ESTree } from "rolldown/utils";
import { Global, isPrimitive, Thing, type ThingKind, type Value, type Values } from "./values.ts";

/** When the code being walked would run. Only what is found in `play` counts against a game. */
export type Phase = "load" | "init" | "play";

/** Something wrong, at an offset in the bundle's code. */
export interface Finding {
  readonly offset: number;
  readonly message: string;
}

/** How often one function has been walked, and how many of those walks are under way. */
export interface Usage {
  walks: number;
  active: number;
}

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

  get phase(): Phase {
    return this.#phase;
  }

  begin(phase: Phase): void {
    this.#phase = phase;
    this.#usage = new Map();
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
    const usage = this.#usage.get(node) ?? { walks: 0, active: 0 };
    this.#usage.set(node, usage);
    return usage;
  }

  /** A text that is equal for equal lists of arguments in one phase. */
  keyOf(lists: readonly Values[]): string {
    const idOf = (value: Value): number => {
      if (!this.#ids.has(value)) this.#ids.set(value, this.#ids.size);
      return this.#ids.get(value) ?? 0;
    };
    return this.#phase + lists.map((values) => values.map(idOf).join()).join(";");
  }

  report(site: ESTree.Span, message: string): void {
    if (this.#phase === "play" && !this.findings.has(site.start)) {
      this.findings.set(site.start, { offset: site.start, message });
    }
  }

  reportVariableWrite(site: ESTree.Span, name: string): void {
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
    if (objects.length === 0 || !objects.every(isShared)) return;
    const [first] = objects;
    const name = first instanceof Global ? first.path : (first as Thing).owner;
    const what = name ? `the module-level object \`${authorsName(name)}\`` : "a module-level object";
    this.report(site, `A tick changes ${what}. ${KEEP_IN_STATE}`);
  }
}

export function isShared(value: Value): boolean {
  return value instanceof Global || (value instanceof Thing && value.shared);
}

/** Undoes the bundler's renaming of top-level variables. */
export function authorsName(name: string): string {
  return name.replace(/\$\d+$/, "").replace(/^\w+_default$/, "export default");
}
