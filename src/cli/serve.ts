import { type Command, Option } from "commander";
import type { Config } from "../server/config.ts";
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

type ServeFlags = ListenFlags & Pick<Config, "data" | "redis" | "publicUrl">;

/** Adds `tickwork serve`. */
export function addServeCommand(program: Command): void {
  withListenOptions(program.command("serve"))
    .description(
      `serve a build (default: ${DEFAULT_OUT}) for production; given a source entry, build it first`,
    )
    .option("--data <dir>", "the journal's folder (default: .tickwork in the working folder)")
    .addOption(
      new Option("--redis <url>", "join a cluster, with the journal in this Redis or Valkey").env(
        "TICKWORK_REDIS",
      ),
    )
    .addOption(
      new Option("--public-url <url>", "where clients reach this very node of a cluster").env(
        "TICKWORK_PUBLIC_URL",
      ),
    )
    .action(async (entry: string | undefined, flags: ServeFlags) => {
      const [{ readBuild }, { GameServer }, { checkConfig }] = await Promise.all([
        import("../tooling/project/built-server.ts"),
        import("../server/game-server.ts"),
        import("../server/config.ts"),
      ]);
      const built = await findBuild(entry, flags);
      const { options, games } = await readBuild(built.outDir, built.config);
      const { data = options.data, redis = options.redis, publicUrl = options.publicUrl } = flags;
      const storage = { data, redis, publicUrl };
      checkConfig(storage, "tickwork serve");
      const server = await GameServer.start({ ...withGrace(options, flags), ...storage });
      const url = await server.listen({ port: flags.port, host: hostOf(flags) });
      announce(url, Object.fromEntries(Object.entries(games).map(([name, { page }]) => [name, page])));
      closeOnSignal(() => server.close());
    });
}
