import { type Command, Option } from "commander";
import type { LogOptions } from "../../adapters/node/operations/log.ts";
import { TickworkError } from "../../core/errors.ts";
import { type Config, MOST_WORKERS } from "../../runtime/config.ts";
import { DEFAULT_OUT, findBuild } from "../builds.ts";
import {
  hostOf,
  type ListenFlags,
  trustProxyOption,
  wholeNumber,
  withGrace,
  withListenOptions,
} from "../options.ts";
import { announce, closeOnSignal } from "../running.ts";

interface ServeFlags
  extends ListenFlags,
    Pick<Config, "data" | "redis" | "publicUrl" | "privateUrl" | "trustProxy" | "deployId" | "workers"> {
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly logLevel: LogOptions["level"];
  readonly logFormat?: LogOptions["format"];
}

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
    .addOption(
      new Option("--private-url <url>", "where other nodes reach this one (default: where it listens)").env(
        "TICKWORK_PRIVATE_URL",
      ),
    )
    .addOption(
      new Option("--deploy-id <name>", "names this deploy; a new name rolls a cluster back to this code").env(
        "TICKWORK_DEPLOY_ID",
      ),
    )
    .addOption(
      new Option("--workers <count>", "processes that run rooms; 0 for none (default: as the load asks)")
        .argParser(wholeNumber(MOST_WORKERS))
        .env("TICKWORK_WORKERS"),
    )
    .option("--tls-cert <file>", "serve HTTPS with this PEM certificate chain")
    .option("--tls-key <file>", "its private key")
    .addOption(trustProxyOption())
    .addOption(
      new Option("--log-level <level>", "the least that is logged")
        .choices(["info", "warn", "error", "silent"])
        .default("info")
        .env("TICKWORK_LOG_LEVEL"),
    )
    .addOption(
      new Option("--log-format <format>", "(default: text in a terminal, and else json)").choices([
        "json",
        "text",
      ]),
    )
    .action(async (entry: string | undefined, flags: ServeFlags) => {
      const givenTls = tlsOf(flags);
      const [{ readBuild }, { GameServer }, { checkConfig }, { createLog }] = await Promise.all([
        import("../../tools/project/built-server.ts"),
        import("../../adapters/node/game-server.ts"),
        import("../../tools/server/check-config.ts"),
        import("../../adapters/node/operations/log.ts"),
      ]);
      const built = await findBuild(entry, flags);
      const { options, games } = await readBuild(built.outDir, built.config);
      const { data = options.data, redis = options.redis, publicUrl = options.publicUrl } = flags;
      const { privateUrl = options.privateUrl } = flags;
      const storage = { data, redis, publicUrl, privateUrl, deployId: flags.deployId || options.deployId };
      checkConfig(storage, "tickwork serve");
      const { trustProxy = options.trustProxy, logFormat = process.stderr.isTTY ? "text" : "json" } = flags;
      const logger = createLog({ level: flags.logLevel, format: logFormat });
      const tls = givenTls ?? options.tls;
      const server = await GameServer.start({
        ...withGrace(options, flags),
        ...storage,
        trustProxy,
        tls,
        workers: flags.workers ?? options.workers,
        logger,
      });
      closeOnSignal(async () => {
        logger.info("Stopping: saving the rooms and handing them over.");
        await server.close();
        logger.info("Stopped.");
      });
      const url = await server.listen({ port: flags.port, host: hostOf(flags) });
      announce(url, Object.fromEntries(Object.entries(games).map(([name, { page }]) => [name, page])));
    });
}

function tlsOf({ tlsCert: cert, tlsKey: key }: ServeFlags): Config["tls"] {
  if (cert !== undefined && key !== undefined) return { cert, key };
  if (cert === key) return undefined;
  throw new TickworkError("bad-config", "--tls-cert and --tls-key go together. Give both.");
}
