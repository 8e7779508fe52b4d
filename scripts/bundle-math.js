// The deterministic functions come from some 190 tiny @stdlib packages. Users get them as one file.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "vite";

const NOTICE = `/*! Contains code from stdlib (https://github.com/stdlib-js/stdlib), Copyright (c) The Stdlib Authors,
 * bundled into one file. Its licences and notices are in stdlib.LICENSE.txt, beside this file. */
`;

/** Replaces `<outDir>/math/stdlib.js` with a bundle that imports nothing, and writes the licences beside it. */
export async function bundleMath(outDir) {
  const [{ output }] = await build({
    configFile: false,
    logLevel: "warn",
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
