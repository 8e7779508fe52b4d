import { relative } from "node:path";
import type { Command } from "commander";
import { TickworkError } from "../../core/errors.ts";
import { findProjectSchemas } from "../../tools/project/schemas.ts";

/** Adds `tickwork codegen`. */
export function addCodegenCommand(program: Command): void {
  program
    .command("codegen")
    .description("write the typed code for a world's schema")
    .argument("[file]", "the schema (default: the ecs.yaml in this folder, in schema/ or in src/)")
    .option("-c, --config <file>", "the same, as a flag")
    .option(
      "-o, --out <dir>",
      "where to write (default: code-gen/ beside the schema's schema/ folder, or beside the file)",
    )
    .action(async (file: string | undefined, { config, out }: { config?: string; out?: string }) => {
      const schema = config ?? file ?? findSchema();
      // Loaded here, so that other commands start without the YAML parser.
      const { generate } = await import("../../tools/codegen/generate.ts");
      for (const { path, changed } of generate(schema, out)) {
        console.log(`${changed ? "wrote    " : "unchanged"} ${relative(".", path)}`);
      }
    });
}

function findSchema(): string {
  const found = findProjectSchemas(".");
  if (found.length === 1) return found[0];
  throw new TickworkError(
    "no-schema",
    found.length === 0
      ? "There is no ecs.yaml in this folder, in schema/ or in src/. Write one, or give its path."
      : `There are several schemas here: ${found.join(", ")}. Give the path of one.`,
  );
}
