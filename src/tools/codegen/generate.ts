import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, TickworkError } from "../../core/errors.ts";
import { emitFiles, GENERATED_MARK } from "./emit-files.ts";
import { readSchema } from "./read-schema.ts";

/** One file that codegen keeps. */
export interface GeneratedFile {
  /** Absolute. */
  readonly path: string;
  readonly text: string;
  /** Whether it had to be written. */
  readonly changed: boolean;
}

/** `code-gen/` beside the schema's `schema/` folder, or else beside the schema. */
function defaultOutDir(schemaPath: string): string {
  const folder = dirname(resolve(schemaPath));
  return join(basename(folder) === "schema" ? dirname(folder) : folder, "code-gen");
}

/**
 * Generates a schema's code. Only files whose text changed are written, so that watchers stay quiet.
 * If the schema has mistakes it throws a `SchemaError`, and writes nothing.
 */
export function generate(schemaPath: string, outDir: string = defaultOutDir(schemaPath)): GeneratedFile[] {
  const project = readSchema(readText(schemaPath), schemaPath);
  const files = Object.entries(emitFiles(project)).map(([name, text]) => {
    const path = resolve(outDir, name);
    const existing = existsSync(path) ? readText(path) : "";
    if (existing.trim() !== "" && !existing.includes(GENERATED_MARK)) {
      throw new TickworkError(
        "not-generated",
        `Codegen did not write ${path}, and will not replace it. Move it, or choose another folder.`,
      );
    }
    return { path, text, changed: existing !== text };
  });
  try {
    mkdirSync(outDir, { recursive: true });
    for (const { path, text, changed } of files) if (changed) writeFileSync(path, text);
  } catch (cause) {
    throw new TickworkError("cannot-write", `Cannot write to ${outDir}: ${messageOf(cause)}`, { cause });
  }
  return files;
}

function readText(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (cause) {
    const reason = cause instanceof TypeError ? "it is not UTF-8 text. Save it as UTF-8." : messageOf(cause);
    throw new TickworkError("cannot-read", `Cannot read ${path}: ${reason}`, { cause });
  }
}
