// A project in a temporary folder, with Tickwork laid out as an install would, and its command.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";
import { median } from "../measure.js";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
export const importSource = async (path) => (await runnerImport(join(repository, path))).module;
const { runCli, startCli } = await importSource("e2e/serve.ts");
const command = [process.execPath, "node_modules/tickwork/dist/cli/main.js"];
const isSource = (path) => !/templates.[^\\/]+.(node_modules|dist|\.tickwork)/.test(path);

/** Runs `measure` in a folder that holds `source`: a template's name, or texts by path. */
export async function inProject(source, measure) {
  const cwd = mkdtempSync(join(tmpdir(), "tickwork-bench-"));
  const copy = (from, to) =>
    cpSync(join(repository, from), join(cwd, to), { recursive: true, filter: isSource });
  if (typeof source === "string") copy(`templates/${source}`, ".");
  else
    for (const [path, text] of Object.entries(source)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
  for (const part of ["dist", "templates", "package.json"]) copy(part, `node_modules/tickwork/${part}`);
  for (const name of readdirSync(join(repository, "node_modules")).filter((name) => !name.startsWith(".")))
    symlinkSync(join(repository, "node_modules", name), join(cwd, "node_modules", name), "junction");
  return measure(cwd).finally(() => rmSync(cwd, { recursive: true }));
}

/** Runs `tickwork` to its end, and returns what it printed. */
export async function tickwork(args, cwd) {
  const { code, output } = await runCli(args, { cwd, command });
  if (code !== 0) throw new Error(`tickwork ${args.join(" ")} failed:\n${output}`);
  return output;
}

/** Gives `use` the address of `tickwork dev` or `tickwork serve`, and then stops it. */
export async function running(args, cwd, use) {
  const server = await startCli(args, { cwd, command });
  return use(server.url).finally(server.stop);
}

/** The median time of `timed`, with `prepare` before each run and outside it. */
export async function medianMs(runs, timed, prepare = () => {}) {
  const samples = [];
  for (let run = 0; run < runs; run++) {
    await prepare(run);
    const startMs = performance.now();
    await timed(run);
    samples.push(performance.now() - startMs);
  }
  return median(samples);
}
