// All that a joining page loads lazily, as one file for the server to give out.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { build } from "rolldown";

/** Replaces `served.js` in `<outDir>/client/timeline` with its bundle, and puts that bundle's hash in its name. */
export async function bundleTimelines(outDir) {
  const folder = `${outDir}/client/timeline`;
  const { output } = await build({
    input: `${folder}/served.js`,
    platform: "browser",
    write: false,
    output: { codeSplitting: false, minify: true, comments: { legal: true } },
  });
  const [{ code }] = output;
  const hash = createHash("sha256").update(code).digest("hex").slice(0, 8);
  writeFileSync(`${folder}/served.js`, code);
  writeFileSync(`${folder}/served-name.js`, `export const SERVED_TIMELINES = "timelines-${hash}";\n`);
}
