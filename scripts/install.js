// Installs each named folder's dependencies unless they are already current,
// so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";

const modifiedMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const folders = process.argv.length > 2 ? process.argv.slice(2) : ["."];

for (const cwd of folders) {
  const installedMs = modifiedMs(join(cwd, "node_modules/.package-lock.json"));
  if (installedMs < modifiedMs(join(cwd, "package-lock.json"))) {
    execSync("npm ci --include=dev --ignore-scripts", { cwd, stdio: "inherit" });
  }
}
