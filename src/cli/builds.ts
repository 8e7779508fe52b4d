import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Config } from "../runtime/config.ts";
import type { Project } from "../tools/project/project.ts";
import type { ProjectFlags } from "./options.ts";

export const DEFAULT_OUT = "dist";

/** Builds a project for production, into the folder that `outDirOf` picks. */
export async function build(
  entry: string | undefined,
  { config }: ProjectFlags,
  examination: "full" | "short",
  outDirOf: (project: Project) => string,
): Promise<{ readonly project: Project; readonly outDir: string }> {
  // Vite builds React's slow development version under any other value.
  process.env.NODE_ENV = "production";
  const [{ openProject }, { buildProject }] = await Promise.all([
    import("../tools/project/project.ts"),
    import("../tools/project/build.ts"),
  ]);
  const project = await openProject({ entry, config });
  const outDir = outDirOf(project);
  await buildProject(project, outDir, console.log, examination);
  return { project, outDir };
}

/** The build that `serve` should run: one that is named or still current, or else a fresh one with its config. */
export async function findBuild(
  entry: string | undefined,
  { config }: ProjectFlags,
): Promise<{ readonly outDir: string; readonly config?: Config }> {
  const [{ builtPaths }, { stalenessOf }] = await Promise.all([
    import("../tools/project/built-server.ts"),
    import("../tools/project/build-record.ts"),
  ]);
  const outDir = resolve(entry ?? DEFAULT_OUT);
  if (config !== undefined || !existsSync(builtPaths(outDir).games)) return buildAfresh(entry, config);
  const stale = stalenessOf(outDir);
  if (stale)
    console.warn(`The build in ${outDir} is out of date: ${stale.reason}. \`tickwork build\` renews it.`);
  if (stale && entry === undefined) {
    console.log("Serving the sources in its place.");
    return buildAfresh(stale.location.entry, stale.location.config);
  }
  console.log(`Serving the build in ${outDir}`);
  return { outDir };
}

async function buildAfresh(
  entry: string | undefined,
  config: string | undefined,
): ReturnType<typeof findBuild> {
  const { outDir, project } = await build(entry, { config }, "short", () => {
    const folder = mkdtempSync(join(tmpdir(), "tickwork-"));
    process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
    return folder;
  });
  return { outDir, config: project.config };
}
