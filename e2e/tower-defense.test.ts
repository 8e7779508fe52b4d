import type { Page } from "playwright-core";
import puppeteer from "puppeteer-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { Camera } from "../templates/tower-defense/draw/camera.ts";
import { SEAT_COLORS } from "../templates/tower-defense/draw/shapes.ts";
import { chromiumPath, firefoxPath, NO_STORAGE, retryWithoutScript } from "./browser.ts";
import { expectInReach, PHONE_SIZES } from "./screens.ts";
import { DESKTOP, drawEvery, PATIENCE, PHONE, serveTemplate } from "./template.ts";

// The dev server runs React's development build, in which StrictMode mounts everything twice.
describe.skipIf(!chromiumPath)("tower defense in Chromium", { timeout: 180_000 }, () => {
  // The first wave waits to be called, so that neither the gold nor the game's end depends on the machine's speed.
  const { visit, screenshot } = serveTemplate("tower-defense", ["dev", "--grace-ms", "4000"], {
    "rules/state.ts": (text) => text.replace("FIRST_WAVE_TICKS = 12 *", "FIRST_WAVE_TICKS = 600 *"),
  });

  const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name });
  const seats = (page: Page) => expect.poll(() => page.locator(".seats b").allTextContents(), PATIENCE);
  const gold = (page: Page) => expect.poll(() => page.getByLabel("Gold").innerText().then(Number), PATIENCE);

  async function build(page: Page, slot: number, tower: string) {
    await button(page, `Slot ${slot}: empty`).click();
    await button(page, new RegExp(`^${tower}`)).click();
  }

  /** Moves one player's mouse, and waits for the other's canvas to show that seat's colour there. */
  async function expectCursor(from: Page, seat: number, to: Page, place: { x: number; y: number }) {
    const { x, y } = new Camera(DESKTOP.viewport.width, DESKTOP.viewport.height, 1).toWindow(place);
    await from.mouse.move(x, y);
    const colorInside = () =>
      to.locator("canvas.action").evaluate(
        (canvas: HTMLCanvasElement, [left, top]) => {
          const [red, green, blue] = canvas.getContext("2d")!.getImageData(left, top, 1, 1).data;
          return `#${((1 << 24) | (red << 16) | (green << 8) | blue).toString(16).slice(1)}`;
        },
        [x + 4, y + 11],
      );
    await expect.poll(colorInside, PATIENCE).toBe(SEAT_COLORS[seat]);
  }

  it("is played by two, through a reload and a change of player", async () => {
    const ann = await visit("pair");
    await seats(ann).toEqual(["You", "Open seat"]);
    const bob = await visit("pair");
    await seats(bob).toEqual(["Player 1", "You"]);
    await button(ann, "Ready").click();
    await button(bob, "Ready").click();

    await build(ann, 1, "Archer");
    await build(bob, 5, "Cannon");
    await button(bob, "Slot 1: archer").waitFor();
    await button(ann, "Slot 5: cannon").waitFor();
    await gold(ann).toBe(30);
    await expectCursor(ann, 0, bob, { x: 560, y: 560 });
    await expectCursor(bob, 1, ann, { x: 720, y: 40 });

    await bob.reload();
    await seats(bob).toEqual(["Player 1", "You"]);
    await button(bob, "Slot 5: cannon").waitFor();

    await button(bob, /^Send now/).click();
    await button(ann, /^Send now/).waitFor({ state: "detached" });
    await ann.close();
    await seats(bob).toEqual(["Open seat", "You"]);
    const cy = await visit("pair");
    await seats(cy).toEqual(["You", "Player 2"]);
    await button(cy, "Slot 1: archer").click();
    await button(cy, /^Sell/).click();
    await button(bob, "Slot 1: empty").waitFor();
  });

  it("gives a lone visitor on a phone a teammate in one tap, who yields to a watcher", async () => {
    const ann = await visit("alone", PHONE);
    await button(ann, "Play with a bot").tap();
    await button(ann, "Slot 9: empty").tap();
    await button(ann, /^Archer/).tap();
    await button(ann, "Slot 9: archer").waitFor();
    await expect.poll(() => button(ann, /Slot \d+: archer/).count(), PATIENCE).toBeGreaterThan(1);

    await ann.reload();
    await seats(ann).toEqual(["You", "Bot"]);
    const bob = await visit("alone");
    await bob.getByText("You are watching").waitFor();
    await ann.getByText("1 waiting").waitFor();
    await screenshot(bob, "watching");
    await button(ann, "Dismiss").tap();
    await seats(ann).toEqual(["You", "Player 2"]);
  });

  it("closes a menu for good, and gives the focus back to its slot", async () => {
    const [ann, bob] = [await visit("menus"), await visit("menus")];
    for (const page of [ann, bob]) await button(page, "Ready").click();
    await button(ann, "Slot 1: empty").click();
    await button(ann, /^Archer/).focus();
    await build(bob, 1, "Archer");
    await ann.locator('[aria-label^="Slot 1: archer"]:focus').waitFor();
    await button(bob, "Slot 1: archer").click();
    await button(bob, /^Sell/).click();
    await button(ann, "Slot 1: empty").waitFor();
    expect(await ann.locator(".menu").count()).toBe(0);

    for (const key of ["Enter", "Tab", "Enter"]) await ann.keyboard.press(key);
    await ann.locator('[aria-label^="Slot 1: archer"]:focus').waitFor();
    for (const key of ["Enter", "Tab"]) await ann.keyboard.press(key);
    await screenshot(ann, "menu");
    await ann.keyboard.press("Escape");
    await ann.locator('[aria-expanded="false"]:focus').waitFor();

    await ann.evaluate(`new MutationObserver(() => (window.notes += document.querySelector(".seats").textContent))
      .observe(document.body, { subtree: true, characterData: true })`);
    await button(ann, /^Send now/).click();
    await expect.poll(() => ann.evaluate("window.notes"), PATIENCE).toMatch(/1 kill(?!s)/);
  });

  it("clears a game whose players have gone, and lets a lone player start afresh", async () => {
    const ann = await visit("left");
    await button(ann, "Play with a bot").click();
    await build(ann, 9, "Archer");
    await button(ann, "New game").click();
    await button(ann, "Stay here").click();
    await button(ann, "Slot 9: archer").waitFor();
    await button(ann, "New game").click();
    await button(ann, "Start afresh").click();
    await button(ann, "Ready").click();
    await button(ann, "Slot 9: empty").waitFor();

    const bob = await visit("left");
    await bob.getByRole("link", { name: "Start your own game" }).waitFor();
    await ann.close();
    await button(bob, "Play with a bot").waitFor();
    await gold(bob).toBe(200);
  });

  it("is played without storage, with every control in reach on a phone both ways up", async () => {
    const ann = await visit("first", { ...PHONE, deviceScaleFactor: 1 });
    await ann.addInitScript(NO_STORAGE);
    await ann.goto(ann.url().replace("first", "phone"));
    const atEachSize = async (scene: string, selector: string) => {
      for (const size of PHONE_SIZES) {
        await ann.setViewportSize(size);
        await ann.waitForFunction(`document.querySelector("canvas").width === ${size.width}`);
        await screenshot(ann, `${scene}-${size.width}x${size.height}`);
        await expectInReach(ann, selector);
      }
    };
    await button(ann, "Play with a bot").waitFor();
    await atEachSize("lobby", ".card, .card :is(a, button)");
    await button(ann, "Play with a bot").tap();
    await seats(ann).toEqual(["You", "Bot"]);
    await button(ann, "Slot 9: empty").waitFor();
    await atEachSize("playing", "button");
    await button(ann, "Dismiss").tap();
    await button(ann, "Add bot").waitFor();
    for (const slot of await ann.locator(".slot").all()) {
      await slot.tap();
      await expectInReach(ann, ".menu button");
      await ann.keyboard.press("Escape");
    }
    await button(ann, "Slot 9:").tap();
    await atEachSize("menu", ".menu button");
    await button(ann, "New game").dispatchEvent("click");
    await atEachSize("new-game", "dialog, dialog button");
  });

  it("leads on from a room that cannot be joined", async () => {
    const ann = await visit("good", PHONE);
    await ann.goto(ann.url().replace("good", "x".repeat(300)));
    await button(ann, "Start a new room").waitFor();
    await expectInReach(ann, ".trouble, .trouble *");
    await screenshot(ann, "trouble");
    await button(ann, "Start a new room").tap();
    await button(ann, "Play with a bot").waitFor();
  });

  it("leads on when its script does not load", async () => {
    const page = await visit("unloaded", PHONE);
    await retryWithoutScript(page);
    expect(page.url()).toContain("?room=unloaded");
  });

  it.skipIf(!firefoxPath)("is played beside a player in Firefox", async () => {
    const ann = await visit("firefox");
    const firefox = await puppeteer.launch({
      browser: "firefox",
      executablePath: firefoxPath,
      defaultViewport: DESKTOP.viewport,
    });
    onTestFinished(() => firefox.close());
    const bob = await firefox.newPage();
    const errors: unknown[] = [];
    bob.on("pageerror", (error) => void errors.push(error));
    await bob.evaluateOnNewDocument(drawEvery(250));
    await bob.goto(ann.url());
    const click = async (selector: string) => (await bob.waitForSelector(selector))!.click();
    await seats(ann).toEqual(["You", "Player 2"]);
    await button(ann, "Ready").click();
    await click(".actions button");
    await click('[aria-label="Slot 1: empty"]');
    await click(".menu button");
    await button(ann, "Slot 1: archer").waitFor();
    await bob.waitForSelector('[aria-label^="Slot 1: archer"]:focus');
    await click(".wave-call button");
    await bob.waitForFunction(
      '/[1-9]\\d* kill/.test(document.querySelector("[data-mine=true]").textContent)',
      { polling: 100 },
    );
    await bob.screenshot({ path: "e2e/screenshots/tower-defense-firefox.png" });
    expect(errors).toEqual([]);
  });
});
