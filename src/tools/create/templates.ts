import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { TickworkError } from "../../core/errors.ts";
import { OWN_FOLDER } from "../own-package.ts";

export const TEMPLATES_FOLDER = join(OWN_FOLDER, "templates");
export const DEFAULT_TEMPLATE = "minimal";

export interface Template {
  readonly name: string;
  readonly folder: string;
  /** The first sentence of its README. */
  readonly summary: string;
}

/** Each folder of templates/ that has a package.json, the default first. */
export function listTemplates(): Template[] {
  return [...new Set([DEFAULT_TEMPLATE, ...readdirSync(TEMPLATES_FOLDER)])]
    .map((name) => ({ name, folder: join(TEMPLATES_FOLDER, name) }))
    .filter(({ folder }) => existsSync(join(folder, "package.json")))
    .map((template) => ({ ...template, summary: summaryOf(join(template.folder, "README.md")) }));
}

export function findTemplate(name: string): Template {
  const templates = listTemplates();
  const found = templates.find((template) => template.name === name);
  if (found) return found;
  const names = templates.map((template) => template.name).join(", ");
  throw new TickworkError("unknown-template", `There is no template "${name}". Choose one of: ${names}.`);
}

function summaryOf(readme: string): string {
  if (!existsSync(readme)) return "";
  const [sentence = ""] = /^\w.*?(?=, made with Tickwork|\.\s)/ms.exec(readFileSync(readme, "utf8")) ?? [];
  return sentence.replace(/\s+/g, " ");
}
