import { dirname, resolve } from "node:path";
import type { Plugin } from "rolldown";
import { viteImportGlobPlugin } from "rolldown/experimental";
import { type ESTree, parseSync, Visitor } from "rolldown/utils";
import { SOURCE_FILE } from "../../game/bundle.ts";

const NOT_EAGER =
  "Game code cannot wait for a file to load. Pass `{ eager: true }` to import.meta.glob, or move it to the page.";
const NOT_RELATIVE =
  'In game code, a pattern of import.meta.glob is a string that starts with "./" or "../", as in "./maps/*.tmj".';

/** Expands `import.meta.glob` as Vite does for a page. `folders` gains those in which a new file may match. */
export function globPlugins(root: string, folders: Set<string>): Plugin[] {
  const check: Plugin = {
    name: "tickwork:check-globs",
    transform: {
      filter: { id: SOURCE_FILE, code: "import.meta.glob" },
      handler(code, id) {
        for (const call of globCallsIn(parseSync(id, code).program)) {
          if (optionOf(call.arguments[1], "eager") !== true) this.error(NOT_EAGER, call.start);
          const { base, patterns } = globOf(call);
          for (const pattern of patterns) {
            if (pattern.startsWith("!")) continue;
            // What "/" or an alias stands for is in Vite's config, which only the page has.
            if (!/^\.\.?\//.test(pattern) || base.startsWith("/")) this.error(NOT_RELATIVE, call.start);
            folders.add(resolve(dirname(id), base, pattern.replace(/[^/]*(?:[*?[{(].*)?$/, "")));
          }
        }
      },
    },
  };
  return [check, viteImportGlobPlugin({ root, sourcemap: true })];
}

/** The patterns of one `import.meta.glob`, and the folder that they start from, as written. */
interface Glob {
  readonly base: string;
  readonly patterns: readonly string[];
}

/** The globs in a module's source. */
export function globsIn(file: string, code: string): Glob[] {
  return code.includes("import.meta.glob") ? globCallsIn(parseSync(file, code).program).map(globOf) : [];
}

function globOf({ arguments: [first, options] }: ESTree.CallExpression): Glob {
  const nodes = first?.type === "ArrayExpression" ? first.elements : [first];
  return { base: `${optionOf(options, "base") ?? "."}`, patterns: nodes.map((node) => `${literalOf(node)}`) };
}

function globCallsIn(program: ESTree.Program): ESTree.CallExpression[] {
  const calls: ESTree.CallExpression[] = [];
  new Visitor({
    CallExpression(node) {
      const { callee } = node;
      if (callee.type !== "MemberExpression" || callee.object.type !== "MetaProperty") return;
      if (callee.property.type === "Identifier" && callee.property.name === "glob") calls.push(node);
    },
  }).visit(program);
  return calls;
}

function optionOf(options: ESTree.Node | undefined, name: string): unknown {
  if (options?.type !== "ObjectExpression") return undefined;
  for (const property of options.properties) {
    if (property.type !== "Property") continue;
    const { key, value } = property;
    if ((key.type === "Identifier" ? key.name : literalOf(key)) === name) return literalOf(value);
  }
  return undefined;
}

function literalOf(node: ESTree.Node | null | undefined): unknown {
  if (node?.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0].value.cooked;
  return node?.type === "Literal" ? node.value : undefined;
}
