import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { build, DEFAULT_OUT } from "./build.ts";
import {
  announce,
  closeOnSignal,
  hostOf,
  type ListenFlags,
  withGrace,
  withListenOptions,
} from "./options.ts";

/** Adds `tickwork serve`. */
export function addServeCommand(program: Command): void {
  withListenOptions(program.command("serve"))
    .description(
      `serve a build (default: ${DEFAULT_OUT}) for production; given a source entry, build it first`,
    )
    .action(async (entry: string | undefined, flags: ListenFlags) => {
      const [{ builtPaths, readBuild }, { GameServer }] = await Promise.all([
        import("../tooling/project/built-server.ts"),
        import("../server/game-server.ts"),
      ]);
      const folder = resolve(entry ?? DEFAULT_OUT);
      const isBuilt = flags.config === undefined && existsSync(builtPaths(folder).games);
      if (isBuilt) console.log(`Serving the build in ${folder}`);
      const fresh = isBuilt ? undefined : await build(entry, flags, temporaryFolder);
      const { options, games } = await readBuild(fresh?.outDir ?? folder, fresh?.project.config);
      const server = new GameServer(withGrace(options, flags));
      const url = await server.listen({ port: flags.port, host: hostOf(flags) });
      announce(url, Object.fromEntries(Object.entries(games).map(([name, { page }]) => [name, page])));
      closeOnSignal(() => server.close());
    });
}

function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "tickwork-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
