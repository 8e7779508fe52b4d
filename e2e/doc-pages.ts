import { readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./serve.ts";

export const FENCE = /^( *)```(\w*)\n(.*?)^\1```$/gms;

export const read = (page: string) => readFileSync(join(repository, page), "utf8");

/** A page's code blocks. One whose first line is a comment naming a file has that `name`. */
export function blocksOf(page: string) {
  const text = read(page);
  return [...text.matchAll(FENCE)].map(({ 2: language, 3: code, index }) => ({
    language,
    code,
    line: text.slice(0, index).split("\n").length,
    name: /^ *(?:\/\/|#|<!--) ([\w./-]+\.(?:tsx?|yaml|json|html))(?: -->)?\n/.exec(code)?.[1],
  }));
}

/** The files of a page's recipes, by name. */
export function filesOf(page: string) {
  return Object.fromEntries(blocksOf(page).flatMap(({ name, code }) => (name ? [[name, code]] : [])));
}
