import { existsSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Command, Option } from "commander";
import { messageOf, TickworkError } from "../../errors.ts";
import type { Config } from "../../server/config.ts";
import type { Store } from "../../server/store/store.ts";
import { DEFAULT_OUT } from "../builds.ts";
import { configOption, type ProjectFlags } from "../options.ts";
import { findBuiltGames, findProject } from "../own-games.ts";

interface ExportFlags extends ProjectFlags, Pick<Config, "data" | "redis"> {
  readonly game?: string;
  readonly id?: string;
  readonly out?: string;
  readonly force?: boolean;
}

/** Adds `tickwork export`. */
export function addExportCommand(program: Command): void {
  program
    .command("export")
    .description("save a room's recording as a replay file, straight from the journal")
    .argument("[key]", "the room's key; the latest room to have had it, ended or not (default: main)")
    .option("--game <name>", "the room's game (default: the project's first)")
    .addOption(new Option("--id <roomId>", "a room by its id, in place of a key").conflicts("game"))
    .option("-o, --out <file>", "where to write (default: <game>-<key>.replay)")
    .option("--force", "replace that file if it exists")
    .option("--data <dir>", "the journal's folder (default: the config's, or else .tickwork)")
    .addOption(new Option("--redis <url>", "read a cluster's journal").env("TICKWORK_REDIS"))
    .addOption(configOption())
    .action(async (key: string | undefined, flags: ExportFlags) => {
      if (key !== undefined && flags.id !== undefined)
        throw new TickworkError("bad-flags", "Give either a room's key or --id, and not both.");
      const { exportRecording, replayFileName } = await import("../../server/admin/recordings.ts");
      // Redis may be named by the environment alone.
      const place = flags.data === undefined ? { redis: flags.redis } : { data: flags.data };
      const isPlaced = flags.data !== undefined || flags.redis !== undefined;
      const config = isPlaced && (flags.game ?? flags.id) !== undefined ? {} : await findConfig(flags);
      const room = flags.id ?? { game: flags.game ?? firstGameOf(config), key: key ?? "main" };
      const store = await openStore(isPlaced ? place : config);
      const bytes = await exportRecording(store, room).finally(() => store.close());
      const file = flags.out ?? replayFileName(room);
      save(file, bytes, flags.force);
      console.log(`Wrote ${file} (${bytes.length} bytes). It holds the room's secrets and the game's code.`);
    });
}

async function findConfig({ config }: ProjectFlags): Promise<Config<unknown>> {
  const project = await findProject({ config });
  if (project) return project.config;
  if (Object.keys(await findBuiltGames()).length === 0) return {};
  const { readBuild } = await import("../../tooling/project/built-server.ts");
  return (await readBuild(resolve(DEFAULT_OUT))).options;
}

function firstGameOf({ games = {} }: Config<unknown>): string {
  const [name] = Object.keys(games);
  if (name !== undefined) return name;
  throw new TickworkError("no-entry", "There is no game in this folder. Name the room's game with --game.");
}

async function openStore({ redis, data }: Pick<Config, "data" | "redis">): Promise<Store> {
  if (redis !== undefined) return (await import("../../server/store/redis-store.ts")).openRedisStore(redis);
  const { DEFAULT_DATA, JOURNAL_FILE, openSqliteStore } = await import("../../server/store/sqlite-store.ts");
  const folder = data ?? DEFAULT_DATA;
  if (existsSync(join(folder, JOURNAL_FILE))) return openSqliteStore(folder);
  throw new TickworkError(
    "no-journal",
    `There is no journal in ${resolve(folder)}. Give the server's --data or --redis. Under \`dev\`, save a replay from the devtools.`,
  );
}

function save(file: string, bytes: Uint8Array, replaces = false): void {
  try {
    writeFileSync(file, bytes, { flag: replaces ? "w" : "wx", mode: 0o600 });
  } catch (cause) {
    const exists = (cause as NodeJS.ErrnoException).code === "EEXIST";
    const why = exists ? "it exists. Choose another with --out, or pass --force" : messageOf(cause);
    throw new TickworkError("write-failed", `Cannot write ${file}: ${why}.`, { cause });
  }
}
