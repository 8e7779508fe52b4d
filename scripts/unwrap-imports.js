// tsc wraps the argument of each `import()` that is no literal, in case it names a .ts file. None of the client's does.
// The wrapper costs each page some 300 bytes, and hides the comments that tell a bundler to leave the import alone.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const NAME = "__rewriteRelativeImportExtension";
const DEFINITION = new RegExp(`^var ${NAME} = .*?^};\\r?\\n`, "ms");
const CALL = new RegExp(`${NAME}\\(([^()]*)\\)`, "g");

export function unwrapImports(outDir) {
  const folder = join(outDir, "client");
  for (const name of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".js"))) {
    const code = readFileSync(join(folder, name), "utf8");
    if (!code.includes(NAME)) continue;
    const unwrapped = code.replace(DEFINITION, "").replace(CALL, "$1");
    if (unwrapped.includes(NAME)) throw new Error(`Give the import() in ${name} a plain variable.`);
    writeFileSync(join(folder, name), unwrapped);
  }
}
