// Installs each named folder's dependencies unless they are already current,
// so that `npm start` and `npm test` work on a fresh clone.
import { execSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";

const modifiedMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const folders = process.argv.length > 2 ? process.argv.slice(2) : ["."];

for (const cwd of folders) {
  const installedMs = modifiedMs(join(cwd, "node_modules/.package-lock.json"));
  if (installedMs < modifiedMs(join(cwd, "package-lock.json"))) {
    execSync("npm ci --include=dev --ignore-scripts", { cwd, stdio: "inherit" });
  }
  // npm scripts run on the pinned Node, which WebTransport needs. Its install script is the only one that we run.
  const pinnedNode = join(cwd, "node_modules/node");
  if (existsSync(pinnedNode) && !existsSync(join(pinnedNode, "bin/node"))) {
    execSync("npm rebuild node", { cwd, stdio: "inherit" });
  }
}
