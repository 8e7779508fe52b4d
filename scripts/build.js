// Builds dist/ beside the old one and swaps it in, so a failed build leaves a working package.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { bundleDevtools } from "./bundle-devtools.js";
import { bundleMath } from "./bundle-math.js";
import { bundleTimelines } from "./bundle-timelines.js";
import { unwrapImports } from "./unwrap-imports.js";

const staging = `dist.${process.pid}`;
try {
  const tsc = spawn(`tsc -p tsconfig.build.json --outDir ${staging}`, { stdio: "inherit", shell: true });
  const compiled = once(tsc, "close");
  await bundleDevtools(staging).finally(() => compiled);
  if (tsc.exitCode !== 0) throw new Error("tsc failed.");
  await bundleMath(staging);
  unwrapImports(staging);
  await bundleTimelines(staging);
  if (existsSync(`${staging}/cli/main.js`)) chmodSync(`${staging}/cli/main.js`, 0o755);
  rmSync("dist", { recursive: true, force: true });
  renameSync(staging, "dist");
} finally {
  rmSync(staging, { recursive: true, force: true });
}
