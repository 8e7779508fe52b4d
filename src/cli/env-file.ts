import { readFileSync, statSync } from "node:fs";
import { parseEnv } from "node:util";

const ENV_FILE = ".env";
/** Vite reads these itself, and lets other files override them. */
const VITES_OWN = /^(VITE_|NODE_ENV$)/;

/** Adds the variables of the working folder's `.env`, if there is one, to those that are not set already. */
export function loadEnvFile(): void {
  if (!statSync(ENV_FILE, { throwIfNoEntry: false })?.isFile()) return;
  // The decoder drops a byte order mark, which would become part of the first name.
  const variables = parseEnv(new TextDecoder().decode(readFileSync(ENV_FILE)));
  for (const [name, value] of Object.entries(variables)) {
    if (!VITES_OWN.test(name)) process.env[name] ??= value;
  }
}
