import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createServer } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { writeProject } from "../bundle/fixtures/project.ts";
import { gameImportPlugin } from "./game-import.ts";

test("the dev server gives a page a game that has a glob, and builds it anew when a new file matches", async () => {
  const root = dirname(
    writeProject({
      "room.ts": `const maps = import.meta.glob("./maps/*.tmj", { eager: true, import: "default" });
        export default { init: () => Object.values(maps), tick: (state) => state };`,
      "main.ts": 'export { default } from "./room.ts?game";',
      "maps/a.tmj": '"meadow"',
    }),
  );
  const server = { middlewareMode: true, ws: false as const, watch: null };
  const vite = await createServer({ root, logLevel: "silent", plugins: [gameImportPlugin()], server });
  onTestFinished(() => vite.close());
  const { client } = vite.environments;
  await client.transformRequest("/main.ts");
  const [{ id }] = (await client.moduleGraph.getModuleByUrl("/main.ts"))!.importedModules;
  const served = async () => (await client.transformRequest(id!))?.code;
  expect(await served()).toContain("meadow");

  writeFileSync(join(root, "maps/b.tmj"), '"desert"');
  vite.watcher.emit("add", join(root, "maps/b.tmj"));
  await expect.poll(served, { timeout: 30_000 }).toContain("desert");
}, 60_000);
