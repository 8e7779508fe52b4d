import MagicString from "magic-string";
import type { OutputChunk, Plugin } from "rolldown";
import { type ESTree, parseSync, Visitor } from "rolldown/utils";
import { SOURCE_FILE } from "../../game/bundle.ts";

/** Spares most files a parse. */
export const SERVER_FLAG = /\bimport\s*\.\s*meta\s*\??\.\s*server\b/;
const BARE_IMPORT = /\bimport\s*["']/;

/**
 * Finds the code behind `import.meta.server` as the server's copy is built, and keeps it out of the clients'.
 * The bundler drops the branches by itself, but would keep any constant or file whose making calls a function.
 */
export class ServerOnlyCode {
  isUsed = false;
  /** Files that are imported for what they do, as in `import "./register.ts"`. */
  readonly #runForEffect = new Set<string>();

  /** For the server's build. */
  finder(): Plugin {
    const found = this;
    return {
      name: "tickwork:find-server-only",
      transform: {
        filter: {
          id: { include: SOURCE_FILE, exclude: [/^\0/, /\.json$/] },
          code: [SERVER_FLAG, BARE_IMPORT],
        },
        async handler(code, id) {
          const { program, module } = parseSync(id, code);
          found.isUsed ||= findServerFlags(program).length > 0;
          for (const { entries, moduleRequest } of module.staticImports) {
            const resolved = entries.length === 0 && (await this.resolve(moduleRequest.value, id));
            if (resolved) found.#runForEffect.add(resolved.id);
          }
        },
      },
    };
  }

  /** For the clients' build, as its last plugin. What the server uses by name is kept only if clients do too. */
  dropper(server: OutputChunk): Plugin {
    // A name that clashed has gained a suffix.
    const usedNames = new Set(
      constantsOf("chunk.js", server.code).map(({ name }) => name.replace(/\$\d+$/, "")),
    );
    const isUsedByName = (id: string): boolean =>
      id !== server.facadeModuleId &&
      !this.#runForEffect.has(id) &&
      (server.modules[id]?.renderedExports.length ?? 0) > 0;
    return {
      name: "tickwork:drop-server-only",
      transform: {
        filter: { id: { include: SOURCE_FILE, exclude: [/^\0/, /\.json$/] } },
        handler: (code, id) => ({
          code: withPureConstants(id, code, usedNames),
          map: null,
          ...(isUsedByName(id) && { moduleSideEffects: false }),
        }),
      },
    };
  }
}

/** Each `import.meta.server` in a module. */
export function findServerFlags(program: ESTree.Program): ESTree.Span[] {
  const found: ESTree.Span[] = [];
  new Visitor({
    MemberExpression(node) {
      const { object, property } = node;
      if (object.type === "MetaProperty" && property.type === "Identifier" && property.name === "server")
        found.push(node);
    },
  }).visit(program);
  return found;
}

function withPureConstants(file: string, code: string, names: ReadonlySet<string>): string {
  const text = new MagicString(code);
  for (const { name, init } of constantsOf(file, code)) {
    // A function or a class takes its name from the declaration, and is dropped without help.
    if (names.has(name) && !/Function|Class/.test(init.type))
      text.prependRight(init.start, "/* @__PURE__ */ (() => (").appendLeft(init.end, "))()");
  }
  return text.toString();
}

/** The variables that a module sets at its top level. */
function constantsOf(file: string, code: string): { name: string; init: ESTree.Expression }[] {
  return parseSync(file, code, { preserveParens: true }).program.body.flatMap((statement) => {
    const declared = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    if (declared?.type !== "VariableDeclaration") return [];
    return declared.declarations.flatMap(({ id, init }) =>
      init && id.type === "Identifier" ? { name: id.name, init } : [],
    );
  });
}
