import { describe, expect, it } from "vitest";
import { chromiumPath, NO_WEBGL, retryWithoutScript, thumbsOn } from "./browser.ts";
import { expectCanvasOnPhones, expectInReach, middleOf, PHONE_SIZES } from "./screens.ts";
import { confirmed, read } from "./slow-template.ts";
import { DESKTOP, drawEvery, PHONE, serveTemplate } from "./template.ts";

describe.skipIf(!chromiumPath)("the playground in Chromium", { timeout: 180_000 }, () => {
  // One player fills a room.
  const { visit, screenshot } = serveTemplate("playground", ["serve"], {
    "game.ts": (text) => text.replace("maxPlayers: MAX_PLAYERS", "maxPlayers: 1"),
    "main.ts": (text) =>
      text.replace(/const client = .*/, `$& Object.assign(window, { client }); ${drawEvery(500)}`),
  });
  const phone = { ...PHONE, viewport: PHONE_SIZES[0], deviceScaleFactor: 1 };
  const walker = (field: string) => `Walker.unsafe.${field}[client.confirmed.state.Walkers.entities[0]]`;

  it("is played by two thumbs", async () => {
    const page = await visit("thumbs", phone);
    const touch = await thumbsOn(page);
    await touch("touchStart", [0, 100, 500]);
    await touch("touchMove", [0, 100, 489]);
    await confirmed(page, walker("wishZ")).toBe(-0.25);
    const throwing = [1, ...(await middleOf(page, "#throw"))];
    await Promise.all([touch("touchStart", [0, 100, 489], throwing), touch("touchEnd", throwing)]);
    await confirmed(page, walker("nextThrowTick")).toBeGreaterThan(0);
    expect(await read(page, `client.confirmed.state.${walker("wishZ")}`)).toBe(-0.25);
    await touch("touchCancel");
    await confirmed(page, walker("wishZ")).toBe(0);
    await page.getByText(/^[1-9]\d* of 25/).waitFor();

    await expectCanvasOnPhones(page, screenshot);
  });

  it("leaves Ctrl+C to the browser, and lets go of keys with the focus", async () => {
    const page = await visit("keys", DESKTOP);
    await page.keyboard.press("Control+KeyC");
    expect(await page.getByLabel("Colliders").isChecked()).toBe(false);
    await screenshot(page, "keys");
    await page.keyboard.down("KeyD");
    await confirmed(page, walker("wishX")).toBe(1);
    await read(page, 'dispatchEvent(new Event("blur"))');
    await confirmed(page, walker("wishX")).toBe(0);
  });

  it("explains a missing WebGL without taking a place, and leads on from a full room", async () => {
    const ann = await visit("first", phone);
    await ann.addInitScript(NO_WEBGL);
    await ann.goto(ann.url().replace("first", "second"));
    await ann.getByText("This game needs WebGL").waitFor();
    await expectInReach(ann, "#notice, #notice *");
    await screenshot(ann, "no-webgl");

    const bob = await visit("second", phone);
    const cy = await visit("third", phone);
    await cy.goto(bob.url());
    await cy.getByText("This room is full.").waitFor();
    await bob.close();
    await cy.getByRole("button", { name: "Start a new room" }).tap();
    await cy.locator("main[data-phase]").waitFor();
  });

  it("leads on when its script does not load", async () => {
    const page = await visit("unloaded", phone);
    await retryWithoutScript(page);
    expect(page.url()).toContain("?room=unloaded");
  });
});
