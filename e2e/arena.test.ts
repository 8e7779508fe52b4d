import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { BrowserContextOptions, Page } from "playwright-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium } from "./browser.ts";
import { repository, startCli } from "./serve.ts";
import { startSlowRelay } from "./slow-relay.ts";
import { PATIENCE } from "./template.ts";

/** `ARENA_SECONDS=60` plays the rollback match for a minute, with sharp screenshots. */
const SECONDS = Number(process.env.ARENA_SECONDS ?? 8);
/** Small, as WebGL may be running in software. */
const deviceScaleFactor = process.env.ARENA_SECONDS ? 1 : 0.5;
const WINDOW = { viewport: { width: 640, height: 400 }, deviceScaleFactor };
const PHONE = { viewport: { width: 320, height: 600 }, deviceScaleFactor, hasTouch: true, isMobile: true };
const POLICY = `<meta http-equiv="Content-Security-Policy" content="script-src 'self'" />`;

/** Lets the test see the page's own client, and keeps every hash that it confirms. */
const PROBE = `
import { player } from "./ui/connection.ts";
const hashes = {};
player.subscribe(() => {
  const { client, state } = player.getSnapshot();
  if (state) hashes[client.confirmed.tick] = client.confirmed.hash;
  if (state) Object.assign(window, { client, hashes });
});
addEventListener("securitypolicyviolation", (event) => console.error("Blocked:", event.blockedURI));`;

/** Serves a copy of a template with one line changed, at a round trip of 150 ms and without unsafe-eval. */
async function serveSlowly(template: string, entry: string, [line, changed]: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "tickwork-slow-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(repository, "templates", template), folder, {
    recursive: true,
    filter: (path) => !/^(node_modules|dist|\..*)$/.test(basename(path)),
  });
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"), "junction");
  const edit = (file: string, change: (text: string) => string) =>
    writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
  edit(entry, (text) => text.replace(line, changed));
  edit("main.tsx", (text) => text + PROBE);
  edit("index.html", (text) => text.replace("<head>", `<head>${POLICY}`));

  const server = await startCli(["serve", entry], { cwd: folder });
  onTestFinished(() => server.stop());
  const relay = await startSlowRelay(Number(new URL(server.url).port), { latencyMs: 75, jitterMs: 15 });
  onTestFinished(relay.close);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const complaints: string[] = [];

  async function visit(device: BrowserContextOptions) {
    const page = await browser.newPage(device);
    page.on("pageerror", (error) => complaints.push(String(error)));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    // Datagrams would go round the relay.
    await page.addInitScript("delete window.WebTransport");
    await page.goto(relay.url);
    await page.locator("main[data-phase] canvas").first().waitFor();
    return page;
  }

  async function expectInStep(pages: Page[], mode: string) {
    const compare = async () => {
      const [first, second] = await Promise.all(pages.map((page) => read(page, "hashes")));
      return Object.keys(first).flatMap((tick) => (tick in second ? [first[tick] === second[tick]] : []));
    };
    await expect.poll(async () => (await compare()).length, PATIENCE).toBeGreaterThan(10);
    expect(await compare()).not.toContain(false);
    for (const page of pages) {
      const report = await read(page, "({ mode: client.mode, ...client.stats })");
      expect([report.mode, report.desyncs]).toEqual([mode, 0]);
      expect(report.rttMs).toBeGreaterThan(110);
      expect(report.rollbacks).toBeGreaterThan(0);
    }
    expect(complaints).toEqual([]);
  }
  return { visit, expectInStep };
}

const read = (page: Page, expression: string) => page.evaluate<any>(expression);
const confirmed = (page: Page, expression: string) =>
  expect.poll(() => read(page, `client.confirmed.state.${expression}`), PATIENCE);
const screenshot = (page: Page, scene: string) =>
  page.screenshot({ path: `e2e/screenshots/arena-${scene}.png` });

/** Two thumbs: one flies towards `angle`, and the other fires the opposite way. */
async function holdSticks(page: Page) {
  const touch = await page.context().newCDPSession(page);
  const thumbs = (x: number, y: number) => [
    { id: 0, x: 80 + x, y: 460 + y },
    { id: 1, x: 240 - x, y: 460 - y },
  ];
  await touch.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: thumbs(0, 0) });
  return (angle: number) =>
    touch.send("Input.dispatchTouchEvent", {
      type: "touchMove",
      touchPoints: thumbs(50 * Math.cos(angle), 50 * Math.sin(angle)),
    });
}

describe.skipIf(!chromiumPath)("in Chromium over a slow link", () => {
  it.each([
    ["rollback", 'sync: "rollback",', SECONDS],
    ["predict", 'sync: "state", predict: true,', 2],
  ])(
    "the arena is played with keys and with thumbs (%s)",
    { timeout: (SECONDS + 120) * 1000 },
    async (mode, line, seconds) => {
      const { visit, expectInStep } = await serveSlowly("arena", "game.ts", ['sync: "rollback",', line]);
      const ann = await visit(WINDOW);
      const bob = await visit(PHONE);
      await expect.poll(() => ann.locator('.scores [data-pilot="bot"]').count(), PATIENCE).toBe(6);

      // Each sees the other's controls arrive. Ships are the first entities, in the order of their seats.
      await ann.keyboard.down("KeyD");
      await ann.mouse.down();
      await ann.keyboard.press("Space");
      const tilt = await holdSticks(bob);
      await tilt(Math.PI / 2);
      await confirmed(bob, "Helm.unsafe.moveX[0]").toBe(1);
      await confirmed(bob, "Helm.unsafe.isFiring[0]").toBe(1);
      await confirmed(ann, "Helm.unsafe.moveY[1]").toBe(1);
      await confirmed(ann, "Ship.unsafe.fireTick[1]").toBeGreaterThan(0);
      await ann.keyboard.up("KeyD");

      for (let turn = 0, endMs = Date.now() + seconds * 1000; Date.now() < endMs; turn++) {
        const key = ["KeyA", "KeyW", "KeyD", "KeyS"][turn % 4];
        await ann.keyboard.down(key);
        await Promise.all([
          ann.mouse.move(320 + 150 * Math.cos(turn), 200 + 150 * Math.sin(turn)),
          tilt(turn),
        ]);
        await ann.waitForTimeout(300);
        await ann.keyboard.up(key);
      }
      await Promise.all([screenshot(ann, `${mode}-desktop`), screenshot(bob, `${mode}-phone`)]);
      await expectInStep([ann, bob], mode);
    },
  );

  it.each([
    ["rollback", 'sync: "rollback",'],
    ["predict", "predict: true,"],
  ])("tower defense, a room, is played with one line added (%s)", async (mode, line) => {
    const opening = "export default {";
    const { visit, expectInStep } = await serveSlowly("tower-defense", "room.ts", [opening, opening + line]);
    const pages = [await visit(WINDOW), await visit(WINDOW)];
    for (const page of pages) await page.getByRole("button", { name: "Ready" }).click();
    await confirmed(pages[0], "shell.phase").toBe("playing");
    for (const [slot, page] of pages.entries())
      await read(page, `client.sendEvent({ type: "build", slot: ${slot}, kind: "archer" })`);
    for (const page of pages) await confirmed(page, "towers.length").toBe(2);
    await expectInStep(pages, mode);
  });
});
