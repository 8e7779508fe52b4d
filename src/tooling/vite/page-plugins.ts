import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type { Plugin } from "vite";
import { ownEntries } from "../../bundle/own-entries.ts";

/** Systems are injected by their parameters' types. This wins over any tsconfig.json, which the bundler warns of. */
export const SYSTEM_DECORATORS = { decorator: { legacy: true, emitDecoratorMetadata: true } };

/** What a game's pages and tests need of Vite, in development and in a build. */
export function pagePlugins(): Plugin[] {
  return [
    ownEntries(),
    {
      name: "tickwork:pages",
      config: ({ root = "." }) => ({
        oxc: SYSTEM_DECORATORS,
        // Signals are known by their classes' names.
        build: {
          rolldownOptions: { output: { keepNames: true }, checks: { configurationFieldConflict: false } },
        },
        resolve: { dedupe: ["react"] },
        optimizeDeps: { exclude: ["tickwork"], include: hasReact(root) ? ["react"] : [] },
      }),
    },
  ];
}

/** Vite does not look inside an excluded package, so it would miss that `tickwork/react` needs React. */
function hasReact(root: string): boolean {
  try {
    return Boolean(createRequire(join(resolve(root), "index.html")).resolve("react"));
  } catch {
    return false;
  }
}
