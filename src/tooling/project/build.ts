import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { build as bundleModule } from "rolldown";
import { build as buildPages } from "vite";
import { loadGame } from "../../bundle/load-game.ts";
import { assertHealthy } from "../../doctor/check-up.ts";
import { messageOf, TickworkError } from "../../errors.ts";
import { gamesOf } from "../../server/config.ts";
import { pagePlugins } from "../vite/page-plugins.ts";
import { type BuiltGames, builtPaths } from "./built-server.ts";
import { type Project, pagePaths } from "./project.ts";

/** Builds a project's games, pages and config into `outDir`. An earlier build stays until the games have passed. */
export async function buildProject(
  project: Project,
  outDir: string,
  report: (text: string) => void,
): Promise<void> {
  const paths = builtPaths(outDir);
  const isOccupied = [paths.client, paths.server].some(
    (folder) => existsSync(folder) && readdirSync(folder).length > 0,
  );
  if (isOccupied && !existsSync(paths.games)) {
    const advice = "Move them, or build elsewhere with --out.";
    throw new TickworkError(
      "bad-out",
      `${outDir} has a client or server folder that no build made. ${advice}`,
    );
  }
  const pages = pagePaths(project);
  const games: Record<string, BuiltGames[string]> = {};
  for (const [name, { entry }] of gamesOf(project.config)) {
    const loaded = await loadGame(entry);
    report(`${name}: ${assertHealthy(loaded)}`);
    // The built server has no use for this machine's paths.
    games[name] = { bundle: { ...loaded.bundle, entry: basename(entry), files: [] }, page: pages[name] };
  }
  for (const folder of [paths.client, paths.server]) rmSync(folder, { recursive: true, force: true });
  mkdirSync(paths.server, { recursive: true });
  writeFileSync(paths.games, JSON.stringify(games));
  try {
    await Promise.all([writePages(project, paths.client), writeConfig(project, paths.config)]);
  } catch (cause) {
    // Half a build must not be served.
    for (const folder of [paths.client, paths.server]) rmSync(folder, { recursive: true, force: true });
    throw new TickworkError("build-failed", stripVTControlCharacters(messageOf(cause)), { cause });
  }
}

async function writePages({ root, pages }: Project, outDir: string): Promise<void> {
  const candidates = new Set([join(root, "index.html"), ...pages.values()]);
  const input = [...candidates].filter((page): page is string => page !== undefined && existsSync(page));
  if (input.length === 0) return;
  await buildPages({
    root,
    // So that the pages work in any folder, behind any proxy.
    base: "./",
    logLevel: "warn",
    plugins: pagePlugins(),
    build: { outDir, emptyOutDir: false, chunkSizeWarningLimit: 2000, rolldownOptions: { input } },
  });
}

async function writeConfig({ configFile }: Project, file: string): Promise<void> {
  if (configFile === undefined) return;
  await bundleModule({
    input: configFile,
    platform: "node",
    external: (specifier) => !specifier.startsWith(".") && !isAbsolute(specifier),
    transform: { decorator: { legacy: true, emitDecoratorMetadata: true } },
    output: { file, format: "esm", codeSplitting: false, keepNames: true },
  });
}
