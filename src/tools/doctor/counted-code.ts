import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import MagicString from "magic-string";
import { type ESTree, parseSync, Visitor } from "rolldown/utils";
import { compileProgram } from "../../adapters/node/loader/compile-program.ts";
import { Places } from "../../adapters/node/loader/places.ts";
import type { GameBundle } from "../../game/bundle.ts";
import type { Program } from "../../game/realm/realm.ts";
import type { StepCounter } from "./step-counter.ts";
import type { WriteTrace } from "./write-trace.ts";

/** The doctor's own copy of a bundle, which counts its steps. No server or page ever runs it. */
export class CountedCode extends Places {
  readonly #text: MagicString;
  #shifts: TraceMap | undefined;

  /** `code` is the bundle's, with every position unchanged. */
  constructor(
    bundle: GameBundle,
    code: string,
    readonly trace?: WriteTrace,
  ) {
    super(bundle);
    const text = new MagicString(code);
    const count = ({ type, start, body }: ESTree.Node & { body: ESTree.Node | null }): void => {
      const step = `--__tickworkSteps.left<0&&__tickworkSteps.refill(${type.includes("Function") ? "" : start})`;
      if (body?.type === "BlockStatement") text.appendLeft(body.start + 1, `${step};`);
      else if (body && type.endsWith("Statement"))
        text.prependRight(body.start, `{${step};`).appendLeft(body.end, "}");
      else if (body) text.prependRight(body.start, `(${step},`).appendLeft(body.end, ")");
    };
    new Visitor({
      ...trace?.visitor(text),
      "ArrowFunctionExpression:exit": count,
      "FunctionExpression:exit": count,
      "FunctionDeclaration:exit": count,
      "ForStatement:exit": count,
      "ForInStatement:exit": count,
      "ForOfStatement:exit": count,
      "WhileStatement:exit": count,
      "DoWhileStatement:exit": count,
    }).visit(parseSync("bundle.js", code, { preserveParens: true }).program);
    this.#text = text.prepend("(__tickworkSteps, __tickworkTrace) => ");
  }

  compile(counter: StepCounter): Program {
    const open = compileProgram(this.#text.toString(), this) as unknown as (...tools: unknown[]) => Program;
    return open(counter, this.trace);
  }

  /** Takes a position in the counted code. */
  override ownPlaceAt(line: number, column: number): string | undefined {
    this.#shifts ??= new TraceMap(this.#text.generateMap({ hires: "boundary", source: "bundle" }).toString());
    return super.ownPlaceAt(line, originalPositionFor(this.#shifts, { line, column }).column ?? 0);
  }
}
