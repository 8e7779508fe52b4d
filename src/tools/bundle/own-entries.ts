import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Plugin } from "vite";

/** The file of each of this package's entries, by the name it is imported under: in src/ when run from source. */
export function ownEntryFiles(): Map<string, string> {
  const manifest = new URL("../../../package.json", import.meta.url);
  const exported: Record<string, string> = JSON.parse(readFileSync(manifest, "utf8")).exports;
  const fromSource = import.meta.url.endsWith(".ts");
  return new Map(
    Object.entries(exported).map(([subpath, built]) => {
      const file = fromSource ? built.replace(/^\.\/dist\/(.*)\.js$/, "./src/$1.ts") : built;
      return [`tickwork${subpath.slice(1)}`, fileURLToPath(new URL(file, manifest))];
    }),
  );
}

/** A Vite plugin that resolves `tickwork` and `tickwork/*` to this very copy, installed beside the game or not. */
export function ownEntries(): Plugin {
  const files = ownEntryFiles();
  return {
    name: "tickwork:own-entries",
    enforce: "pre",
    resolveId: {
      filter: { id: /^tickwork(?:\/|$)/ },
      // Vite's ids have forward slashes on every system.
      handler: (specifier) => files.get(specifier)?.replaceAll("\\", "/"),
    },
  };
}
