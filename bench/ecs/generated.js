import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "rolldown";
import { generate } from "../../dist/tools/codegen/generate.js";

/** Calls `use` with the path of a schema file, in a folder that is removed afterwards. */
export async function withSchemaFile(schema, use) {
  const folder = mkdtempSync(join(tmpdir(), "tickwork-bench-"));
  try {
    writeFileSync(join(folder, "ecs.yaml"), typeof schema === "string" ? schema : JSON.stringify(schema));
    return await use(join(folder, "ecs.yaml"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Runs codegen on a schema, as an author would, and gives its `GameRunner`. The classes are in its `classes`. */
export function generatedRunner(schema) {
  return withSchemaFile(schema, async (path) => {
    const file = `${path}.mjs`;
    const paths = { tickwork: new URL("../../dist/game/index.js", import.meta.url).href };
    for (const entry of ["physics2d", "physics3d"])
      paths[`tickwork/${entry}`] = new URL(`../../dist/game/physics/${entry}.js`, import.meta.url).href;
    await build({ input: generate(path)[1].path, external: Object.keys(paths), output: { file, paths } });
    return (await import(pathToFileURL(file))).GameRunner;
  });
}
