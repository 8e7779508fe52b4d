import type { Command } from "commander";
import { DEFAULT_OUT } from "./build.ts";
import { findBuild } from "./find-build.ts";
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
      const [{ readBuild }, { GameServer }] = await Promise.all([
        import("../tooling/project/built-server.ts"),
        import("../server/game-server.ts"),
      ]);
      const built = await findBuild(entry, flags);
      const { options, games } = await readBuild(built.outDir, built.config);
      const server = new GameServer(withGrace(options, flags));
      const url = await server.listen({ port: flags.port, host: hostOf(flags) });
      announce(url, Object.fromEntries(Object.entries(games).map(([name, { page }]) => [name, page])));
      closeOnSignal(() => server.close());
    });
}
