import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { normalizePath, type Plugin } from "vite";
import { findRapier } from "../../adapters/node/loader/rapier-package.ts";
import type { BundledGame } from "../../adapters/page/local-game.ts";
import { loadGame } from "../bundle/load-game.ts";
import { assertHealthy } from "../doctor/assert-healthy.ts";
import { isWithin } from "../project/project.ts";

const QUERY = /\?game$/;
const PREFIX = "\0tickwork-game:";
const EMPTY_MAP = JSON.stringify({ version: 3, sources: [], names: [], mappings: "" });

/** Makes `import game from "./room.ts?game"` give the game as a server would build it, for `openLocal`. */
export function gameImportPlugin(): Plugin {
  /** By module id. */
  const entries = new Map<string, string>();
  /** By module id: the folders in which a new file may match one of the game's globs. */
  const folders = new Map<string, string[]>();
  return {
    name: "tickwork:game-import",
    enforce: "pre",
    resolveId: {
      filter: { id: [QUERY, new RegExp(`^${PREFIX}`)] },
      async handler(specifier, importer, options) {
        if (entries.has(specifier)) return specifier;
        // An address that a browser asks for has the page as its importer. Only a module may publish a game's code.
        if (!QUERY.test(specifier) || importer === undefined || importer.endsWith(".html")) return undefined;
        const entry = (await this.resolve(specifier.replace(QUERY, ""), importer, options))?.id;
        if (entry === undefined) return undefined;
        // With no extension at its end, so that no compiler takes it for source.
        const id = PREFIX + Buffer.from(relative(this.environment.config.root, entry)).toString("base64url");
        entries.set(id, entry);
        return id;
      },
    },
    load: {
      filter: { id: new RegExp(`^${PREFIX}`) },
      async handler(id) {
        const entry = entries.get(id);
        if (entry === undefined) return undefined;
        this.addWatchFile(entry);
        const loaded = await loadGame(entry);
        const { code, hash, engine, files } = loaded.bundle;
        const { consumer, command } = this.environment.config;
        const globbed = files.filter((file) => !statSync(file, { throwIfNoEntry: false })?.isFile());
        folders.set(id, globbed);
        // The dev server takes each of these for an import, and fails on a folder.
        for (const file of files) if (command === "build" || !globbed.includes(file)) this.addWatchFile(file);
        // A save is a log of inputs, so only a deterministic game comes back as it was.
        assertHealthy(loaded, undefined, { hasAccounts: true });
        const game: BundledGame = {
          bundle: { code, hash, engine, map: EMPTY_MAP, entry: basename(entry), files: [] },
          project: projectOf(dirname(entry)),
        };
        if (!engine) return `export default ${JSON.stringify(game)};`;
        const rapier = findRapier(engine, entry);
        const exported = `export default { ...${JSON.stringify(game)}, rapierUrl };`;
        if (consumer === "server")
          return `const rapierUrl = ${JSON.stringify(`${pathToFileURL(rapier)}?tickwork`)}; ${exported}`;
        if (command === "serve")
          return `import rapierUrl from ${JSON.stringify(`${normalizePath(rapier)}?url`)}; ${exported}`;
        // Some static hosts do not know that a .mjs file is JavaScript.
        const asset = this.emitFile({ type: "asset", name: `${engine}.js`, source: readFileSync(rapier) });
        return `const rapierUrl = import.meta.ROLLUP_FILE_URL_${asset}; ${exported}`;
      },
    },
    hotUpdate({ type, file, modules }) {
      if (type !== "create") return undefined;
      const games = [...folders].flatMap(([id, globbed]) =>
        globbed.some((folder) => isWithin(file, folder))
          ? (this.environment.moduleGraph.getModuleById(id) ?? [])
          : [],
      );
      return [...modules, ...games];
    },
  };
}

/** The name in the nearest package.json. */
function projectOf(folder: string): string {
  const manifest = join(folder, "package.json");
  if (existsSync(manifest)) return String(JSON.parse(readFileSync(manifest, "utf8")).name ?? "");
  return dirname(folder) === folder ? "" : projectOf(dirname(folder));
}
