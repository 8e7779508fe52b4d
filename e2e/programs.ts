import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

function isExecutable(path: string) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The path of a program that a test needs. Without it the test is skipped, except in CI, where it fails. */
export function findProgram(names: string[], debianPackage: string) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const found = names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
  if (found) return found;
  const advice = `${names[0]} is not on PATH. Install it with: apt-get install ${debianPackage}`;
  if (process.env.CI) throw new Error(advice);
  process.stderr.write(`Skipping tests: ${advice}\n`);
  return undefined;
}
