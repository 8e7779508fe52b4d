import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { generate } from "../src/tools/codegen/generate.ts";
import tsconfig from "../tsconfig.json" with { type: "json" };
import { blocksOf, FENCE, read } from "./doc-pages.ts";
import { repository } from "./serve.ts";
import { saveExamples } from "./source-examples.ts";
import { callablesIn, ENTRIES, exportsOf } from "./source-exports.ts";

const pages = [
  "README.md",
  ...readdirSync(join(repository, "docs"), { recursive: true, encoding: "utf8" }).map(
    (name) => `docs/${name}`,
  ),
].filter((page) => page.endsWith(".md") && existsSync(join(repository, page)));

// Inside the repository, so that examples find its packages.
const scratch = join(repository, ".tickwork", `docs-${process.pid}`);
/** Where each saved block came from, by its path in `scratch`. */
const origins = new Map<string, { page: string; line: number }>();
const errors: string[] = [];

/** Saves a page's blocks in a folder of its own: under the name in a first-line comment, or else by line. */
function saveBlocks(page: string) {
  for (const { language, code, line, name } of blocksOf(page)) {
    if (!(/^tsx?$/.test(language) || (language === "yaml" && name?.endsWith("ecs.yaml")))) continue;
    const path = join(scratch, page, name ?? `block-${line}.${language}`);
    if (existsSync(path)) errors.push(`${page}:${line}: a second block is named ${name}`);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, code);
    origins.set(relative(scratch, path), { page, line });
    try {
      if (language === "yaml") generate(path);
    } catch (error) {
      errors.push(`${page}:${line}: ${error}`);
    }
  }
}

beforeAll(() => {
  for (const page of pages) saveBlocks(page);
  for (const { path, source, line } of saveExamples(scratch)) {
    origins.set(relative(scratch, path), { page: source, line: line - 1 });
  }
  const compilerOptions = { ...tsconfig.compilerOptions, moduleDetection: "force", paths: undefined };
  const config = {
    extends: join(repository, "tsconfig.json"),
    compilerOptions,
    files: [],
    include: [".", join(repository, "imports.d.ts")],
    exclude: [],
  };
  writeFileSync(join(scratch, "tsconfig.json"), JSON.stringify(config));
  const tsc = join(repository, "node_modules/typescript/bin/tsc");
  const run = spawnSync(process.execPath, [tsc, "--pretty", "false"], { cwd: scratch, encoding: "utf8" });
  if (run.status !== 0 && run.stdout === "") throw new Error(run.stderr);
  for (const error of run.stdout.split(/\n(?=\S)/).filter(Boolean)) {
    const [, file, line, rest] = /^(.*?)\((\d+),\d+\)(.*)/s.exec(error) ?? [];
    const origin = origins.get(file);
    errors.push(origin ? `${origin.page}:${origin.line + Number(line)}${rest}` : error);
  }
});

afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page: string) {
  const headings = read(page)
    .replace(FENCE, "")
    .matchAll(/^#+ (.*)$/gm);
  return [...headings].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

describe.each(pages)("%s", (page) => {
  it("has examples that type-check", () => {
    expect(errors.filter((error) => error.startsWith(page))).toEqual([]);
  });

  it("has relative links that resolve", () => {
    const prose = read(page)
      .replace(FENCE, "")
      .replace(/`[^`\n]*`/g, "");
    const links = [...prose.matchAll(/(?:\]\(|(?:src|href)=")(?![a-z]+:)([^)"\s]+)/g)].map(
      ([, link]) => link,
    );
    const isBroken = (link: string) => {
      const [path, anchor] = decodeURI(link).split("#");
      const target = path === "" ? page : join(dirname(page), path);
      if (!existsSync(join(repository, target))) return true;
      return anchor !== undefined && target.endsWith(".md") && !anchorsOf(target).includes(anchor);
    };
    expect(links.filter(isBroken)).toEqual([]);
  });
});

it("has examples in doc comments that type-check, against a package that compiles", () => {
  const checked = [...origins.values()].map(({ page }) => page);
  expect(checked).toEqual(expect.arrayContaining(["README.md", "src/game/room/contract.ts"]));
  expect(errors.filter((error) => !pages.some((page) => error.startsWith(page)))).toEqual([]);
});

it("explains each refusal code on the client's page", () => {
  const codes = read("src/core/protocol/refusal.ts").match(/(?<=\| ")[a-z-]+/g)!;
  expect(codes.filter((code) => !read("docs/client.md").includes(`\`${code}\``))).toEqual([]);
});

const entries = Object.entries(ENTRIES);

it.each(entries)("lists all that %s exports in the reference, and nothing else", (entry, source) => {
  // A name is listed in the first cell of a row, under each heading that names its entry.
  const listed = read("docs/api.md")
    .split(/^## /m)
    .filter((section) => section.split("\n")[0].includes(`\`${entry}\``))
    .flatMap((section) => section.match(/^\| `[^|]*/gm) ?? [])
    .flatMap((cell) => [...cell.matchAll(/`@?(\w+)[^`]*`/g)].map(([, name]) => name));
  const exported = new Set(exportsOf(source));
  expect(listed.sort()).toEqual([...exported].sort());
});

it.each(entries)("gives each public function and method of %s an example", (_, source) => {
  const callables = [...callablesIn(source)];
  expect(callables).not.toEqual([]);
  expect(callables.filter(([, comment]) => !comment.includes("@example")).map(([name]) => name)).toEqual([]);
});
