// Each command, from starting its process to its end: on a game of 200 kinds of unit, against one of 20.
import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect } from "../../dist/client/index.js";
import { median, within } from "../measure.js";
import { army } from "./games.js";
import { inProject, medianMs, running, tickwork } from "./project.js";

const RUNS = 3;
const RECORDED_TICKS = 480;

/** Each returns its milliseconds. They run in this order, in one project, as each needs what those before it made. */
const SIZED = {
  codegen: (cwd, kinds) =>
    medianMs(
      RUNS,
      async () => {
        await tickwork(["codegen", "world/ecs.yaml"], cwd);
        assert.match(
          readFileSync(join(cwd, "world/code-gen/core.ts"), "utf8"),
          RegExp(`class All${kinds - 1} `),
        );
      },
      () => rmSync(join(cwd, "world/code-gen"), { recursive: true, force: true }),
    ),

  /** For its 5,000 ticks, though on a slow machine it stops short of them. */
  async doctor(cwd) {
    const startMs = performance.now();
    const [, ticks] = /no problems\.\nBudget over (\d+) ticks/.exec(await tickwork(["doctor"], cwd));
    return ((performance.now() - startMs) * 5000) / ticks;
  },

  build: (cwd) => medianMs(RUNS, async () => assert.match(await tickwork(["build"], cwd), /Built into dist/)),

  /** To a player's first state. The last run plays on, to leave a journal. */
  async serve(cwd, kinds) {
    const samples = [];
    for (let run = 1; run <= RUNS; run++) {
      const startMs = performance.now();
      await running(["serve", "--data", ".tickwork"], cwd, async (url) => {
        const client = await connect(url);
        samples.push(performance.now() - startMs);
        assert.equal(client.state.units.length, kinds);
        if (run === RUNS)
          await new Promise((resolve) =>
            client.on("state", (_, tick) => tick >= RECORDED_TICKS && resolve()),
          );
        client.leave();
      });
    }
    return median(samples);
  },

  export: (cwd) =>
    medianMs(RUNS, async () => assert.match(await tickwork(["export", "--force"], cwd), /Wrote room-main/)),

  replay: (cwd) =>
    medianMs(RUNS, async () =>
      assert.match(await tickwork(["replay", "room-main.replay"], cwd), /Every hash matches/),
    ),
};

export async function* commandRows(wanted) {
  const isWanted = (name) => wanted(`tickwork ${name}`);
  if (["--help", "create"].some(isWanted)) yield* await inProject({}, unsizedRows);
  if (!Object.keys(SIZED).some(isWanted)) return;
  const [small, large] = [await timeAll(20), await timeAll(200)];
  for (const name of Object.keys(SIZED))
    yield within(`tickwork ${name}, against a game a tenth the size`, "ms", large[name], small[name], 12);
}

function timeAll(kinds) {
  return inProject(army(kinds), async (cwd) => {
    const times = {};
    for (const [name, time] of Object.entries(SIZED)) times[name] = await time(cwd, kinds);
    return times;
  });
}

async function unsizedRows(cwd) {
  const helpMs = await medianMs(RUNS, async () => assert.match(await tickwork(["--help"], cwd), /Usage/));
  const createMs = (template, runs) =>
    medianMs(
      runs,
      async () => {
        await tickwork(["create", "made", "--template", template], cwd);
        assert.ok(existsSync(join(cwd, "made/index.html")));
      },
      () => rmSync(join(cwd, "made"), { recursive: true, force: true }),
    );
  const packingMs = await createMs("minimal", 1);
  // What npm notes of a release from a registry, which `create` then names and need not pack.
  const { version } = JSON.parse(readFileSync(join(cwd, "node_modules/tickwork/package.json"), "utf8"));
  const resolved = `https://registry.example/tickwork/-/tickwork-${version}.tgz`;
  const packages = { "node_modules/tickwork": { resolved } };
  writeFileSync(join(cwd, "node_modules/.package-lock.json"), JSON.stringify({ packages }));
  const [minimalMs, arenaMs] = [await createMs("minimal", RUNS), await createMs("arena", RUNS)];
  return [
    within("tickwork create: the arena, against the minimal game", "ms", arenaMs, minimalMs, 12),
    within("tickwork create from a checkout, against a release", "ms", packingMs, minimalMs, null),
    within("tickwork create, against --help", "ms", minimalMs, helpMs, null),
  ];
}
