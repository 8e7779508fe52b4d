import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";

export const repository = fileURLToPath(new URL("..", import.meta.url));
const builtCli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

interface CliOptions {
  cwd?: string;
  /** In place of this repository's built command. */
  command?: string[];
}

function spawnCli(args: string[], { cwd = repository, command = [process.execPath, builtCli] }: CliOptions) {
  // The command runs as a user's would, with no trace of the test runner.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(VITEST|NODE_ENV|PORT)/.test(name)),
  );
  const child = spawn(command[0], [...command.slice(1), ...args], { cwd, env, detached: true });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  return { child, output: () => output, exited: once(child, "close") };
}

/** Runs `tickwork` to its end. */
export async function runCli(args: string[], options: CliOptions = {}) {
  const { output, exited } = spawnCli(args, options);
  const [code] = await exited;
  return { code, output: output() };
}

/** Starts `tickwork dev` or `tickwork serve`, on a free port unless one is given, and waits for its address. */
export async function startCli(args: string[], options: CliOptions = {}) {
  const { child, output, exited } = spawnCli(
    [
      ...args,
      ...(args.includes("--port") ? [] : ["--port", "0"]),
      // So that no test resumes another's rooms.
      ...(args[0] === "serve" && !args.includes("--data") ? ["--data", ":memory:"] : []),
    ],
    options,
  );
  const url = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", () => {
      const found = /(?:running at|Local:) +(\S+)\n/.exec(stripVTControlCharacters(output()));
      if (found) resolve(found[1]);
    });
    exited.then(() => reject(new Error(`tickwork ended before it served:\n${output()}`)));
  });
  const signal = (name: NodeJS.Signals) => process.kill(-child.pid!, name);
  const stop = async (name: NodeJS.Signals = "SIGTERM") => {
    // The whole group, as npm and npx put a shell between us and the server.
    if (child.exitCode === null && child.signalCode === null) signal(name);
    return (await exited)[0] as number | null;
  };
  return { url, output, signal, stop, pid: child.pid! };
}
