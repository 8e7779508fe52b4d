import { type ESTree, parseSync } from "rolldown/utils";
import { Places } from "../../adapters/node/loader/places.ts";
import type { GameBundle } from "../../game/bundle.ts";
import { withoutKeyGuards } from "../bundle/guard-keys.ts";
import { namesDeclaredBy } from "./scan/statements.ts";

/** A bundle's syntax tree, and the way back from it to the author's files. */
export class Outline {
  readonly places: Places;
  /** The block that holds the statements of all the modules. */
  readonly modules: ESTree.FunctionBody;
  readonly #lineStarts: number[];

  constructor(readonly bundle: GameBundle) {
    this.places = new Places(bundle);
    const written = withoutKeyGuards(bundle.code);
    this.modules = modulesOf(parseSync("bundle.js", written, { preserveParens: false }).program);
    this.#lineStarts = [0, ...[...bundle.code.matchAll(/\n/g)].map((match) => match.index + 1)];
  }

  /** The author's file, line and column for an offset in the code. */
  placeAt(start: number): string | undefined {
    // What a rewrite put in front of an expression has no place of its own.
    const offset =
      start + (/^(?:__tickwork\w+\()*/.exec(this.bundle.code.slice(start, start + 200))?.[0].length ?? 0);
    const line = this.#lineAt(offset);
    return this.places.ownPlaceAt(line, offset - this.#lineStarts[line - 1]);
  }

  /** Where a top-level variable is declared. */
  placeOfVariable(name: string): string | undefined {
    const declaration = this.ownStatements().find((statement) => namesDeclaredBy(statement).includes(name));
    const declarator =
      declaration?.type === "VariableDeclaration" ? declaration.declarations[0] : declaration;
    return declarator && this.placeAt(declarator.start);
  }

  /** Where the entry's default export is. */
  placeOfGame(): string | undefined {
    return this.placeOfVariable(/^exports\.default = ([\w$]+)/m.exec(this.bundle.code)?.[1] ?? "");
  }

  /** Whose code a top-level statement is. */
  authorOf(statement: ESTree.Span): ReturnType<Places["authorOf"]> {
    return this.places.authorOf(this.#lineAt(statement.start), this.#lineAt(statement.end));
  }

  /** The top-level statements of the author's own files. */
  ownStatements(): ESTree.Statement[] {
    return this.modules.body.filter((statement) => this.authorOf(statement) === "author");
  }

  #lineAt(offset: number): number {
    let low = 0;
    let high = this.#lineStarts.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#lineStarts[middle] <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Opens the wrapper that `buildBundle` writes: `(function (realm) { …; (function () { modules })(); return exports; })`. */
function modulesOf(program: ESTree.Program): ESTree.FunctionBody {
  const wrapper = (program.body[0] as ESTree.ExpressionStatement).expression as ESTree.Function;
  const { body } = wrapper.body as ESTree.FunctionBody;
  const call = (body.at(-2) as ESTree.ExpressionStatement).expression as ESTree.CallExpression;
  return (call.callee as ESTree.Function).body as ESTree.FunctionBody;
}
