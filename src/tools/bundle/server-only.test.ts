import { dirname } from "node:path";
import { build, createServer, type Rolldown } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { clientModule } from "../../adapters/node/loader/client-modules.ts";
import { createMatch } from "../testing/virtual-match.ts";
import { pagePlugins } from "../vite/page-plugins.ts";
import { buildBundle } from "./build-bundle.ts";
import { writeProject } from "./fixtures/project.ts";
import { loadGame } from "./load-game.ts";

const GAME = {
  "room.ts": `import { think } from "./bots.ts";
import loot from "./loot.json";
import { hidden, kinds, register } from "./rules.ts";
import "./walls.ts";
import { wall } from "./walls.ts";
const split = (text: string) => text.split("-").map((part) => part.trim());
const MADE: string[] = split("secret-made"), FROZEN = Object.freeze({ name: "secret-frozen" });
export const Crate = register("crate");
class Brain { plan() { return "secret-class"; } }
function decide(state) {
  if (!import.meta.server) return;
  state.sizes.push("secret-early");
}
export default {
  predict: true,
  init: () => ({ sizes: [], where: "", kinds: [] }),
  tick(state) {
    state.sizes = [];
    if (import.meta.server && state.sizes)
      state.sizes = [think(), loot, hidden, wall, MADE, FROZEN, new Brain().plan()].map((part) => JSON.stringify(part).length);
    decide(state);
    state.where = import.meta.server ? "server" : "client";
    state.kinds = kinds;
    return state;
  },
};`,
  "bots.ts": `import { weights } from "./weights.js";
const plans = new Map();
for (const name of ["secret-plan"]) plans.set(name, weights);
export const think = () => [...plans];`,
  "weights.js": 'export const weights = []; weights.push("secret-weight");',
  "loot.json": '{ "sword": "secret-loot" }',
  "rules.ts": `export const kinds = [];
export const register = (kind) => kinds.push(kind);
export const hidden = ["secret-export"].map((name) => name + kinds.length);`,
  "walls.ts": 'import { register } from "./rules.ts"; register("wall"); export const wall = 1;',
};

test("clients are sent none of the code behind the flag, nor what only that code uses", async () => {
  const bundle = await buildBundle(writeProject(GAME));
  expect(new Set(bundle.code.match(/secret-\w+/g)).size).toBe(8);
  expect((await clientModule(bundle, bundle.hash)).match(/secret-\w+/g)).toBeNull();
});

test("it is true on the server and false in a prediction, where the rest of the game runs as it did", async () => {
  const match = createMatch(await loadGame<any>(writeProject(GAME)), { network: { latencyMs: 40 } });
  onTestFinished(() => match.close());
  const client = await match.join();
  await match.run(30);
  expect(client.confirmed.state).toMatchObject({ where: "server", sizes: { length: 8 } });
  expect(client.state).toEqual({ where: "client", sizes: [], kinds: ["wall", "crate"] });
});

test("it is refused under rollback, but a mention in a comment or a string is not", async () => {
  const room = (body: string) =>
    loadGame(writeProject(`export default { sync: "rollback", tick: () => ${body} };`));
  await expect(room("import.meta.server")).rejects.toThrow(/import.meta.server.*rollback/);
  expect((await room('"import.meta.server" /* import.meta.server */')).bundle.clientCode).toBeUndefined();
  const game = await loadGame(writeProject(GAME));
  expect(() => createMatch(game, { sync: "rollback" })).toThrow(/import.meta.server.*rollback/);
});

test.each(["production", "test"])("a page that Vite builds in the mode %s has none of it", async (mode) => {
  const input = writeProject(
    'const same = <T>(x: T) => x; found.push(same(import.meta.server ? "secret" : "page"));',
  );
  const { output } = (await build({
    root: dirname(input),
    mode,
    logLevel: "warn",
    plugins: pagePlugins(),
    build: { write: false, rolldownOptions: { input } },
  })) as Rolldown.RolldownOutput;
  expect(output[0].code.match(/secret|page/g)).toEqual(["page"]);
});

test("it is true in a file that Vitest loads", async () => {
  const input = writeProject('found.push(import.meta.server ? "secret" : "page");');
  const server = { middlewareMode: true, ws: false as const, watch: null };
  const vite = await createServer({ root: dirname(input), mode: "test", server, plugins: pagePlugins() });
  onTestFinished(() => vite.close());
  expect((await vite.environments.client.transformRequest(input))?.code).toContain("true ?");
});
