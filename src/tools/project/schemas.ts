import { existsSync } from "node:fs";
import { join } from "node:path";

const SCHEMA_PATHS = ["ecs.yaml", "ecs.yml", "schema/ecs.yaml", "schema/ecs.yml"];

/** The worlds' schemas that lie in these folders, or in their `schema` folders. */
export function findSchemas(folders: readonly string[]): string[] {
  const candidates = new Set(folders.flatMap((folder) => SCHEMA_PATHS.map((path) => join(folder, path))));
  return [...candidates].filter((path) => existsSync(path));
}

/** The schemas in a project's folder or its `src`. */
export function findProjectSchemas(root: string): string[] {
  return findSchemas([root, join(root, "src")]);
}

export async function generateAll(schemas: readonly string[]): Promise<void> {
  if (schemas.length === 0) return;
  // Loaded here, so that rooms start without the YAML parser.
  const { generate } = await import("../codegen/generate.ts");
  for (const schema of schemas) generate(schema);
}
