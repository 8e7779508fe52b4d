import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Page } from "playwright-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { TYPES, writeYard } from "../src/game/physics/fixtures/yard.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { startCli } from "./serve.ts";
import { confirmed, type Probe, read, serveSlowly } from "./slow-template.ts";
import { drawEvery, PATIENCE } from "./template.ts";

/** PHYSICS_FULL=1 plays for longer, with sharp screenshots. Otherwise they are small, as WebGL may be running in software. */
const IS_FULL = Boolean(process.env.PHYSICS_FULL);
const WINDOW = { viewport: { width: 800, height: 500 }, deviceScaleFactor: IS_FULL ? 1 : 0.3 };
const PHONE = {
  viewport: { width: 320, height: 600 },
  deviceScaleFactor: IS_FULL ? 0.7 : 0.3,
  hasTouch: true,
  isMobile: true,
};

const KEEP_HASHES = `
  Object.assign(window, { client, hashes: {} });
  client.on("state", () => (window.hashes[client.confirmed.tick] = client.confirmed.hash));`;
const PROBE: Probe = {
  script: "main.ts",
  edit: (text) => text.replace(/const client = .*/, `$&${KEEP_HASHES}${drawEvery(700)}`),
  allow: "'self' 'wasm-unsafe-eval'",
};

const screenshot = (page: Page, name: string) => page.screenshot({ path: `e2e/screenshots/${name}.png` });

describe.skipIf(!chromiumPath)("in Chromium", { timeout: 240_000 }, () => {
  it("football is played by two at a round trip of 150 ms", async () => {
    const { visit, expectInStep } = await serveSlowly("football", PROBE);
    const [ann, bob] = [await visit(WINDOW), await visit(PHONE)];
    await ann.keyboard.down("KeyD");
    await ann.keyboard.down("Space");
    await bob.keyboard.down("ArrowUp");
    // Each sees the other's controls arrive. The second page is upright, so its up is towards the far goal.
    await confirmed(bob, "Footballer.unsafe.runX[0]").toBe(1);
    await confirmed(ann, "Footballer.unsafe.runX[1]").toBe(-1);
    await Promise.all([ann.keyboard.up("KeyD"), bob.keyboard.up("ArrowUp"), bob.keyboard.press("KeyC")]);
    await Promise.all([screenshot(ann, "football-desktop"), screenshot(bob, "football-phone")]);
    if (IS_FULL) {
      await ann.locator('main[data-phase="goal"]').waitFor({ timeout: 120_000 });
      await screenshot(ann, "football-goal");
    }
    await expectInStep([ann, bob], "rollback");
  });

  it("the playground is played by two at a round trip of 150 ms", async () => {
    const { visit, expectInStep } = await serveSlowly("playground", PROBE);
    const [ann, bob] = [await visit(WINDOW), await visit(PHONE)];
    await bob.keyboard.press("KeyC");
    if (IS_FULL) await screenshot(ann, "playground-start");
    for (const page of [ann, bob]) await page.keyboard.press("KeyF");
    await confirmed(bob, "Island.toppled").toBeGreaterThan(0);
    await bob.keyboard.press("Space");
    await Promise.all([screenshot(ann, "playground-desktop"), screenshot(bob, "playground-phone")]);
    await expectInStep([ann, bob], "rollback");
  });

  it.each([
    ...TYPES.map((type) => [type, "rollback", {}, 1] as const),
    ["physics2d", "predict", { sync: "state", predict: true }, 1] as const,
    ["physics2d", "follow", { sync: "state" }, 0] as const,
  ])("%s in %s mode has the bits of Node", async (type, mode, members, rapiers) => {
    const folder = dirname(writeYard(type, { members }));
    writeFileSync(`${folder}/index.html`, '<script type="module" src="./main.ts"></script>');
    writeFileSync(
      `${folder}/main.ts`,
      `import { connect } from "tickwork/client";
      connect().then((client) => {${KEEP_HASHES}
        client.drainInputs((tick, addRPC) => {
          addRPC("Move", { x: tick % 200 < 120 ? 1 : -1 });
          if (tick % 10 === 0) addRPC("Throw", { speed: tick % 251 });
        });
      });`,
    );
    const server = await startCli(["serve", "room.ts"], { cwd: folder });
    onTestFinished(() => server.stop());
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const requests: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(server.url);
    // The server's hash comes once a second, and a client that disagrees counts a desync.
    const ticks = IS_FULL ? 600 : 130;
    await expect
      .poll(() => read(page, "window.client?.confirmed.tick"), { timeout: 2 * PATIENCE.timeout })
      .toBeGreaterThan(ticks);
    await confirmed(page, "Tally.collisions").toBeGreaterThan(40);
    expect(await read(page, "[client.mode, client.stats.desyncs]")).toEqual([mode, 0]);
    expect(requests.filter((url) => url.includes(`/code/${type}`))).toHaveLength(rapiers);
  });
});
