import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, isAbsolute, join, posix, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { build as bundleModule } from "rolldown";
import { build as buildPages, isCSSRequest, type Plugin } from "vite";
import { messageOf, TickworkError } from "../../core/errors.ts";
import { SOURCE_FILE, SYSTEM_DECORATORS } from "../../game/bundle.ts";
import { gamesOf } from "../../runtime/config.ts";
import { globsIn } from "../bundle/globs.ts";
import { loadGame } from "../bundle/load-game.ts";
import { ownEntryFiles } from "../bundle/own-entries.ts";
import { assertHealthy } from "../doctor/assert-healthy.ts";
import { FULL_WORK, SHORT_WORK } from "../doctor/work.ts";
import { pagePlugins } from "../vite/page-plugins.ts";
import { recordBuild, type SourceGlob } from "./build-record.ts";
import { type BuiltGames, builtPaths } from "./built-server.ts";
import { type Project, pagePaths } from "./project.ts";
import { sourceFilesIn } from "./source-files.ts";

const PARTS = ["client", "server"] as const;
const MENTIONED_FILE = /["'(]([\w./-]{1,200}\.\w+)["')]/g;

/**
 * Builds a project's games, pages and config into `outDir`. If that fails, an earlier build stays whole.
 * The games get the whole examination of `tickwork doctor`, or the short one of a server's start.
 */
export async function buildProject(
  project: Project,
  outDir: string,
  report: (text: string) => void,
  examination: "full" | "short",
): Promise<void> {
  const work = examination === "full" ? FULL_WORK : SHORT_WORK;
  const paths = builtPaths(outDir);
  const isOccupied = PARTS.some((part) => existsSync(paths[part]) && readdirSync(paths[part]).length > 0);
  if (isOccupied && !existsSync(paths.games)) {
    const advice = "Move them, or build elsewhere with --out.";
    throw new TickworkError(
      "bad-out",
      `${outDir} has a client or server folder that no build made. ${advice}`,
    );
  }
  const pages = pagePaths(project);
  const games: Record<string, BuiltGames[string]> = {};
  const sources = new Set(project.schemas);
  for (const [name, { entry, hooks }] of gamesOf(project.config)) {
    const loaded = await loadGame(entry);
    const hasAccounts = hooks?.authenticate !== undefined;
    report(`${name}: ${assertHealthy(loaded, undefined, { work, hasAccounts })}`);
    for (const file of loaded.bundle.files) sources.add(file);
    // The built server has no use for this machine's paths.
    games[name] = { bundle: { ...loaded.bundle, entry: basename(entry), files: [] }, page: pages[name] };
  }
  let staging: string | undefined;
  try {
    mkdirSync(outDir, { recursive: true });
    staging = mkdtempSync(join(outDir, ".building-"));
    const staged = builtPaths(staging);
    mkdirSync(staged.server);
    writeFileSync(staged.games, JSON.stringify(games));
    await writeConfig(project, staged.config, sources);
    await writePages(project, staged.client, sources);
    for (const part of PARTS) {
      rmSync(paths[part], { recursive: true, force: true });
      if (existsSync(staged[part])) renameSync(staged[part], paths[part]);
    }
    recordBuild(outDir, project.location, sources, globsOf(project, sources));
  } catch (cause) {
    // The bundler puts the stack of a plugin's error into its own message.
    const message = stripVTControlCharacters(messageOf(cause)).replace(/\n {4}at .*/g, "");
    throw new TickworkError("build-failed", message, { cause });
  } finally {
    if (staging !== undefined) rmSync(staging, { recursive: true, force: true });
  }
}

/** Where a new file would be part of the build: under `public`, and wherever an `import.meta.glob` looks. */
function globsOf({ root }: Project, sources: Set<string>): SourceGlob[] {
  const modules = [...sources].filter(
    (file) => SOURCE_FILE.test(file) && existsSync(file) && statSync(file).isFile(),
  );
  const imported = modules.flatMap((source) =>
    globsIn(source, readFileSync(source, "utf8")).map(({ base, patterns }) => {
      const toRoot = relative(dirname(source), root).replaceAll("\\", "/") || ".";
      const place = (path: string, from: string): string =>
        posix.join(path.startsWith("/") ? toRoot : from, path);
      const placed = (pattern: string): string =>
        pattern.startsWith("**") ? pattern : place(pattern, place(base, "."));
      return {
        source,
        patterns: patterns.map((one) => (one.startsWith("!") ? `!${placed(one.slice(1))}` : placed(one))),
      };
    }),
  );
  const source = resolve(root, "public");
  return existsSync(source) ? [...imported, { source, patterns: ["public/**"] }] : imported;
}

async function writePages({ root, pages }: Project, outDir: string, sources: Set<string>): Promise<void> {
  const candidates = new Set([join(root, "index.html"), ...pages.values()]);
  const input = [...candidates].filter((page): page is string => page !== undefined && existsSync(page));
  if (input.length === 0) return;
  await buildPages({
    root,
    // So that the pages work in any folder, behind any proxy.
    base: "./",
    logLevel: "warn",
    plugins: [...pagePlugins(), noteSources(root, sources)],
    build: { outDir, emptyOutDir: false, chunkSizeWarningLimit: 2000, rolldownOptions: { input } },
  });
}

/** Adds the files that the pages are made of to `sources`. */
function noteSources(root: string, sources: Set<string>): Plugin {
  return {
    name: "tickwork:note-sources",
    configResolved({ configFileDependencies, publicDir }) {
      const copied = existsSync(publicDir) ? sourceFilesIn(publicDir) : [];
      for (const file of [...configFileDependencies, ...copied]) sources.add(file);
    },
    generateBundle(_, bundle) {
      const assets = Object.values(bundle).flatMap((file) =>
        file.type === "asset" ? file.originalFileNames : [],
      );
      for (const id of [...this.getModuleIds(), ...assets]) sources.add(resolve(root, id.split("?")[0]));
      // What a stylesheet imports, and what is small enough to be inlined, stays outside the module graph.
      for (const file of sources) {
        if (!(isCSSRequest(file) || file.endsWith(".html")) || !existsSync(file)) continue;
        for (const [, path] of readFileSync(file, "utf8").matchAll(MENTIONED_FILE))
          sources.add(resolve(dirname(file), path));
      }
    },
  };
}

async function writeConfig({ configFile }: Project, file: string, sources: Set<string>): Promise<void> {
  if (configFile === undefined) return;
  // A project that is run through `npx` or a global install has no Tickwork of its own to import.
  const folders = createRequire(configFile).resolve.paths("tickwork") ?? [];
  const isInstalled = folders.some((folder) => existsSync(join(folder, "tickwork")));
  const ownUrls = [...ownEntryFiles()].map(([name, path]) => [name, pathToFileURL(path).href]);
  await bundleModule({
    input: configFile,
    platform: "node",
    external: (specifier) => !specifier.startsWith(".") && !isAbsolute(specifier),
    transform: SYSTEM_DECORATORS,
    plugins: [{ name: "tickwork:note-sources", moduleParsed: ({ id }) => void sources.add(id) }],
    checks: { configurationFieldConflict: false },
    output: {
      file,
      format: "esm",
      codeSplitting: false,
      keepNames: true,
      paths: isInstalled ? {} : Object.fromEntries(ownUrls),
    },
  });
}
