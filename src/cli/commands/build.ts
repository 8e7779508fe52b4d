import { join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { build, DEFAULT_OUT } from "../builds.ts";
import { type ProjectFlags, withProjectOptions } from "../options.ts";

/** Adds `tickwork build`. */
export function addBuildCommand(program: Command): void {
  withProjectOptions(program.command("build"))
    .description("build the pages and the games for `tickwork serve`")
    .option("--out <dir>", `where to write (default: ${DEFAULT_OUT} in the project's folder)`)
    .action(async (entry: string | undefined, flags: ProjectFlags & { readonly out?: string }) => {
      const { project, outDir } = await build(entry, flags, "full", ({ root }) =>
        flags.out ? resolve(flags.out) : join(root, DEFAULT_OUT),
      );
      console.log(`Built into ${relative(".", outDir) || "."}`);
      if (![...project.pages.values()].some(Boolean)) {
        console.log("It has no page, as there is no index.html at or above the game.");
      }
    });
}
