import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "rolldown";

/** What a page that uses these exports of `tickwork/client`, or of another folder, loads for a state-synced room, minified as `tickwork build` does. */
export async function clientGzipBytes(names, folder = "client") {
  const client = fileURLToPath(new URL(`../../dist/${folder}/index.js`, import.meta.url));
  const page = `import { ${names} } from ${JSON.stringify(client)}; console.log(${names});`;
  const { output } = await build({
    input: "page",
    plugins: [
      {
        name: "page",
        resolveId: (id) => (id === "page" ? id : null),
        load: (id) => (id === "page" ? page : null),
      },
    ],
    platform: "browser",
    preserveEntrySignatures: false,
    write: false,
    output: { minify: true, comments: false },
  });
  // Chunks for prediction and for worlds are loaded only by games that have them.
  const loaded = new Set([output[0]]);
  for (const { imports } of loaded)
    for (const name of imports) loaded.add(output.find(({ fileName }) => fileName === name));
  return [...loaded].reduce((sum, { code }) => sum + gzipSync(code).length, 0);
}
