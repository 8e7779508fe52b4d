import { Console } from "node:console";
import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { RecordedGames } from "../../adapters/node/loader/recorded-games.ts";
import { messageOf, TickworkError } from "../../core/errors.ts";
import type { Recording } from "../../core/journal/recording.ts";
import { printable } from "../../runtime/logger.ts";
import { configOption, type ProjectFlags } from "../options.ts";
import { findOwnBundles } from "../own-games.ts";

interface ReplayFlags extends ProjectFlags {
  readonly inspect?: boolean;
  readonly at?: number | "end";
  readonly trust?: boolean;
  readonly entry?: string;
}

/** Adds `tickwork replay`. */
export function addReplayCommand(program: Command): void {
  program
    .command("replay")
    .description("run a replay file and check its hashes; exit 1 if one differs")
    .argument("<file>", "a file from `tickwork export`, the devtools or the server")
    .option("--inspect", "say what is in it, and run nothing")
    .addOption(
      new Option("--at <tick>", 'print the state after this tick, or at the "end", as JSON')
        .argParser(parseTick)
        .conflicts("inspect"),
    )
    .option("--trust", "run the code in the file, though it is not this project's own")
    .option("--entry <file>", "this project's game (default: the config's games, or else room.ts or game.ts)")
    .addOption(configOption())
    .action(async (file: string, flags: ReplayFlags) => {
      // What the game logs must not get into the JSON.
      globalThis.console = new Console(process.stderr);
      try {
        process.stdout.write(`${printable(await replay(file, flags))}\n`);
      } catch (error) {
        // Errors quote the file, which must not be able to drive a terminal.
        if (!(error instanceof TickworkError)) throw error;
        throw new TickworkError(error.code, printable(`${file}: ${error.message}`));
      }
    });
}

function parseTick(text: string): number | "end" {
  if (text === "end") return text;
  if (/^(-1|\d+)$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be the number of a tick, or "end".');
}

async function replay(file: string, flags: ReplayFlags): Promise<string> {
  const [{ readRecording }, { formatInfo, formatState, formatVerification }] = await Promise.all([
    import("../../core/journal/recording.ts"),
    import("../replay-report.ts"),
  ]);
  const recording = readRecording(read(file));
  if (flags.inspect) return formatInfo(recording);
  const code = await openWithConsent(recording, flags);
  if (flags.at !== undefined)
    return formatState(recording, code, flags.at === "end" ? recording.lastTick : flags.at);
  return formatVerification(recording, code);
}

function read(file: string): Uint8Array {
  try {
    return readFileSync(file);
  } catch (cause) {
    const { code = "" } = cause as NodeJS.ErrnoException;
    const why = { ENOENT: "There is no such file.", EISDIR: "It is a folder." }[code] ?? messageOf(cause);
    throw new TickworkError("read-failed", `${why} Give the path of a replay.`, { cause });
  }
}

async function openWithConsent(
  recording: Recording,
  { trust, entry, config }: ReplayFlags,
): Promise<RecordedGames> {
  const { openRecordedGames } = await import("../../adapters/node/loader/recorded-games.ts");
  if (trust) return openRecordedGames(recording);
  const hashes = [...recording.codes.keys()];
  const own = await findOwnBundles({ entry, config }, hashes);
  const foreign = hashes.filter((wanted) => !own.some(({ hash }) => hash === wanted));
  const warning = `It holds code that is not this project's current code (${foreign.join(", ")}). Running it is running a program, with all your rights.`;
  if (foreign.length === 0 || (await askConsent(warning))) return openRecordedGames(recording, own);
  throw new TickworkError(
    "untrusted-code",
    `${warning} If you trust its source, pass --trust. --inspect runs nothing.`,
  );
}

async function askConsent(warning: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const { confirm } = await import("@clack/prompts");
  return (
    (await confirm({ message: `${warning} Run it?`, initialValue: false, output: process.stderr })) === true
  );
}
