import { isBuiltin } from "node:module";
import { relative } from "node:path";
import type { Plugin } from "rolldown";
import { isPackagePath, SOURCE_FILE } from "../../game/bundle.ts";
import { guardKeys } from "./guard-keys.ts";
import { streamOf, withoutMemory } from "./lend-globals.ts";
import { rewrite } from "./rewrite.ts";

/** The entries that the realm supplies. */
const SUPPLIED = ["tickwork", "tickwork/lifecycle", "tickwork/physics2d", "tickwork/physics3d"];

/** Why game code cannot import something that does not resolve, and what to do. */
export function adviceOnImport(specifier: string): string {
  if (specifier.startsWith("tickwork/")) {
    return `Game code cannot import "${specifier}": it may use only ${SUPPLIED.map((name) => `"${name}"`).join(", ")}. Move that import to the page or to tickwork.config.ts.`;
  }
  if (isRapier(specifier)) {
    return `Game code cannot import "${specifier}": a Rapier world of its own would not be saved or rolled back. Set \`simulationType\` in the schema, and inject Physics2d or Physics3d.`;
  }
  if (isBuiltin(specifier)) {
    return `Game code cannot import Node's "${specifier}": it also runs in browsers and replays. Import data as JSON, or send it in as an event.`;
  }
  const isPath = /^[./]/.test(specifier);
  return `Cannot find "${specifier}". ${isPath ? "Check the path." : "Install the package, or check its name."}`;
}

/** Makes the modules of the game in `folder` fit for the realm, and tells `refuse` of our entries that are not. */
export function gamePlugin(folder: string, refuse: (specifier: string, importer: string) => void): Plugin {
  const isPackage = (id: string): boolean => isPackagePath(relative(folder, id));
  return {
    name: "tickwork:game",
    resolveId: {
      filter: { id: /^[^./\0]/ },
      async handler(specifier, importer, { kind }) {
        if (importer && (/^tickwork(?:\/|$)/.test(specifier) || isRapier(specifier))) {
          if (!SUPPLIED.includes(specifier)) refuse(specifier, importer);
          return { id: specifier, external: true };
        }
        // Packages try `require("crypto")` and do without; the realm's `require` throws for them.
        if (kind === "require-call" && importer && isPackage(importer) && isBuiltin(specifier)) {
          return (await this.resolve(specifier, importer, { kind })) ?? { id: specifier, external: true };
        }
        return null;
      },
    },
    transform: {
      filter: { id: { include: SOURCE_FILE, exclude: /^\0/ } },
      handler(saved, id) {
        // Editors do not count a byte order mark as a column.
        const code = saved.replace(/^\uFEFF/, "");
        if (id.endsWith(".json")) return { code, map: null };
        if (isPackage(id)) {
          const forgetful = withoutMemory(id, code);
          // Lines stay put, and no column in a package is ever shown.
          return { code: rewrite(id, forgetful, streamOf(id))?.toString() ?? forgetful, map: null };
        }
        const text = rewrite(id, code);
        const map = text?.generateMap({ hires: "boundary" }) ?? null;
        // Whatever package.json says, an import of one of the author's files runs that file.
        return { code: text?.toString() ?? code, map, moduleSideEffects: true };
      },
    },
    // Last, so that it reads plain JavaScript, and covers the bundler's own helpers.
    renderChunk(code) {
      const text = guardKeys(code);
      return text.hasChanged()
        ? { code: text.toString(), map: text.generateMap({ hires: "boundary" }) }
        : null;
    },
  };
}

function isRapier(specifier: string): boolean {
  return specifier.startsWith("@dimforge/rapier");
}
