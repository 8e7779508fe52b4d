import { readFileSync, statSync } from "node:fs";
import { parse } from "dotenv";

/** Vite reads these itself, and lets other files override them. */
const VITES_OWN = /^(VITE_|NODE_ENV$)/;

/** Adds the variables of the working folder's `.env`, if there is one, to those that are not set already. */
export function loadEnvFile(file = ".env", variables = process.env): void {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return;
  // Node's own `parseEnv` loses the variable after some ordinary lines, and which lines depends on its version.
  for (const [name, value] of Object.entries(parse(readFileSync(file, "utf8")))) {
    if (!VITES_OWN.test(name)) variables[name] ??= value;
  }
}
