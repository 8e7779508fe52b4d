import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type { Plugin } from "vite";
import { isPackagePath, SYSTEM_DECORATORS } from "../../game/bundle.ts";
import { dataFilesPlugin } from "../bundle/data-files.ts";
import { ownEntries } from "../bundle/own-entries.ts";
import { OWN_FOLDER } from "../own-package.ts";
import { classNamesPlugin } from "./class-names.ts";
import { gameImportPlugin } from "./game-import.ts";
import { hashedFilesPlugin } from "./hashed-files.ts";
import { serverFlagPlugin } from "./server-flag.ts";

/** What a game's pages and tests need of Vite, in development and in a build. */
export function pagePlugins(): Plugin[] {
  return [
    // An installed copy is left to Vite, which bundles it once instead of serving it a module at a time.
    { ...ownEntries(), apply: ({ root = "." }) => !isInstalledIn(root) },
    classNamesPlugin(),
    dataFilesPlugin(),
    gameImportPlugin(),
    hashedFilesPlugin(),
    serverFlagPlugin(),
    {
      name: "tickwork:pages",
      config: ({ root = "." }) => ({
        oxc: SYSTEM_DECORATORS,
        build: { rolldownOptions: { checks: { configurationFieldConflict: false } } },
        resolve: { dedupe: ["react"] },
        // Vite does not look inside an excluded package, so it would miss that `tickwork/react` needs React.
        optimizeDeps: isInstalledIn(root)
          ? {}
          : { exclude: ["tickwork"], include: findFrom(root, "react") ? ["react"] : [] },
      }),
    },
  ];
}

/** Whether the project's own `tickwork` is this very copy, and no link to a checkout that may change under the cache. */
function isInstalledIn(root: string): boolean {
  return (
    isPackagePath(OWN_FOLDER) && findFrom(root, "tickwork/package.json") === join(OWN_FOLDER, "package.json")
  );
}

function findFrom(root: string, specifier: string): string | undefined {
  try {
    return createRequire(join(resolve(root), "index.html")).resolve(specifier);
  } catch {
    return undefined;
  }
}
