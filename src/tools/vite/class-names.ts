import MagicString from "magic-string";
import { type ESTree, parseSync, Visitor } from "rolldown/utils";
import type { Plugin } from "vite";

/**
 * Signals are known by their classes' names, and errors name systems, so those names must outlive minifying.
 * The bundler's `keepNames` would keep every name in the page and its packages, at a cost of some 7% in size.
 */
export function classNamesPlugin(): Plugin {
  return {
    name: "tickwork:class-names",
    apply: "build",
    enforce: "pre",
    transform: {
      filter: { id: /\.[cm]?[jt]sx?$/, code: /\bSignal\b|\bECS(?:Signal|System)\b/ },
      handler(code, id) {
        const text = new MagicString(code);
        const pin = ({ body, id: own }: ESTree.Class, name = own?.name): void => {
          const naming = `Object.defineProperty(this, "name", { value: ${JSON.stringify(name)} });`;
          if (name) text.appendLeft(body.start + 1, `static { ${naming} }`);
        };
        new Visitor({
          ClassDeclaration(node) {
            if (!node.declare && (node.superClass || node.decorators.length > 0)) pin(node);
          },
          VariableDeclarator({ id: variable, init }) {
            if (init?.type === "ClassExpression" && init.superClass && variable.type === "Identifier")
              pin(init, init.id?.name ?? variable.name);
          },
        }).visit(parseSync(id, code).program);
        return text.hasChanged()
          ? { code: text.toString(), map: text.generateMap({ hires: "boundary" }) }
          : undefined;
      },
    },
  };
}
