// The deterministic functions come from some 190 tiny @stdlib packages. Users get them as one file.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "vite";

const NOTICE = `/*! Contains code from stdlib (https://github.com/stdlib-js/stdlib), Copyright (c) The Stdlib Authors,
 * bundled into one file. Its licences and notices are in stdlib.LICENSE.txt, beside this file. */
`;

/** These packages support engines from before ES2015, at a quarter of the bundle's size. */
const BUILT_IN = {
  "@stdlib/array-float64": "Float64Array",
  "@stdlib/array-uint8": "Uint8Array",
  "@stdlib/array-uint16": "Uint16Array",
  "@stdlib/array-uint32": "Uint32Array",
  "@stdlib/utils-define-property": "Object.defineProperty",
};
const builtInsPlugin = {
  name: "built-ins",
  enforce: "pre",
  resolveId: (id) => (Object.hasOwn(BUILT_IN, id) ? id : null),
  load: (id) => (Object.hasOwn(BUILT_IN, id) ? `module.exports = ${BUILT_IN[id]};` : null),
};

/** Replaces `<outDir>/math/stdlib.js` with a bundle that imports nothing, and writes the licences beside it. */
export async function bundleMath(outDir) {
  const [{ output }] = await build({
    configFile: false,
    logLevel: "warn",
    plugins: [builtInsPlugin],
    build: {
      write: false,
      lib: { entry: "src/core/math/stdlib.ts", formats: ["es"] },

      minify: false,
      rolldownOptions: { output: { comments: false } },
    },
  });
  const [{ code, moduleIds }] = output;
  const packages = new Set(moduleIds.map((id) => id.match(/^.*\/node_modules\/@stdlib\/[^/]+/)?.[0]));
  packages.delete(undefined);
  const texts = [...packages].sort().flatMap((folder) => [`${folder}/NOTICE`, `${folder}/LICENSE`]);
  writeFileSync(`${outDir}/core/math/stdlib.js`, NOTICE + code);
  writeFileSync(`${outDir}/core/math/stdlib.LICENSE.txt`, distinctSections(texts));
}

/** Most of the packages hold the same licence, with those of the C libraries they port appended. */
function distinctSections(files) {
  const sections = files.flatMap((file) => readFileSync(file, "utf8").split(/\n{3,}|\n+(?=\* .*<http)/));
  return `${[...new Set(sections.map((section) => section.trim()))].join("\n\n\n")}\n`;
}
