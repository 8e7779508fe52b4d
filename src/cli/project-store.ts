import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Command, Option } from "commander";
import { TickworkError } from "../core/errors.ts";
import type { Config } from "../runtime/config.ts";
import type { Store } from "../runtime/store.ts";
import { DEFAULT_OUT } from "./builds.ts";
import { configOption, type ProjectFlags } from "./options.ts";
import { findBuiltGames, findProject } from "./own-games.ts";

export interface StoreFlags extends ProjectFlags, Pick<Config, "data" | "redis"> {}

/** Adds the flags of a command that works straight on a server's journal. */
export function withStoreOptions(command: Command): Command {
  return command
    .option("--data <dir>", "the journal's folder (default: the config's, or else .tickwork)")
    .addOption(new Option("--redis <url>", "a cluster's journal").env("TICKWORK_REDIS"))
    .addOption(configOption());
}

/** The project's config, with the journal that the flags name. If they name one, it is only read if `needsProject`. */
export async function findConfig(flags: StoreFlags, needsProject: boolean): Promise<Config<unknown>> {
  const { data, redis } = flags;
  if (data === undefined && redis === undefined) return readConfig(flags);
  // Redis may be named by the environment alone.
  return {
    ...(needsProject ? await readConfig(flags) : {}),
    data,
    redis: data === undefined ? redis : undefined,
  };
}

async function readConfig({ config }: ProjectFlags): Promise<Config<unknown>> {
  const project = await findProject({ config });
  if (project) return project.config;
  if (Object.keys(await findBuiltGames()).length === 0) return {};
  const { readBuild } = await import("../tools/project/built-server.ts");
  return (await readBuild(resolve(DEFAULT_OUT))).options;
}

export function firstGameOf({ games = {} }: Config<unknown>): string {
  const [name] = Object.keys(games);
  if (name !== undefined) return name;
  throw new TickworkError("no-entry", "There is no game in this folder. Name the room's game with --game.");
}

/** Runs `work` on a journal that exists already, and closes it. */
export async function withStore<Result>(
  config: Config<unknown>,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = await openStore(config);
  return work(store).finally(() => store.close());
}

async function openStore({ redis, data }: Config<unknown>): Promise<Store> {
  if (redis !== undefined)
    return (await import("../adapters/stores/redis/redis-store.ts")).openRedisStore(redis);
  const { DEFAULT_DATA, JOURNAL_FILE, openSqliteStore } = await import(
    "../adapters/stores/sqlite/sqlite-store.ts"
  );
  const folder = data ?? DEFAULT_DATA;
  if (existsSync(join(folder, JOURNAL_FILE))) return openSqliteStore(folder);
  throw new TickworkError(
    "no-journal",
    `There is no journal in ${resolve(folder)}. Give the server's --data or --redis. Under \`dev\`, save a replay from the devtools.`,
  );
}
