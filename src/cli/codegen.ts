import { relative } from "node:path";
import type { Command } from "commander";

/** Adds `tickwork codegen`. */
export function addCodegenCommand(program: Command): void {
  program
    .command("codegen")
    .description("write the typed code for a world's schema")
    .requiredOption("-c, --config <file>", "the schema, usually schema/ecs.yaml")
    .option(
      "-o, --out <dir>",
      "where to write (default: code-gen/ beside the schema's schema/ folder, or beside the file)",
    )
    .action(async ({ config, out }: { config: string; out?: string }) => {
      // Loaded here, so that other commands start without the YAML parser.
      const { generate } = await import("../tooling/codegen/generate.ts");
      for (const { path, changed } of generate(config, out)) {
        console.log(`${changed ? "wrote    " : "unchanged"} ${relative(".", path)}`);
      }
    });
}
