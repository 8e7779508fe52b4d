import type MagicString from "magic-string";
import type { ESTree, VisitorObject } from "rolldown/utils";
import { withoutKeyGuards } from "../bundle/guard-keys.ts";
import type { Outline } from "./outline.ts";

/** A path in a message: a room's, such as `state.units[3].hp`, or a world's, such as `Position.x`. */
const PATH = /\b(?:state|view|[A-Z]\w*)(?:\.[A-Za-z_$][\w$]*(?:\([^)]*\))?|\[[^\]]*\])+/;
const ADDS = /^(?:push|unshift|splice|fill|set|add)$/;

/** What was written: anything, a NaN, or something that is no number, text or boolean. */
type Sort = "any" | "nan" | "other";

/** Where the author's code has written members. It finds the line behind a message that has only a path. */
export class WriteTrace {
  readonly #outline: Outline;
  /** The words of each place that writes, such as `state`, `units` and `hp`, by its offset. */
  readonly #words = new Map<number, string[]>();
  /** The places that have written, with the latest last. */
  readonly #written: Record<Sort, Set<number>> = { any: new Set(), nan: new Set(), other: new Set() };

  constructor(outline: Outline) {
    this.#outline = outline;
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

  placeFor(message: string): string | undefined {
    const path: string[] = PATH.exec(message)?.[0].match(/[\w$]+/g) ?? [];
    const { any, nan, other } = this.#written;
    const wordsAt = (offset: number): string[] => this.#words.get(offset) ?? [];
    // The best place writes the deepest part of the path, and spells out most of the rest.
    const scoreOf = (offset: number): number =>
      (path.lastIndexOf(wordsAt(offset).at(-1) ?? "") + 1) * 100 +
      wordsAt(offset).filter((word) => path.includes(word)).length;
    const named = [...(/part ways/.test(message) ? any : other)].filter((offset) => scoreOf(offset) >= 100);
    const places = / is NaN/.test(message) && nan.size > 0 ? [...nan] : named;
    const best = places.sort((a, b) => scoreOf(a) - scoreOf(b)).at(-1);
    return best === undefined ? undefined : this.#outline.placeAt(best);
  }

  /** Makes `text`, the bundle's code, call `__tickworkTrace.wrote`. */
  visitor(text: MagicString): VisitorObject {
    const written = withoutKeyGuards(text.original);
    const trace = (value: ESTree.Span, target: ESTree.Span, before = ""): void => {
      const source = written.slice(target.start, target.end);
      const offset = target.start + source.search(/\S|$/);
      if (this.#outline.authorOf(target) !== "author") return;
      this.#words.set(offset, source.replace(/\[[^\]]*\]/g, "").match(/[\w$]+/g) ?? []);
      text.prependRight(value.start, `${before}__tickworkTrace.wrote(`).appendLeft(value.end, `,${offset})`);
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
      "CallExpression:exit"({ callee, arguments: given }) {
        if (callee.type !== "MemberExpression" || callee.computed || !ADDS.test(callee.property.name)) return;
        for (const one of given) if (one.type !== "SpreadElement") trace(one, callee.object);
      },
    };
  }
}
