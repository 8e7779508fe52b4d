import { pathToFileURL } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { buildBundle } from "../../../tools/bundle/build-bundle.ts";
import { writeProject } from "../../../tools/bundle/fixtures/project.ts";
import { loadGame } from "../../../tools/bundle/load-game.ts";
import { loadBundle } from "./open-bundle.ts";

const SEED = new Uint8Array(16);
const frame = (tick: number) => ({ tick, entries: [], skipped: false });

function thrownBy(action: () => unknown) {
  try {
    action();
  } catch (thrown) {
    return thrown;
  }
  throw new Error("Nothing was thrown");
}

test("a room in a bare folder loads by path or URL, and each `open` is a fresh realm", async () => {
  const entry = writeProject(`import { initShell } from "tickwork/lifecycle";
    let calls = 0;
    export default {
      init: () => ({ shell: initShell({ seats: 2, minPlayers: 1, gameoverTicks: 1 }), calls: ++calls }),
      tick: (state: unknown) => state,
    };`);
  for (const form of [entry, pathToFileURL(entry), pathToFileURL(entry).href]) {
    const loaded = await loadGame<any>(form);
    const calls = [loaded.game, loaded.game, loaded.open()].map((game) => game.create(SEED).state.calls);
    expect(calls).toEqual([1, 2, 1]);
    expect(loaded.open({ sync: "rollback" }).settings.sync).toBe("rollback");
  }
});

test("an error is described by the author's own frames, through rewrites, CRLF and a BOM", async () => {
  const entry = writeProject({
    "room.ts":
      'import { hit } from "./rules/hit.ts";\r\ntype S = {};\r\nexport default { tick: (s: S) => hit(s) };',
    "rules/hit.ts": '\uFEFFimport { fail } from "lib"; export const hit = (_: unknown) => 2 ** 3 + fail();',
    "node_modules/lib/index.js": 'exports.fail = () => { throw new Error("no"); };',
  });
  const loaded = await loadGame(entry);
  const thrown = thrownBy(() => loaded.game.create(SEED).step(frame(0)));
  expect(loaded.describe(thrown).split("\n")).toEqual([
    "no",
    `    at ${entry.replace("room.ts", "rules/hit.ts")}:1:73`,
    `    at ${entry}:3:34`,
  ]);
  expect(loaded.describe("just text")).toBe("just text");
});

test.each([
  [
    "\nconst start = Date.now();\nexport default { tick: () => start };",
    "forbidden-api",
    /Date\.now.*\n.*room\.ts:2:20/,
  ],
  ["\n\nJSON.parse('{');", "load-failed", /room\.ts:3:6/],
  ["export const tick = () => 1;", "bad-game", /no default export.*\n.*room\.ts/],
  ["export default { tick: () => 1, tickrate: 5 };", "bad-game", /tickrate/],
])("what goes wrong as %j loads is located", async (source, code, message) => {
  await expect(loadGame(writeProject(source))).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
});

test("200 reloads that carry the state over keep memory flat", async () => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const bundle = await buildBundle(
    writeProject(`const TABLE = Array.from({ length: 50_000 }, (_, at) => at + 0.5);
      export default { tick: (state = { n: 0 }) => ({ n: state.n + TABLE.length + 1234567 }) };`),
  );
  let simulation = loadBundle(bundle).game.create(SEED);
  const heapAfter = (reloads: number) => {
    for (let n = 0; n < reloads; n++) {
      simulation.step(frame(n));
      const edited = {
        ...bundle,
        code: bundle.code.replace("1234567", `${reloads}${n}`),
        hash: `${reloads}-${n}`,
      };
      simulation = loadBundle(edited).game.migrate(SEED, simulation.save());
    }
    collect();
    return process.memoryUsage().heapUsed;
  };
  const warm = heapAfter(20);
  // Keeping every realm would take 80 MB.
  expect(heapAfter(200) - warm).toBeLessThan(5e6);
});
