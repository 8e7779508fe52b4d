import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { displayPath } from "../../adapters/node/loader/places.ts";
import { isPackagePath } from "../../game/bundle.ts";
import { ownManifest } from "../own-package.ts";
import type { ProjectLocation } from "./project.ts";

/** What a build was made from. Paths start at its folder; contents are hashed, as copies do not keep their times. */
interface BuildRecord extends Pick<ProjectLocation, "entry" | "config"> {
  readonly version: string;
  readonly hashes: Readonly<Record<string, string>>;
  readonly globs?: readonly (SourceGlob & { readonly matches: readonly string[] })[];
}

/** Files that a build takes in by pattern. The patterns start at the folder that holds `source`, which asks for them. */
export interface SourceGlob {
  readonly source: string;
  readonly patterns: readonly string[];
}

/** Why a build no longer matches its project, and where that project is. */
export interface Staleness {
  readonly reason: string;
  readonly location: ProjectLocation;
}

const recordPath = (outDir: string): string => join(outDir, "server", "sources.json");

function hashOf(file: string): string | undefined {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return undefined;
  return createHash("sha256").update(readFileSync(file)).digest("base64url");
}

function matchesOf(source: string, patterns: readonly string[], outDir: string): string[] {
  const cwd = dirname(source);
  const ignore = [
    "**/node_modules/**",
    ...patterns.flatMap((one) => (one.startsWith("!") ? one.slice(1) : [])),
  ];
  const wanted = patterns.filter((one) => !one.startsWith("!"));
  return globSync(wanted, { cwd, ignore, expandDirectories: false }).filter((path) =>
    relative(outDir, resolve(cwd, path)).startsWith(".."),
  );
}

/** Notes the author's own files among `sources`, and what their `globs` match. */
export function recordBuild(
  outDir: string,
  location: ProjectLocation,
  sources: Iterable<string>,
  globs: readonly SourceGlob[],
): void {
  const base = realpathSync(outDir);
  const from = (path: string): string => relative(base, realpathSync(path)).replaceAll("\\", "/");
  const own = [...sources].filter(
    (file) => isAbsolute(file) && existsSync(file) && !isPackagePath(from(file)),
  );
  const record = {
    version: ownManifest().version,
    entry: location.entry && from(location.entry),
    config: location.config && from(location.config),
    hashes: Object.fromEntries(own.sort().map((file) => [from(file), hashOf(file)])),
    globs: globs
      .filter(({ source }) => !isPackagePath(from(source)))
      .map(({ source, patterns }) => ({
        source: from(source),
        patterns,
        matches: matchesOf(realpathSync(source), patterns, base),
      })),
  };
  writeFileSync(recordPath(outDir), JSON.stringify(record));
}

/** `undefined` if the build is current. A missing source is no change: deploys often carry the build alone. */
export function stalenessOf(outDir: string): Staleness | undefined {
  if (!existsSync(recordPath(outDir))) return { reason: "it is incomplete", location: {} };
  const record: BuildRecord = JSON.parse(readFileSync(recordPath(outDir), "utf8"));
  const at = (path: string): string => resolve(realpathSync(outDir), path);
  const location = { entry: record.entry && at(record.entry), config: record.config && at(record.config) };
  const changed = Object.entries(record.hashes).find(([path, hash]) => (hashOf(at(path)) ?? hash) !== hash);
  if (changed) return { reason: `${displayPath(at(changed[0]))} has changed`, location };
  for (const { source, patterns, matches } of record.globs ?? []) {
    const known = new Set(matches);
    const added =
      existsSync(at(source)) && matchesOf(at(source), patterns, at(".")).find((path) => !known.has(path));
    if (added) return { reason: `${displayPath(resolve(dirname(at(source)), added))} is new`, location };
  }
  if (record.version === ownManifest().version) return undefined;
  return { reason: `Tickwork ${record.version} made it`, location };
}
