import { join } from "node:path";
import { build } from "rolldown";
import { expect, it } from "vitest";
import { buildBundle } from "../src/tools/bundle/build-bundle.ts";
import { writeProject } from "../src/tools/bundle/fixtures/project.ts";
import { read } from "./doc-pages.ts";
import { tooNewIn } from "./old-browsers.ts";
import { repository } from "./serve.ts";

/** What is used only where it is found to exist. */
const OPTIONAL = {
  // WebTransport's, and whether the tab was discarded.
  own: [".createBidirectionalStream()", ".createWritable()", "document.wasDiscarded"],
  // zod and @noble/hashes.
  packages: [".toHex()", "Error.captureStackTrace", "Uint8Array.fromHex"],
  // Rapier's bindings, and what `using` is compiled to.
  disposal: ["Symbol.dispose", "Symbol.asyncDispose"],
};
const requiredBy = (code: string, optional: string[]) =>
  tooNewIn(code).filter((name) => !optional.includes(name));

it.each([
  ["URL.canParse(text)", "URL.canParse"],
  ["Object.groupBy(list, key)", "Object.groupBy"],
  ["AbortSignal.any([a, b])", "AbortSignal.any"],
  ["a.isSubsetOf(b)", ".isSubsetOf()"],
  ["map.values().some(test)", ".values().some()"],
  ["requestIdleCallback(run)", "requestIdleCallback"],
  ["new Float16Array(1)", "Float16Array"],
  ["{ using file = open(); }", "syntax"],
  ["/[a--b]/v.test(text)", "syntax"],
])("the check finds %s", (code, finding) => {
  expect(tooNewIn(code)).toContain(finding);
});

it("all that a page can load runs in the oldest browsers", async () => {
  const entries = ["client", "client/react", "client/input", "adapters/page", "game"].map(
    (folder) => `${folder}/index.js`,
  );
  const input = [...entries, "game/physics/physics2d.js", "game/physics/physics3d.js"];
  const { output } = await build({
    input: input.map((file) => join(repository, "dist", file)),
    platform: "browser",
    external: ["react"],
    write: false,
    output: { format: "esm", codeSplitting: { groups: [{ name: "all" }] } },
  });
  const found = output.flatMap((chunk) =>
    chunk.type === "chunk" ? requiredBy(chunk.code, [...OPTIONAL.own, ...OPTIONAL.packages]) : [],
  );
  expect(found).toEqual([]);
});

it.each(["2d", "3d"])("so does Rapier %s", (kind) => {
  expect(
    requiredBy(
      read(`node_modules/@dimforge/rapier${kind}-deterministic-compat/dist/rapier.mjs`),
      OPTIONAL.disposal,
    ),
  ).toEqual([]);
});

it("so do games' bundles, whatever syntax their authors write", async () => {
  const modern = writeProject(`class Timer { static { Timer.made = 0; } #ticks = 0; }
    export default { tick(state) { using nothing = null; return state ?? { made: Timer.made }; } };`);
  const templates = ["minimal/room.ts", "chess/room.ts", "football/game.ts"];
  // `ctx.lock` and `MathOps.clamp` have the names of newer built-ins.
  for (const entry of [modern, ...templates.map((file) => join(repository, "templates", file))])
    expect(
      requiredBy((await buildBundle(entry)).code, [...OPTIONAL.disposal, ".lock()", ".clamp()"]),
      entry,
    ).toEqual([]);
});
