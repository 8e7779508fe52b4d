// Commands as a user runs them: with the system's own Node and npm.
import { execFile } from "node:child_process";
import { delimiter } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { startCli } from "./serve.ts";

// `npm run` puts this repository's newer Node on the PATH, and its own settings in the environment.
process.env.PATH = process.env
  .PATH!.split(delimiter)
  .filter((folder) => !folder.includes("node_modules"))
  .join(delimiter);
for (const name of Object.keys(process.env))
  if (/^(npm_(?!config_(registry|cache|userconfig|.*proxy|cafile))|NODE$|NODE_ENV|VITEST)/.test(name))
    delete process.env[name];
Object.assign(process.env, { npm_config_prefer_offline: "true", npm_config_audit: "false", NO_COLOR: "1" });

export async function run(cwd: string, command: string, ...rest: string[]) {
  const [program, ...args] = [...command.split(" "), ...rest];
  const { stdout, stderr } = await promisify(execFile)(program, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout + stderr;
}

export async function start(cwd: string, command: string) {
  const [program, ...args] = command.split(" ");
  const server = await startCli(args, { cwd, command: [program] });
  onTestFinished(async () => void (await server.stop()));
  return server;
}
