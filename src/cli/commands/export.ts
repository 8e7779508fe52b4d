import { writeFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { messageOf, TickworkError } from "../../core/errors.ts";
import { findConfig, firstGameOf, type StoreFlags, withStore, withStoreOptions } from "../project-store.ts";

interface ExportFlags extends StoreFlags {
  readonly game?: string;
  readonly id?: string;
  readonly out?: string;
  readonly force?: boolean;
}

/** Adds `tickwork export`. */
export function addExportCommand(program: Command): void {
  withStoreOptions(program.command("export"))
    .description("save a room's recording as a replay file, straight from the journal")
    .argument("[key]", "the room's key; the latest room to have had it, ended or not (default: main)")
    .option("--game <name>", "the room's game (default: the project's first)")
    .addOption(new Option("--id <roomId>", "a room by its id, in place of a key").conflicts("game"))
    .option("-o, --out <file>", "where to write (default: <game>-<key>.replay)")
    .option("--force", "replace that file if it exists")
    .action(async (key: string | undefined, flags: ExportFlags) => {
      if (key !== undefined && flags.id !== undefined)
        throw new TickworkError("bad-flags", "Give either a room's key or --id, and not both.");
      const { exportRecording, replayFileName } = await import("../../runtime/maintenance/recordings.ts");
      const config = await findConfig(flags, (flags.game ?? flags.id) === undefined);
      const room = flags.id ?? { game: flags.game ?? firstGameOf(config), key: key ?? "main" };
      const bytes = await withStore(config, (store) => exportRecording(store, room));
      const file = flags.out ?? replayFileName(room);
      save(file, bytes, flags.force);
      console.log(`Wrote ${file} (${bytes.length} bytes). It holds the room's secrets and the game's code.`);
    });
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
