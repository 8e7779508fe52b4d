import { type Command, Option } from "commander";
import { TickworkError } from "../../core/errors.ts";
import type { Backup } from "../../runtime/rooms/backups.ts";
import { wholeNumber } from "../options.ts";
import { findConfig, firstGameOf, type StoreFlags, withStore, withStoreOptions } from "../project-store.ts";

interface RestoreFlags extends StoreFlags {
  readonly game?: string;
  readonly all?: boolean;
  readonly before?: string;
  readonly backup?: number;
}

/** Adds `tickwork restore`. */
export function addRestoreCommand(program: Command): void {
  const number = new Option("--backup <number>", "one of the room's backups, by its number in the list");
  withStoreOptions(program.command("restore"))
    .description("put rooms back to their state from before a deploy; with no room, list the backups")
    .argument("[key]", "the room's key")
    .option("--all", "every room of the game")
    .option("--game <name>", "the rooms' game (default: the project's first)")
    .option(
      "--before <code>",
      'the deploy to go back before, if there were several; "restore" undoes a restore',
    )
    .addOption(number.argParser(wholeNumber(Number.MAX_SAFE_INTEGER)).conflicts(["all", "before"]))
    .action(async (key: string | undefined, flags: RestoreFlags) => {
      if (key !== undefined && flags.all)
        throw new TickworkError("bad-flags", "Give either a room's key or --all, and not both.");
      if (key !== undefined || flags.all) return restore(key, flags);
      if ((flags.before ?? flags.backup) !== undefined)
        throw new TickworkError("bad-flags", "Give a room's key, or --all.");
      return list(flags);
    });
}

async function list(flags: RestoreFlags): Promise<void> {
  const { restorableBackups } = await import("../../runtime/maintenance/restore.ts");
  const all = await withStore(await findConfig(flags, false), (store) =>
    restorableBackups(store, Date.now()),
  );
  const backups = all.filter(({ game }) => game === (flags.game ?? game)).sort((a, b) => a.atMs - b.atMs);
  if (backups.length === 0)
    return console.log("There are no backups. One is made at each migration, and kept for 7 days.");
  const rows = [
    ["Game", "Room", "Saved", "Before", "Backup", "Tick", "Bytes"],
    ...backups.map((backup) => {
      const { game, key, before, number, tick, bytes } = backup;
      return [game, JSON.stringify(key), timeOf(backup), before, number, tick, bytes].map(String);
    }),
  ];
  const widths = rows[0].map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column].length), 0),
  );
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join("  ")
        .trimEnd(),
    );
}

async function restore(key: string | undefined, flags: RestoreFlags): Promise<void> {
  const [{ chooseBackups, restorableBackups, restoreRooms }, { nodePorts }, { resolveLimits }, { labelOf }] =
    await Promise.all([
      import("../../runtime/maintenance/restore.ts"),
      import("../../adapters/node/node-ports.ts"),
      import("../../core/protocol/limits.ts"),
      import("../../runtime/rooms/room-key.ts"),
    ]);
  const config = await findConfig(flags, flags.game === undefined || flags.config !== undefined);
  const choice = { game: flags.game ?? firstGameOf(config), key, before: flags.before, number: flags.backup };
  const limits = resolveLimits(config.limits);
  await withStore(config, async (store) => {
    const backups = chooseBackups(await restorableBackups(store, Date.now()), choice);
    if (backups.length === 0)
      return console.log("Each of these rooms has been restored already. Name one to restore it again.");
    await restoreRooms({ ...nodePorts(store, config), limits }, backups, (backup, failure) => {
      if (failure === undefined) return console.log(`Restored ${labelOf(backup)} to ${timeOf(backup)}.`);
      console.error(`Could not restore ${labelOf(backup)}. ${failure}`);
      process.exitCode = 1;
    });
  });
}

function timeOf({ atMs }: Backup): string {
  return new Date(atMs).toISOString().replace(/\.\d+/, "");
}
