// The waits that end in Chromium.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { median, within } from "../measure.js";
import { swarm } from "./games.js";
import { importSource, inProject, running } from "./project.js";

const DEV = "dev to a playable page";
const GAP = "10,000 moving entities in a browser, between updates";
const DECODE = "decoding a tick in a browser: 10,000 entities, against 1,000";
/** The player is in, and the map is painted: a canvas is 300 wide until then. */
const PLAYABLE = 'document.querySelector("main[data-phase] canvas")?.width > 300';

export async function* browserRows(wanted) {
  const { launchChromium, chromiumPath } = await importSource("e2e/browser.ts");
  if (!chromiumPath || ![DEV, GAP, DECODE].some(wanted)) return;
  const browser = await launchChromium();
  try {
    if (wanted(DEV)) {
      const { coldMs, warmMs } = await inProject("tower-defense", (cwd) => devToPlayableMs(cwd, browser));
      yield within(DEV, "ms", warmMs, 1500);
      yield within(`${DEV}, the first time`, "ms", coldMs, 1500);
    }
    // A hundredth is allowed for where in a tick the first and the last update fall.
    if (wanted(GAP)) yield within(GAP, "ms", await updateGapMs(browser), 1000 / 60, 1.01);
    if (wanted(DECODE))
      yield within(DECODE, "µs", await decodeUs(browser, 10_000), await decodeUs(browser, 1000), 12);
  } finally {
    await browser.close();
  }
}

/** From starting the command until the page has joined and shows the game. The first time, Vite has no cache. */
async function devToPlayableMs(cwd, browser) {
  const time = async () => {
    const page = await browser.newPage();
    const startMs = performance.now();
    return running(["dev"], cwd, async (url) => {
      await page.goto(url, { waitUntil: "commit" });
      await page.waitForFunction(PLAYABLE, null, { polling: 10 });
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

/** What `script` returns in the page of a swarm. */
function inSwarmPage(browser, entities, script) {
  return inProject(swarm(entities), (cwd) =>
    running(["serve"], cwd, async (url) => {
      const page = await browser.newPage();
      await page.goto(url);
      return page.evaluate(script).finally(() => page.close());
    }),
  );
}

async function updateGapMs(browser) {
  const updates = await inSwarmPage(browser, 10_000, async () => {
    const client = await window.connect();
    const seen = [];
    await new Promise((resolve) => {
      client.on("state", ({ tick }) => seen.push({ tick, atMs: performance.now() }) === 600 && resolve());
    });
    return seen.slice(0, 600);
  });
  const [first, last] = [updates[0], updates.at(-1)];
  assert.equal(last.tick - first.tick, updates.length - 1, "A tick did not arrive.");
  return (last.atMs - first.atMs) / (updates.length - 1);
}

/** From a message's arrival to the page's having its state. A mean, as the page's clock is coarse. */
async function decodeUs(browser, entities) {
  const ticks = await inSwarmPage(browser, entities, async () => {
    let arrivedAtMs;
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        this.addEventListener("message", () => (arrivedAtMs = performance.now()));
      }
    };
    const client = await window.connect(undefined, { transport: "websocket" });
    const seen = [];
    let last = client.state.dots;
    await new Promise((resolve) => {
      client.on("state", ({ dots }) => {
        const tookMs = performance.now() - arrivedAtMs;
        const moved = dots.filter(({ x }, index) => x === last[index].x + last[index].vx * (1 / 60)).length;
        last = dots;
        if (seen.push({ tookMs, moved }) === 180) resolve();
      });
    });
    // The first second warms the code up.
    return seen.slice(60, 180);
  });
  assert.deepEqual(new Set(ticks.map(({ moved }) => moved)), new Set([entities]));
  return (ticks.reduce((sum, { tookMs }) => sum + tookMs, 0) / ticks.length) * 1000;
}
