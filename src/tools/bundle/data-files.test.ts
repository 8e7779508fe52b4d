import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build, createServer, type Rolldown } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { pagePlugins } from "../vite/page-plugins.ts";
import { buildBundle } from "./build-bundle.ts";
import { evaluate, type Files, writeProject } from "./fixtures/project.ts";

const FILES = {
  "room.ts": `import map from "./my maps/b 1.tmj";
    import tiles from "./tiles.tsj";
    import project from "./all.ldtk";
    import words from "./words.txt?raw";
    import source from "./tiles.tsj?raw";
    const maps = import.meta.glob<object>(["./my maps/**/*.tmj", "!**/draft.tmj"], { eager: true, import: "default" });
    const texts = import.meta.glob("./*.txt", { eager: true, query: "?raw", import: "default" });
    export const found = JSON.stringify([map, tiles, project, words, source, Object.entries(maps), texts]);`,
  "my maps/b 1.tmj": '{\n"width": 2,\n"__proto__": 1 }\n',
  "my maps/a.tmj": "[1]",
  "my maps/Z.tmj": "[2]",
  "my maps/a/é.tmj": "[3]",
  "my maps/draft.tmj": "{",
  "tiles.tsj": '{ "name": "é" }',
  "all.ldtk": '{ "levels": [] }',
  "words.txt": "one\ntwo ** `2`\n",
};
const MAP = JSON.parse(FILES["my maps/b 1.tmj"]);
const EXPECTED = JSON.stringify([
  MAP,
  { name: "é" },
  { levels: [] },
  FILES["words.txt"],
  FILES["tiles.tsj"],
  [
    ["./my maps/Z.tmj", [2]],
    ["./my maps/a.tmj", [1]],
    ["./my maps/a/é.tmj", [3]],
    ["./my maps/b 1.tmj", MAP],
  ],
  { "./words.txt": FILES["words.txt"] },
]);
const FROM_WINDOWS = Object.fromEntries(
  Object.entries(FILES).map(([name, text]) => [name, `\uFEFF${text.replaceAll("\n", "\r\n")}`]),
);

test("game code imports maps, text and globs, whatever their line endings", async () => {
  const [plain, windows] = await Promise.all([evaluate(FILES), evaluate(FROM_WINDOWS)]);
  expect(plain.exports.found).toBe(EXPECTED);
  expect(windows.bundle.code).toBe(plain.bundle.code);
  expect(plain.bundle.code).not.toContain("tickwork game");
  const watched = ["words.txt", "tiles.tsj", "my maps"].map((name) =>
    join(dirname(plain.bundle.entry), name),
  );
  expect(plain.bundle.files).toEqual(expect.arrayContaining(watched));
});

test("a built page and the dev server get the same values", async () => {
  const entry = writeProject(FROM_WINDOWS);
  const config = { root: dirname(entry), logLevel: "warn" as const };
  const [{ output }] = (await build({
    ...config,
    plugins: pagePlugins(),
    build: { write: false, lib: { entry, formats: ["iife"], name: "page" } },
  })) as Rolldown.RolldownOutput[];
  expect(new Function(`${output[0].code}; return page.found`)()).toBe(EXPECTED);

  const server = { middlewareMode: true, ws: false as const, watch: null };
  const vite = await createServer({ ...config, plugins: pagePlugins(), server });
  onTestFinished(() => vite.close());
  expect((await vite.ssrLoadModule(entry)).found).toBe(EXPECTED);
});

test.each<[Files, RegExp]>([
  [{ "room.ts": 'export { default } from "./a.tmj";', "a.tmj": '{\n"a":}' }, /a\.tmj:2:5: /],
  [{ "room.ts": 'export { default } from "./a.TMJ";', "a.TMJ": "" }, /a\.TMJ:1:1: /],
  [
    { "room.ts": 'export { width } from "./a.tmj";', "a.tmj": "{}" },
    /room\.ts:1:10: .*only a default export/,
  ],
  [{ "room.ts": 'export { default } from "./a.tmx";', "a.tmx": "<map/>" }, /a\.tmx:1:1: .*as JSON \(\.tmj\)/],
  [{ "room.ts": 'export { default } from "./a.csv";', "a.csv": "a b,c" }, /a\.csv:1:\d: .*`\?raw`/],
  ['\nexport { default } from "./gone.txt?raw";', /room\.ts:2:25: Cannot find/],
  ['\nexport default import.meta.glob("./*.tmj");', /room\.ts:2:16: .*eager: true/],
  ['\nexport default import.meta.glob("/*.tmj", { eager: true });', /room\.ts:2:16: .*starts with/],
])("a fault in %j is reported with its place", async (files, message) => {
  await expect(buildBundle(writeProject(files))).rejects.toThrow(message);
});

test("text that is not UTF-8 is refused", async () => {
  const entry = writeProject('export { default } from "./a.txt?raw";');
  writeFileSync(join(dirname(entry), "a.txt"), Buffer.from("café", "latin1"));
  await expect(buildBundle(entry)).rejects.toThrow(/^\S.*a\.txt is not UTF-8 text\. Save it as UTF-8\.$/);
});
