import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, parse, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { TickworkError } from "../../core/errors.ts";
import { type Config, gamesOf } from "../../runtime/config.ts";
import { loadConfig } from "./config-file.ts";
import { findProjectSchemas, findSchemas, generateAll } from "./schemas.ts";

const CONFIG_NAMES = ["ts", "mts", "js", "mjs"].map((extension) => `tickwork.config.${extension}`);
const ENTRY_PATHS = ["", "src/"].flatMap((folder) =>
  ["room.ts", "game.ts", "room.js", "game.js"].map((name) => folder + name),
);

/** Where a project is, as a command line says it. Relative paths start from `cwd`. */
export interface ProjectLocation {
  readonly entry?: string;
  readonly config?: string;
  readonly cwd?: string;
}

/** A folder of games, with its generated code up to date. */
export interface Project {
  readonly root: string;
  readonly configFile: string | undefined;
  /** What opens it again, from any folder. */
  readonly location: ProjectLocation;
  /** With every game listed, by the absolute path of its entry. */
  readonly config: Config;
  readonly schemas: readonly string[];
  /** Each game's `index.html`, if it has one. */
  readonly pages: ReadonlyMap<string, string | undefined>;
}

/** The folder that holds a project's page and config. */
function rootOf({ entry, config, cwd = "." }: ProjectLocation): string {
  if (config !== undefined) return dirname(existingFile(resolve(cwd, config), "config"));
  const base = realpathSync(cwd);
  if (entry === undefined) return base;
  const folders = foldersAbove(existingFile(resolve(cwd, entry), "game"), base);
  const holding = (names: readonly string[]): string | undefined =>
    folders.find((folder) => findIn(folder, names));
  return holding(["index.html", "package.json", ...CONFIG_NAMES]) ?? folders[0];
}

/** Finds a project's games and config, and runs codegen for its worlds. */
export async function openProject(location: ProjectLocation, root = rootOf(location)): Promise<Project> {
  const cwd = location.cwd ?? ".";
  const configFile =
    location.config === undefined
      ? findIn(root, CONFIG_NAMES)
      : existingFile(resolve(cwd, location.config), "config");
  // A config may import generated classes.
  const rootSchemas = findProjectSchemas(root);
  await generateAll(rootSchemas);
  const given = configFile === undefined ? {} : await loadConfig(configFile);

  let games = [...gamesOf(given)].map(
    ([name, game]) => [name, { ...game, entry: existingFile(pathOf(game.entry, root), "game") }] as const,
  );
  if (location.entry !== undefined || games.length === 0) {
    const entry =
      location.entry === undefined ? findEntry(root) : existingFile(resolve(cwd, location.entry), "game");
    games = [games.find(([, game]) => game.entry === entry) ?? [nameOf(entry), { entry }]];
  }
  const folders = games.flatMap(([, { entry }]) => foldersAbove(entry, root));
  const gameSchemas = findSchemas(folders).filter((schema) => !rootSchemas.includes(schema));
  await generateAll(gameSchemas);
  const pageOf = (entry: string): string | undefined =>
    foldersAbove(entry, root)
      .filter((folder) => isWithin(folder, root))
      .map((folder) => findIn(folder, ["index.html"]))
      .find(Boolean) ?? findIn(root, ["index.html"]);
  return {
    root,
    configFile,
    location: {
      entry: location.entry !== undefined || configFile === undefined ? games[0][1].entry : undefined,
      config: configFile,
    },
    config: { ...given, games: Object.fromEntries(games) },
    schemas: [...rootSchemas, ...gameSchemas],
    pages: new Map(games.map(([name, { entry }]) => [name, pageOf(entry)])),
  };
}

/** The URL path of each game's page, from the server's address. */
export function pagePaths({ root, pages }: Project): Record<string, string> {
  const urlPathOf = (page: string | undefined): string => {
    const folders = page === undefined ? [] : relative(root, dirname(page)).split(sep).filter(Boolean);
    return `/${folders.map((folder) => `${encodeURIComponent(folder)}/`).join("")}`;
  };
  return Object.fromEntries([...pages].map(([name, page]) => [name, urlPathOf(page)]));
}

function pathOf(entry: string | URL, root: string): string {
  return entry instanceof URL ? fileURLToPath(entry) : resolve(root, entry);
}

/** A game that no config names is called after its file, so that two in one folder keep their rooms apart. */
function nameOf(entry: string): string {
  return parse(entry)
    .name.replace(/[^\w-]/g, "_")
    .replace(/^(?![A-Za-z])/, "game-");
}

function findEntry(root: string): string {
  const entry = findIn(root, ENTRY_PATHS);
  if (entry !== undefined) return realpathSync(entry);
  throw new TickworkError(
    "no-entry",
    `There is no room.ts or game.ts in ${root} or its src folder. Write one, or give the path of your game's entry.`,
  );
}

function findIn(folder: string, names: readonly string[]): string | undefined {
  return names.map((name) => join(folder, name)).find((path) => existsSync(path));
}

function existingFile(path: string, what: "game" | "config"): string {
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return realpathSync(path);
  const example = what === "game" ? "the game's entry, such as room.ts" : "a tickwork.config.ts";
  throw new TickworkError(
    "no-entry",
    `${path} ${found ? "is a folder" : "does not exist"}. Give the path of ${example}.`,
  );
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}${sep}`.startsWith(join(folder, sep));
}

/** A file's folder and those above it, as far as `top` or the nearest package.json. */
function foldersAbove(file: string, top: string): string[] {
  const folders = [dirname(file)];
  const isInside = isWithin(file, top);
  for (let folder = folders[0]; folder !== top && !findIn(folder, ["package.json"]); folders.push(folder)) {
    if (dirname(folder) === folder) return [folders[0]];
    folder = dirname(folder);
    if (!isInside && folders.length > 2) return [folders[0]];
  }
  return folders;
}
