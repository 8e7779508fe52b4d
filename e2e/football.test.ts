import { describe, expect, it } from "vitest";
import { chromiumPath, retryWithoutScript, thumbsOn } from "./browser.ts";
import { expectCanvasOnPhones, expectInReach, middleOf, PHONE_SIZES } from "./screens.ts";
import { confirmed, read } from "./slow-template.ts";
import { DESKTOP, PHONE, serveTemplate } from "./template.ts";

describe.skipIf(!chromiumPath)("football in Chromium", { timeout: 180_000 }, () => {
  // One player fills a room.
  const { visit, screenshot } = serveTemplate("football", ["serve"], {
    "game.ts": (text) => text.replace("maxPlayers: SEATS", "maxPlayers: 1"),
    "main.ts": (text) => text.replace(/const client = .*/, "$& Object.assign(window, { client });"),
  });
  const phone = { ...PHONE, viewport: PHONE_SIZES[0], deviceScaleFactor: 1 };
  const RUN = "Footballer.unsafe.runX[0]";
  const SWING = "Footballer.unsafe.swingEndTick[0]";

  it("is played by two thumbs, and loses no tap on Kick", async () => {
    const page = await visit("thumbs", phone);
    const touch = await thumbsOn(page);
    await touch("touchStart", [0, 100, 500]);
    await touch("touchMove", [0, 100, 400]);
    await confirmed(page, RUN).toBe(1);
    await touch("touchStart", [0, 100, 400], [1, 250, 300]);
    await touch("touchMove", [0, 100, 400], [1, 250, 500]);
    await touch("touchEnd", [1, 250, 500]);

    const kick = [2, ...(await middleOf(page, "#kick"))];
    for (let tap = 0; tap < 5; tap++) {
      const before = await read(page, `client.confirmed.state.${SWING}`);
      await Promise.all([touch("touchStart", [0, 100, 400], kick), touch("touchEnd", kick)]);
      await confirmed(page, SWING).toBeGreaterThan(before);
      await page.waitForFunction(`client.confirmed.tick > client.confirmed.state.${SWING}`);
    }
    expect(await read(page, `client.confirmed.state.${RUN}`)).toBe(1);
    await screenshot(page, "running");
    await touch("touchCancel");
    await confirmed(page, RUN).toBe(0);

    await expectCanvasOnPhones(page, screenshot);
  });

  it("leaves Ctrl+C to the browser, and lets go of keys with the focus", async () => {
    const page = await visit("keys", DESKTOP);
    await page.keyboard.press("Control+KeyC");
    expect(await page.getByLabel("Colliders").isChecked()).toBe(false);
    await page.keyboard.down("KeyD");
    await confirmed(page, RUN).toBe(1);
    await screenshot(page, "keys");
    await read(page, 'dispatchEvent(new Event("blur"))');
    await confirmed(page, RUN).toBe(0);

    await page.getByLabel("Colliders").click();
    await page.keyboard.press("Space");
    await confirmed(page, SWING).toBeGreaterThan(0);
    expect(await page.getByLabel("Colliders").isChecked()).toBe(true);
  });

  it("leads on from a full room and a failed load, in notices that fit a phone", async () => {
    const [ann, bob] = [await visit("full", phone), await visit("other", phone)];
    await bob.goto(ann.url());
    await bob.getByText("This room is full.").waitFor();
    await ann.close();
    await bob.locator("#notice p").evaluate((words) => words.append(" A long reason.".repeat(12)));
    await expectInReach(bob, "#notice, #notice *");
    await screenshot(bob, "full");

    // The browser logs each request that fails.
    bob.removeAllListeners("console");
    await bob.route("**/code/**", (route) => route.abort());
    await bob.getByRole("button", { name: "Start a new room" }).tap();
    await bob.getByText("could not be loaded").waitFor({ timeout: 90_000 });
    await bob.unrouteAll();
    await bob.getByRole("button", { name: "Try again" }).tap();
    await bob.locator("main[data-phase]").waitFor();
  });

  it("leads on when its script does not load", async () => {
    const page = await visit("unloaded", phone);
    await retryWithoutScript(page);
    expect(page.url()).toContain("?room=unloaded");
  });
});
