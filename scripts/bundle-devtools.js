// The devtools page ships built, with React and uPlot inside, so that a project needs neither.
import { resolve } from "node:path";
import { build } from "vite";

/** Writes the page to `<outDir>/devtools`, with the licences of what it contains. */
export async function bundleDevtools(outDir) {
  await build({
    configFile: false,
    logLevel: "warn",
    root: "src/tools/devtools/page",
    base: "./",
    // Whatever NODE_ENV the caller has, React's development build stays out.
    define: { "process.env.NODE_ENV": '"production"' },
    oxc: { jsx: { development: false } },
    build: {
      outDir: resolve(outDir, "devtools"),
      emptyOutDir: false,
      modulePreload: false,
      reportCompressedSize: false,
      license: { fileName: "LICENSES.md" },
      rolldownOptions: { output: { entryFileNames: "page.js", assetFileNames: "page.[ext]" } },
    },
  });
}
