// An `@example` in a doc comment is TypeScript with no fence and no imports. It may use the names that its file in
// example-scopes/ exports. One that starts with `name:` is a member of the interface that it stands in.
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { globSync } from "tinyglobby";
import { generate } from "../src/tools/codegen/generate.ts";
import { read } from "./doc-pages.ts";
import { repository } from "./serve.ts";
import { exportsOf } from "./source-exports.ts";

/** The first pattern that fits a source file's path names its scope. */
const SCOPES: [RegExp, string][] = [
  [/^src\/game\/(world|physics)\//, "world"],
  [/^src\/(game|core)\//, "room"],
  [/^src\/client\/input\//, "input"],
  [/^src\/(client|adapters\/page)\//, "client"],
  [/^src\/tools\/testing\//, "testing"],
  [/^src\//, "server"],
];

/** Up to the next tag or the comment's end. A decorator starts with a capital, and is not a tag. */
const EXAMPLE = /(?<=\* )@example\b(.*?)(?=\n *\* @[a-z]|\*\/)/gs;

/** Makes a module of an example. Its first line stays the first, so that errors can be traced. */
function moduleOf(example: string, owner: string | undefined) {
  const code = example.replace(/^ *\*/gm, "").replace(/\bexport (default )?/, "");
  if (/^\s*\w+:/.test(code)) return `({${code}\n}) satisfies Partial<${owner}>;`;
  return `async function example(${/\bthis\b/.test(code) ? "this: This" : ""}) {${code}\n}`;
}

/** Saves each example in `src` as a module under `folder`, and returns where each came from. */
export function saveExamples(folder: string) {
  const scopes = join(folder, "scopes");
  cpSync(join(repository, "e2e/example-scopes"), scopes, { recursive: true });
  generate(join(scopes, "schema/ecs.yaml"));
  const sources = globSync("src/**/*.{ts,tsx}", {
    cwd: repository,
    ignore: ["**/*.test.*", "**/fixtures/**"],
  });
  return sources.flatMap((source) => {
    const text = read(source);
    const examples = [...text.matchAll(EXAMPLE)];
    if (examples.length === 0) return [];
    const scope = join(scopes, `${SCOPES.find(([pattern]) => pattern.test(source))![1]}.ts`);
    const names = [...new Set(exportsOf(relative(repository, scope)))].filter((name) => name !== "default");
    return examples.map(({ 1: example, index }) => {
      const before = text.slice(0, index);
      const owner = [...before.matchAll(/^(?:export )?interface (\w+)/gm)].at(-1)?.[1];
      const line = before.split("\n").length;
      const path = join(folder, source, `example-${line}.tsx`);
      const imports = `import { ${names.join(", ")} } from ${JSON.stringify(relative(dirname(path), scope))};`;
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, `${moduleOf(example, owner)}\n${imports}`);
      return { path, source, line };
    });
  });
}
