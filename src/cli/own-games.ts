import { existsSync, readFileSync } from "node:fs";
import { TickworkError } from "../core/errors.ts";
import type { GameBundle } from "../game/bundle.ts";
import type { BuiltGames } from "../tools/project/built-server.ts";
import type { Project, ProjectLocation } from "../tools/project/project.ts";
import { DEFAULT_OUT } from "./builds.ts";

/** The project in the working folder, if there is one. One that is named must exist. */
export async function findProject(location: ProjectLocation): Promise<Project | undefined> {
  const { openProject } = await import("../tools/project/project.ts");
  return openProject(location).catch((error) => {
    const isNamed = location.entry !== undefined || location.config !== undefined;
    if (!isNamed && error instanceof TickworkError && error.code === "no-entry") return undefined;
    throw error;
  });
}

/** The games of the build in the working folder: all that a deployment has. */
export async function findBuiltGames(): Promise<BuiltGames> {
  const { builtPaths } = await import("../tools/project/built-server.ts");
  const { games } = builtPaths(DEFAULT_OUT);
  return existsSync(games) ? JSON.parse(readFileSync(games, "utf8")) : {};
}

/** The project's own code: as it was last built and, if that lacks any of `hashes`, as its sources are now. */
export async function findOwnBundles(
  location: ProjectLocation,
  hashes: readonly string[],
): Promise<GameBundle[]> {
  const bundles = Object.values(await findBuiltGames()).map(({ bundle }) => bundle);
  if (hashes.every((wanted) => bundles.some(({ hash }) => hash === wanted))) return bundles;
  const [project, { gamesOf }, { buildBundle }] = await Promise.all([
    findProject(location),
    import("../runtime/config.ts"),
    import("../tools/bundle/build-bundle.ts"),
  ]);
  for (const { entry } of gamesOf(project?.config ?? {}).values()) bundles.push(await buildBundle(entry));
  return bundles;
}
