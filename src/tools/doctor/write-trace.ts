import type MagicString from "magic-string";
import type { ESTree, VisitorObject } from "rolldown/utils";
import { withoutKeyGuards } from "../bundle/guard-keys.ts";
import type { Outline } from "./outline.ts";

/** A path in a message: a room's, such as `state.units[3].hp`, or a world's, such as `Position.x`. */
const PATH = /\b(?:state|view|[A-Z]\w*)(?:\.[A-Za-z_$][\w$]*(?:\([^)]*\))?|\[[^\]]*\])+/;
const ADDS = /^(?:push|unshift|splice|fill|set|add)$/;

/** What was written: anything, a NaN, or something that is no number, text or boolean. */
type Sort = "any" | "nan" | "other";

/**
 * Where members have been written. It finds the line behind a message that has only a path. A package's write is put
 * down to the author's call that led to it.
 */
export class WriteTrace {
  readonly #outline: Outline;
  /** The words of each place that writes, such as `state`, `units` and `hp`, by its offset. */
  readonly #words = new Map<number, string[]>();
  /** The places that have written, with the latest last. */
  readonly #written: Record<Sort, Set<number>> = { any: new Set(), nan: new Set(), other: new Set() };
  /** The words of each of the author's calls, by its offset. */
  readonly #callWords = new Map<number, string[]>();
  /** For each place in a package, the author's call during which it last wrote. */
  readonly #callers = new Map<number, number>();
  #lastCall: number | undefined;
  readonly #message: string;
  readonly #path: readonly string[];

  constructor(outline: Outline, message: string) {
    this.#outline = outline;
    this.#message = message;
    this.#path = PATH.exec(message)?.[0].match(/[\w$]+/g) ?? [];
  }

  static canPlace(message: string): boolean {
    return PATH.test(message);
  }

  /** Traced code calls this with what it writes. */
  wrote(value: unknown, offset: number): unknown {
    const { any, nan, other } = this.#written;
    const isPlain = ["number", "string", "boolean"].includes(typeof value);
    for (const places of Number.isNaN(value) ? [any, nan] : isPlain ? [any] : [any, other]) {
      places.delete(offset);
      places.add(offset);
    }
    return value;
  }

  /** The same, for a package. */
  packageWrote(value: unknown, offset: number): unknown {
    if (this.#lastCall === undefined) return value;
    this.#callers.set(offset, this.#lastCall);
    return this.wrote(value, offset);
  }

  /** The author's calls spread this after their last argument. */
  calls(offset: number): [] {
    this.#lastCall = offset;
    return [];
  }

  place(): string | undefined {
    const [message, path] = [this.#message, this.#path];
    const { any, nan, other } = this.#written;
    const wordsAt = (offset: number): string[] => [
      ...(this.#callWords.get(this.#callers.get(offset) ?? -1) ?? []),
      ...(this.#words.get(offset) ?? []),
    ];
    // The best place writes the deepest part of the path, and spells out most of the rest.
    const scoreOf = (offset: number): number =>
      (path.lastIndexOf(wordsAt(offset).at(-1) ?? "") + 1) * 100 +
      wordsAt(offset).filter((word) => path.includes(word)).length;
    const named = [...(/part ways/.test(message) ? any : other)].filter((offset) => scoreOf(offset) >= 100);
    const places = / is NaN/.test(message) && nan.size > 0 ? [...nan] : named;
    const best = places.sort((a, b) => scoreOf(a) - scoreOf(b)).at(-1);
    return best === undefined ? undefined : this.#outline.placeAt(this.#callers.get(best) ?? best);
  }

  /** Makes `text`, the bundle's code, call `__tickworkTrace.wrote`. */
  visitor(text: MagicString): VisitorObject {
    const written = withoutKeyGuards(text.original);
    const read = ({ start, end }: ESTree.Span): [offset: number, words: string[]] => {
      const source = written.slice(start, end);
      return [start + source.search(/\S|$/), source.replace(/\[[^\]]*\]/g, "").match(/[\w$]+/g) ?? []];
    };
    const trace = (value: ESTree.Span, target: ESTree.Span, before = ""): void => {
      const [offset, words] = read(target);
      const author = this.#outline.authorOf(target);
      if (author !== "author" && !(author === "package" && this.#path.includes(words.at(-1) ?? ""))) return;
      this.#words.set(offset, words);
      const note = author === "author" ? "wrote" : "packageWrote";
      text
        .prependRight(value.start, `${before}__tickworkTrace.${note}(`)
        .appendLeft(value.end, `,${offset})`);
    };
    const traceCall = (call: ESTree.CallExpression | ESTree.NewExpression): void => {
      // A guard's own call is blank in `written`.
      if (written[call.end - 1] !== ")" || call.callee.end === call.end) return;
      if (this.#outline.authorOf(call) !== "author") return;
      const [offset, words] = read(call);
      this.#callWords.set(offset, words);
      const last = call.arguments.at(-1);
      text.appendLeft(last?.end ?? call.end - 1, `${last ? "," : ""}...__tickworkTrace.calls(${offset})`);
    };
    return {
      "AssignmentExpression:exit": (node) =>
        void (node.left.type === "MemberExpression" && trace(node, node.left)),
      "UpdateExpression:exit": (node) =>
        void (node.argument.type === "MemberExpression" && trace(node, node.argument)),
      "ObjectExpression:exit"({ properties }) {
        for (const one of properties) {
          if (one.type !== "Property" || one.method || one.kind !== "init" || one.computed) continue;
          trace(one.value, one.key, one.shorthand ? `${written.slice(one.start, one.end)}:` : "");
        }
      },
      "CallExpression:exit"(call) {
        const { callee } = call;
        if (callee.type === "MemberExpression" && !callee.computed && ADDS.test(callee.property.name))
          for (const one of call.arguments) if (one.type !== "SpreadElement") trace(one, callee.object);
        traceCall(call);
      },
      "NewExpression:exit": traceCall,
    };
  }
}
