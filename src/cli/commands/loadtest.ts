import { type Command, InvalidArgumentError, Option } from "commander";
import type { ConnectOptions } from "../../client/connect.ts";
import { wholeNumber } from "../options.ts";

/** Time for the bots' goodbyes to get out. */
const FAREWELL_MS = 200;

interface LoadtestFlags extends Pick<ConnectOptions, "game" | "options" | "transport" | "trustServerCode"> {
  readonly clients: number;
  readonly seconds: number;
  readonly ramp: number;
  readonly perRoom: number;
  readonly prefix: string;
  readonly find?: "quick" | "queue";
  readonly token?: string;
  readonly input?: unknown[];
  readonly event?: unknown[];
  readonly rate: number;
  readonly bot?: string;
  readonly json?: boolean;
}

function json(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError(`It must be JSON, such as '{"x":1}'.`);
  }
}

/** Adds `tickwork loadtest`. */
export function addLoadtestCommand(program: Command): void {
  const jsonList = (text: string, earlier: unknown[] = []): unknown[] => [...earlier, json(text)];
  program
    .command("loadtest")
    .description("play bots on a server of your own, and report how it kept up")
    .argument("<url>", "the server's address, such as http://localhost:3000")
    .option("--clients <count>", "how many bots", wholeNumber(100_000, 1), 40)
    .option("--seconds <count>", "how long to measure, once all have joined", wholeNumber(86_400, 1), 10)
    .option("--ramp <count>", "how many join each second", wholeNumber(10_000, 1), 40)
    .option("--per-room <count>", "how many share a room", wholeNumber(100_000, 1), 4)
    .option("--prefix <text>", "what the rooms' keys start with", "loadtest")
    .addOption(
      new Option("--find <kind>", "let the server choose the rooms")
        .choices(["quick", "queue"])
        .conflicts(["perRoom", "prefix"]),
    )
    .option("--game <name>", "which of the server's games")
    .option("--options <json>", "the rooms' options", json)
    .option("--token <text>", "for authenticate; {n} becomes each bot's number")
    .option("--input <json>", "an input to send; given several, each send takes one at random", jsonList)
    .option("--event <json>", "the same, for events", jsonList)
    .option("--rate <count>", "sends a second, for each bot", wholeNumber(120, 1), 10)
    .addOption(
      new Option("--bot <file>", "a module whose default export plays a client").conflicts([
        "input",
        "event",
        "rate",
      ]),
    )
    .addOption(new Option("--transport <name>", "use this one alone").choices(["websocket", "webtransport"]))
    .option(
      "--trust-server-code",
      "let bots that predict run the game's code from a server on another machine",
    )
    .option("--json", "print the report as JSON")
    .action(loadtest);
}

async function loadtest(url: string, flags: LoadtestFlags): Promise<void> {
  const [{ Swarm }, { loadBot, scriptedBot }, { formatProgress, formatReport, isClean }] = await Promise.all([
    import("../../tools/loadtest/swarm.ts"),
    import("../../tools/loadtest/bots.ts"),
    import("../../tools/loadtest/report.ts"),
  ]);
  const { clients, seconds, game, options, transport, trustServerCode, find, input = [], event = [] } = flags;
  const interruption = new AbortController();
  process.once("SIGINT", () => interruption.abort());
  const { stderr } = process;
  const clearLine = stderr.isTTY ? "\r\x1b[K" : "";
  const report = await new Swarm({
    url,
    clients,
    seconds,
    joinsPerSecond: flags.ramp,
    optionsOf: (index) => ({
      game,
      options,
      transport,
      trustServerCode,
      token: flags.token?.replaceAll("{n}", String(index)),
      // The same keys each run, so that a journal does not gather rooms.
      ...(find ? { find: { kind: find } } : { room: `${flags.prefix}-${Math.floor(index / flags.perRoom)}` }),
    }),
    bot: flags.bot === undefined ? scriptedBot(input, event, flags.rate) : await loadBot(flags.bot),
    onProgress: (progress) => stderr.write(`${clearLine}${formatProgress(progress)}${clearLine ? "" : "\n"}`),
    signal: interruption.signal,
  }).run();
  stderr.write(clearLine);
  console.log(flags.json ? JSON.stringify(report) : formatReport(report));
  // A bot's own timers must not keep the command running.
  setTimeout(() => process.exit(isClean(report) ? 0 : 1), FAREWELL_MS);
}
