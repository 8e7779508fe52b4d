import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { Camera } from "../templates/tower-defense/draw/camera.ts";
import { SEAT_COLORS } from "../templates/tower-defense/draw/shapes.ts";
import { chromiumPath } from "./browser.ts";
import { DESKTOP, PATIENCE, PHONE, serveTemplate } from "./template.ts";

// The dev server runs React's development build, in which StrictMode mounts everything twice.
describe.skipIf(!chromiumPath)("tower defense in Chromium", { timeout: 180_000 }, () => {
  // The first wave waits to be called, so that neither the gold nor the game's end depends on the machine's speed.
  const { visit } = serveTemplate("tower-defense", ["dev", "--grace-ms", "4000"], {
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
    await button(ann, "Dismiss").tap();
    await button(bob, "Take seat").click();
    await seats(ann).toEqual(["You", "Player 2"]);
  });
});
