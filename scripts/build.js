// Builds dist/ beside the old one and swaps it in, so a failed build leaves a working package.
import { execSync } from "node:child_process";
import { chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { bundleMath } from "./bundle-math.js";

const staging = `dist.${process.pid}`;
try {
  execSync(`tsc -p tsconfig.build.json --outDir ${staging}`, { stdio: "inherit" });
  await bundleMath(staging);
  if (existsSync(`${staging}/cli/main.js`)) chmodSync(`${staging}/cli/main.js`, 0o755);
  rmSync("dist", { recursive: true, force: true });
  renameSync(staging, "dist");
} finally {
  rmSync(staging, { recursive: true, force: true });
}
