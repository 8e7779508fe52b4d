import { join, relative, resolve } from "node:path";
import type { Command } from "commander";
import type { Project } from "../tooling/project/project.ts";
import { type ProjectFlags, withProjectOptions } from "./options.ts";

export const DEFAULT_OUT = "dist";

/** Builds a project for production, into the folder that `outDirOf` picks. */
export async function build(
  entry: string | undefined,
  { config }: ProjectFlags,
  outDirOf: (project: Project) => string,
): Promise<{ readonly project: Project; readonly outDir: string }> {
  // Vite builds React's slow development version under any other value.
  process.env.NODE_ENV = "production";
  const [{ openProject }, { buildProject }] = await Promise.all([
    import("../tooling/project/project.ts"),
    import("../tooling/project/build.ts"),
  ]);
  const project = await openProject({ entry, config });
  const outDir = outDirOf(project);
  await buildProject(project, outDir, console.log);
  return { project, outDir };
}

/** Adds `tickwork build`. */
export function addBuildCommand(program: Command): void {
  withProjectOptions(program.command("build"))
    .description("build the pages and the games for `tickwork serve`")
    .option("--out <dir>", `where to write (default: ${DEFAULT_OUT} in the project's folder)`)
    .action(async (entry: string | undefined, flags: ProjectFlags & { readonly out?: string }) => {
      const { project, outDir } = await build(entry, flags, ({ root }) =>
        flags.out ? resolve(flags.out) : join(root, DEFAULT_OUT),
      );
      console.log(`Built into ${relative(".", outDir) || "."}`);
      if (![...project.pages.values()].some(Boolean)) {
        console.log("It has no page, as there is no index.html at or above the game.");
      }
    });
}
