// What users wait for outside a tick, each against a fixed budget.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";
import { connect } from "../../dist/client/index.js";
import { median, within } from "../measure.js";
import { clientGzipBytes } from "./client-size.js";

const RUNS = 5;
const repository = fileURLToPath(new URL("../..", import.meta.url));
const [{ launchChromium, chromiumPath }, { startCli }] = await Promise.all(
  ["browser", "serve"].map(async (name) => (await runnerImport(join(repository, `e2e/${name}.ts`))).module),
);

export default async function* ({ wanted }) {
  for (const names of [["connect"], ["connect", "createInterpolator"]]) {
    const size = `tickwork/client, gzipped: ${names.join(", ")}`;
    if (wanted(size)) yield within(size, "B", await clientGzipBytes(names), 15_000);
  }
  const save = "saving room.ts to new code running";
  if (wanted(save)) yield within(save, "ms", await inProject(saveToRunningMs), 400);
  const joining = "joining a room with 1 MB of state";
  if (wanted(joining)) yield within(joining, "ms", await inProject(joinMs), 200);

  const [dev, swarm] = ["dev to a playable page", "10,000 moving entities in a browser, between updates"];
  if (!chromiumPath || ![dev, swarm].some(wanted)) return;
  const browser = await launchChromium();
  try {
    if (wanted(dev)) {
      const { coldMs, warmMs } = await inProject((cwd) => devToPlayableMs(cwd, browser));
      yield within(dev, "ms", warmMs, 1500);
      yield within(`${dev}, the first time`, "ms", coldMs, 1500);
    }
    // A hundredth is allowed for where in a tick the first and the last update fall.
    if (wanted(swarm))
      yield within(swarm, "ms", await inProject((cwd) => updateGapMs(cwd, browser)), 1000 / 60, 1.01);
  } finally {
    await browser.close();
  }
}

/** Runs `measure` in a copy of the tower defense template, with Tickwork laid out as an install would. */
async function inProject(measure) {
  const cwd = mkdtempSync(join(tmpdir(), "tickwork-bench-"));
  const filter = (path) => !/defense.(node_modules|dist|\.tickwork)/.test(path);
  cpSync(join(repository, "templates/tower-defense"), cwd, { recursive: true, filter });
  for (const part of ["dist", "package.json"])
    cpSync(join(repository, part), join(cwd, "node_modules/tickwork", part), { recursive: true });
  for (const name of readdirSync(join(repository, "node_modules")).filter((name) => !name.startsWith(".")))
    symlinkSync(join(repository, "node_modules", name), join(cwd, "node_modules", name), "junction");
  return measure(cwd).finally(() => rmSync(cwd, { recursive: true }));
}

async function running(command, cwd, use) {
  const server = await startCli([command], {
    cwd,
    command: [process.execPath, "node_modules/tickwork/dist/cli/main.js"],
  });
  return use(server.url).finally(server.stop);
}

async function medianMs(prepare, timed) {
  const samples = [];
  for (let run = 0; run < RUNS; run++) {
    await prepare(run);
    const startMs = performance.now();
    await timed(run);
    samples.push(performance.now() - startMs);
  }
  return median(samples);
}

/** From starting the command until the page has joined and shows the game. The first time, Vite has no cache. */
async function devToPlayableMs(cwd, browser) {
  const time = async () => {
    const page = await browser.newPage();
    const startMs = performance.now();
    return running("dev", cwd, async (url) => {
      await page.goto(url, { waitUntil: "commit" });
      await page.waitForFunction('document.querySelector("main[data-phase]")', null, { polling: 10 });
      const tookMs = performance.now() - startMs;
      await page.close();
      return tookMs;
    });
  };
  const [cold, warm] = [[], []];
  for (let run = 0; run < 3; run++) {
    rmSync(join(cwd, "node_modules/.vite"), { recursive: true, force: true });
    cold.push(await time());
    warm.push(await time());
  }
  return { coldMs: median(cold), warmMs: median(warm) };
}

/** Mid-game, until a client has a state that the new code made. */
function saveToRunningMs(cwd) {
  const source = readFileSync(join(cwd, "room.ts"), "utf8");
  return running("dev", cwd, async (url) => {
    const clients = [await connect(url), await connect(url)];
    for (const client of clients) client.sendEvent({ type: "ready" });
    const save = (edit) => {
      writeFileSync(
        join(cwd, "room.ts"),
        source.replace("return state;", `state.edit = ${edit}; return state;`),
      );
      return new Promise((resolve) => clients[0].on("state", (state) => state.edit === edit && resolve()));
    };
    return medianMs(() => sleep(500), save).finally(() => clients.map((client) => client.leave()));
  });
}

function useSwarm(cwd) {
  cpSync(join(repository, "e2e/fixtures/swarm.ts"), join(cwd, "room.ts"));
}

/** The 10,000 moving entities, which are a megabyte as JSON, while another player is in the room. */
function joinMs(cwd) {
  useSwarm(cwd);
  return running("serve", cwd, async (url) => {
    const first = await connect(url);
    if (JSON.stringify(first.state).length < 1_000_000) throw new Error("The state is under a megabyte.");
    const visit = async () => {
      const client = await connect(url);
      client.leave();
      if (client.state.dots.length !== 10_000) throw new Error("The state is incomplete.");
    };
    return medianMs(() => sleep(300), visit).finally(first.leave);
  });
}

function updateGapMs(cwd, browser) {
  useSwarm(cwd);
  writeFileSync(
    join(cwd, "main.tsx"),
    'import { connect } from "tickwork/client"; window.joining = connect();',
  );
  return running("serve", cwd, async (url) => {
    const page = await browser.newPage();
    await page.goto(url);
    const updates = await page.evaluate(async () => {
      const client = await window.joining;
      const seen = [];
      await new Promise((resolve) => {
        client.on("state", ({ tick }) => seen.push({ tick, atMs: performance.now() }) === 600 && resolve());
      });
      return seen.slice(0, 600);
    });
    await page.close();
    const [first, last] = [updates[0], updates.at(-1)];
    if (last.tick - first.tick !== updates.length - 1) throw new Error("A tick did not arrive.");
    return (last.atMs - first.atMs) / (updates.length - 1);
  });
}
