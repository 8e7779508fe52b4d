import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { makeProject, PAGE, room } from "./project.ts";
import { runCli, startCli } from "./serve.ts";

const FILES = {
  ...PAGE,
  "room.ts": room(),
  "main.ts": 'import "./style.css"; import sound from "./sound.ogg"; console.log(sound);',
  "style.css": "h1 { color: red }",
  "sound.ogg": "x".repeat(5000),
  "public/assets/level-mountain.json": "{}",
};

/** The extensions of the files in `assets` that may be cached for good. */
async function immutableIn(files: Record<string, string>) {
  const { cwd } = makeProject(files);
  expect(await runCli(["build"], { cwd })).toMatchObject({ code: 0 });
  const server = await startCli(["serve", "dist"], { cwd });
  onTestFinished(async () => void (await server.stop()));
  const found = [];
  for (const name of readdirSync(join(cwd, "dist/client/assets"))) {
    const { status, headers } = await fetch(`${server.url}/assets/${name}`);
    expect(status).toBe(200);
    if (headers.get("cache-control")?.includes("immutable")) found.push(name.split(".").at(-1));
  }
  return found.sort();
}

it("caches for good what the build named by its content, and nothing from public/", async () => {
  expect(await immutableIn(FILES)).toEqual(["css", "js", "ogg"]);
});

it("caches nothing for good when a Vite config takes the hashes out of the names", async () => {
  const output = { entryFileNames: "assets/[name]-mountain.js", assetFileNames: "assets/[name].[ext]" };
  const config = `export default ${JSON.stringify({ build: { rolldownOptions: { output } } })};`;
  expect(await immutableIn({ ...FILES, "vite.config.mjs": config })).toEqual([]);
});
