import { cpSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { messageOf, TickworkError } from "../../core/errors.ts";
import { readManifest } from "../own-package.ts";
import { findProjectSchemas, generateAll } from "../project/schemas.ts";
import { sourceFilesIn } from "../project/source-files.ts";
import { ownDependency } from "./own-dependency.ts";
import { TEMPLATES_FOLDER, type Template } from "./templates.ts";

/** npm leaves a file of this name out of a package, so templates cannot carry it. */
const GITIGNORE = ["node_modules/", "dist/", ".tickwork/", ".env*"];
/** What a folder can hold and still count as empty. */
const HARMLESS = [".git", ".DS_Store"];

/** Why a project cannot be made in this folder, if it cannot. */
export function obstacleIn(folder: string): string | undefined {
  try {
    const found = statSync(folder, { throwIfNoEntry: false });
    if (!found || (found.isDirectory() && contentsOf(folder).length === 0)) return undefined;
    return `${folder} ${found.isDirectory() ? "is not empty" : "is a file"}. Name a new or empty folder.`;
  } catch (thrown) {
    return `Cannot use ${folder}: ${messageOf(thrown)}`;
  }
}

/** Makes a project in a new or empty folder. If that fails, the folder is left as it was. */
export async function createProject(path: string, template: Template): Promise<void> {
  const obstacle = obstacleIn(path);
  if (obstacle !== undefined) throw new TickworkError("bad-folder", obstacle);
  const folder = resolve(path);
  let made: string | undefined;
  let isOpen = false;
  try {
    made = mkdirSync(folder, { recursive: true });
    isOpen = true;
    await fill(folder, template);
  } catch (cause) {
    const written = made ? [made] : isOpen ? contentsOf(folder).map((name) => join(folder, name)) : [];
    for (const part of written) rmSync(part, { recursive: true, force: true });
    throw new TickworkError("cannot-write", `Cannot make a project in ${path}: ${messageOf(cause)}`, {
      cause,
    });
  }
}

async function fill(folder: string, template: Template): Promise<void> {
  for (const file of sourceFilesIn(template.folder))
    cpSync(file, join(folder, relative(template.folder, file)));
  cpSync(join(TEMPLATES_FOLDER, "AGENTS.md"), join(folder, "AGENTS.md"));
  writeFileSync(join(folder, ".gitignore"), `${GITIGNORE.join("\n")}\n`);

  const schemas = findProjectSchemas(folder);
  await generateAll(schemas);
  const codegen = schemas.map(
    (schema) => `tickwork codegen -c ${relative(folder, schema).replaceAll("\\", "/")}`,
  );
  const given = readManifest(template.folder);
  const manifest = {
    ...given,
    name: packageNameOf(folder),
    scripts: { ...given.scripts, ...(codegen.length > 0 && { codegen: codegen.join(" && ") }) },
    dependencies: { ...given.dependencies, tickwork: ownDependency(folder) },
  };
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
}

function contentsOf(folder: string): string[] {
  return readdirSync(folder).filter((name) => !HARMLESS.includes(name));
}

function packageNameOf(folder: string): string {
  const name =
    basename(folder)
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-") ?? "game";
  // A package cannot depend on its own name.
  return name === "tickwork" ? "tickwork-game" : name;
}
