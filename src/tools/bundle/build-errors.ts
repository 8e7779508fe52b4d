import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { RollupLog } from "rolldown";
import { formatPlace } from "../../adapters/node/loader/places.ts";
import { TickworkError } from "../../core/errors.ts";
import { isDataFile } from "./data-files.ts";
import { adviceOnImport } from "./game-plugin.ts";

const MAX_REPORTED = 10;
const SCRIPT = /\.(?:[cm]?[jt]sx?|json)$/i;

/** One error for all that is wrong with a build: a line for each fault, led by its place. */
export function buildFailure(logs: readonly RollupLog[], folder: string): TickworkError {
  const lines = logs.slice(0, MAX_REPORTED).map((log) => {
    // The bundler gives no position for a fault at the very start of a JSON file.
    const loc = log.loc ?? (log.code === "JSON_PARSE" ? { file: log.id, line: 1, column: 0 } : undefined);
    if (!loc?.file || log.code === "UNSUPPORTED_FEATURE") return explain(log);
    return `${formatPlace(resolve(folder, loc.file), loc.line, loc.column + 1)}: ${explain(log)}`;
  });
  return new TickworkError("build-failed", [...new Set(lines)].join("\n"));
}

/** A log like the bundler's own, for an import that it could resolve but that game code may not have. */
export function refusedImport(specifier: string, importer: string): RollupLog {
  const source = readFileSync(importer, "utf8").replace(/^\uFEFF/, "");
  const quoted = [...source.matchAll(/["']([^"'\n]*)["']/g)].filter(([, text]) => text === specifier);
  // Of several imports from one entry, those of types alone usually come first, and are allowed.
  const before = source.slice(0, quoted.at(-1)?.index ?? 0).split("\n");
  const loc = { file: importer, line: before.length, column: before[before.length - 1].length };
  return { code: "UNRESOLVED_IMPORT", exporter: specifier, message: "", loc };
}

function explain(log: RollupLog): string {
  const message = stripVTControlCharacters(log.message);
  const headline = message.split("\n")[0].replace(/^\[\w+\] /, "");
  if (log.code === "UNRESOLVED_IMPORT" && log.exporter) return adviceOnImport(log.exporter);
  if (log.code === "INVALID_TLA_FORMAT") {
    return "Game code cannot use top-level await. Import the data instead, or send it in as an event.";
  }
  if (log.code === "MISSING_EXPORT") {
    if (isDataFile(/by "(.*)"/.exec(headline)?.[1] ?? ""))
      return `${headline} Such a file has only a default export: import it whole, as in \`import map from\`.`;
    return `${headline} If it is a type, import it with \`import type\`.`;
  }
  if (log.code === "PARSE_ERROR" && log.loc?.file && !SCRIPT.test(log.loc.file)) {
    if (/\.tmx$/i.test(log.loc.file))
      return "Game code cannot read Tiled's XML. Save the map as JSON (.tmj).";
    return "This file is no script, JSON or map. To import its text, put `?raw` after its name.";
  }
  if (log.code === "UNLOADABLE_DEPENDENCY" || (log.code === "UNSUPPORTED_FEATURE" && /CSS/.test(headline))) {
    const cause = log.code === "UNLOADABLE_DEPENDENCY" ? headline : "A style sheet is imported";
    return `${cause}: game code can import only scripts, JSON, maps and \`?raw\` text, saved as UTF-8. Import assets from the page.`;
  }
  return log.loc || log.code === "JSON_PARSE" ? headline : message.trim();
}
