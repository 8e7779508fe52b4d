import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { chromiumPath, thumbsOn } from "./browser.ts";
import { confirmed, read, serveSlowly } from "./slow-template.ts";
import { drawEvery, type Edits, expectApart, PATIENCE } from "./template.ts";

/** `ARENA_SECONDS=60` plays the rollback match for a minute, with sharp screenshots. */
const SECONDS = Number(process.env.ARENA_SECONDS ?? 8);
/** Small, as WebGL may be running in software. */
const deviceScaleFactor = process.env.ARENA_SECONDS ? 1 : 0.5;
const WINDOW = { viewport: { width: 640, height: 400 }, deviceScaleFactor };
const PHONE = { viewport: { width: 320, height: 600 }, deviceScaleFactor, hasTouch: true, isMobile: true };

/** Lets the test see the page's own client, and keeps every hash that it confirms. */
const PROBE = `
import { player } from "./ui/connection.ts";
const hashes = {};
player.subscribe(() => {
  const { client, state } = player.getSnapshot();
  if (state) hashes[client.confirmed.tick] = client.confirmed.hash;
  if (state) Object.assign(window, { client, hashes });
});`;

const serve = (template: string, edits: Edits) =>
  serveSlowly(template, { script: "main.tsx", edit: (text) => text + PROBE, allow: "'self'" }, edits);
const screenshot = (page: Page, scene: string) =>
  page.screenshot({ path: `e2e/screenshots/arena-${scene}.png` });

/** Two thumbs: one flies towards `angle`, and the other fires the opposite way. */
async function holdSticks(page: Page) {
  const touch = await thumbsOn(page);
  const thumbs = (x: number, y: number) => [
    [0, 80 + x, 460 + y],
    [1, 240 - x, 460 - y],
  ];
  await touch("touchStart", ...thumbs(0, 0));
  return (angle: number) => touch("touchMove", ...thumbs(50 * Math.cos(angle), 50 * Math.sin(angle)));
}

/** The first round ends in a tie when a second player dashes, and its podium stays. */
const TIED: Edits = {
  "rules/balance.ts": (text) => text.replace("[4 * 60, 90 * 60, 7 * 60]", "[1, 600 * 60, 600 * 60]"),
  "systems/bots.ts": (text) => text.replace("ship.health < 50", "false"),
  "systems/rounds.ts": (text) =>
    text.replace(
      "if (tick >= round.endTick) {",
      `if (round.phase === Phase.playing && this._seat.isHuman[1] && this._ship.unsafe.dashTick[1] > 0) {
        this._seat.score.set([10, 900, 900, 50, 0, 0, 0, 0]);
        round.endTick = tick;
      } $&`,
    ),
};

describe.skipIf(!chromiumPath)("in Chromium over a slow link", { timeout: 180_000 }, () => {
  it.each<[string, Edits, number]>([
    ["rollback", {}, SECONDS],
    [
      "predict",
      { "game.ts": (text) => text.replace('sync: "rollback",', 'sync: "state", predict: true,') },
      2,
    ],
  ])(
    "the arena is played with keys and with thumbs (%s)",
    { timeout: (SECONDS + 120) * 1000 },
    async (mode, edits, seconds) => {
      const { visit, expectInStep } = await serve("arena", edits);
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

  it("the arena hides no control on a phone, and its podium keeps a tie whoever joins", async () => {
    const { visit, complaints } = await serve("arena", TIED);
    const ann = await visit(WINDOW, drawEvery(500));
    const bob = await visit(PHONE, drawEvery(500));
    for (const [width, height] of [
      [390, 844],
      [844, 390],
      [740, 310],
    ]) {
      await bob.setViewportSize({ width, height });
      await expect.poll(() => read(bob, "innerWidth"), PATIENCE).toBe(width);
      await expectApart(bob, ".scores, .clock, .gauges, .stick, .dash");
    }

    // A wreck cannot dash, and he may be one just now.
    const dash = async () => {
      await bob.getByRole("button", { name: "Dash" }).tap();
      return bob.locator("main").getAttribute("data-phase");
    };
    await expect.poll(dash, PATIENCE).toBe("podium");
    const headline = (page: Page) => expect.poll(() => page.locator("h1").textContent(), PATIENCE);
    await headline(bob).toBe("You and Lime tie");
    await expectApart(bob, ".dash, .podium, h1");
    const cat = await visit(WINDOW, drawEvery(500));
    await confirmed(ann, "Seat.isHuman[2]").toBe(1);
    for (const page of [ann, cat]) await headline(page).toBe("Rose and Lime tie");
    expect(complaints).toEqual([]);

    // A page whose renderer fails to load says so, and gives up its seat.
    await cat.route(/(WebGL|Canvas|WebGPU)Renderer.*js/, (route) => route.abort());
    await cat.reload();
    await cat.getByText("The game could not be loaded.").waitFor();
    await confirmed(ann, "Seat.isHuman[2]").toBe(0);
    await cat.unrouteAll();
    await cat.getByRole("button", { name: "Try again" }).click();
    await cat.locator("canvas").waitFor();
  });

  it.each([
    ["rollback", 'sync: "rollback",'],
    ["predict", "predict: true,"],
  ])("tower defense, a room, is played with one line added (%s)", async (mode, line) => {
    const opening = "export default {";
    const { visit, expectInStep } = await serve("tower-defense", {
      "room.ts": (text) => text.replace(opening, opening + line),
    });
    const pages = [await visit(WINDOW), await visit(WINDOW)];
    for (const page of pages) await page.getByRole("button", { name: "Ready" }).click();
    await confirmed(pages[0], "shell.phase").toBe("playing");
    for (const [slot, page] of pages.entries())
      await read(page, `client.sendEvent({ type: "build", slot: ${slot}, kind: "archer" })`);
    for (const page of pages) await confirmed(page, "towers.length").toBe(2);
    await expectInStep(pages, mode);
  });
});
