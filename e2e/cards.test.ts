import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { chromiumPath } from "./browser.ts";
import { PATIENCE, PHONE, serveTemplate } from "./template.ts";

describe.skipIf(!chromiumPath)("cards in Chromium", { timeout: 180_000 }, () => {
  // So that no turn runs out on a slow machine.
  const { visit, screenshot } = serveTemplate("cards", ["serve"], {
    "rules/state.ts": (text) => text.replace("TURN_TICKS = 20 *", "TURN_TICKS = 600 *"),
  });

  const press = (page: Page, name: string) => page.getByRole("button", { name }).click();
  const keyOf = (page: Page) => new URL(page.url()).searchParams.get("room");

  async function sitDown(page: Page, name: string, button: string) {
    await page.getByLabel("Your name").fill(name);
    await press(page, button);
    await page.getByText(`${name} · `).waitFor();
  }

  const cardsIn = (page: Page, place: string) =>
    page
      .locator(`${place} [data-card]`)
      .evaluateAll((cards) => cards.map((card) => card.getAttribute("data-card")));

  /** Waits for the turn, then plays the first card that fits or else draws. */
  async function takeTurn(page: Page) {
    await page.locator(".hand[data-turn=true]").waitFor();
    const before = await cardsIn(page, ".hand");
    const card = page.locator(".hand .fan button:enabled").first();
    if ((await card.count()) === 0) {
      await page.getByRole("button", { name: "Draw" }).click();
    } else {
      const isEight = (await card.getAttribute("aria-label"))!.startsWith("8");
      // The next card in the fan covers this one's right half.
      const { width, height } = (await card.boundingBox())!;
      await card.click({ position: { x: width / 4, y: height / 2 } });
      if (isEight) await page.getByRole("button", { name: "hearts", exact: true }).click();
    }
    await expect.poll(() => cardsIn(page, ".hand"), PATIENCE).not.toEqual(before);
  }

  it("deals two players hands that only they see at a private table, keeps one through a reload, and pays the winner", async () => {
    const pages = [await visit(""), await visit("BBBB-BBBB")];
    await sitDown(pages[0], "Ann", "Private table");
    await press(pages[1], "Join");
    await pages[1].getByText("No table has that code.").waitFor();
    await pages[1].getByLabel("code").fill((await pages[0].locator("output").innerText()).toLowerCase());
    await sitDown(pages[1], "<b>Bob</b>", "Join");
    await pages[0].getByText("<b>Bob</b>").waitFor();
    await screenshot(pages[0], "gathering");
    for (const page of pages) await page.getByRole("button", { name: "Ready" }).click();
    for (const page of pages) await page.locator(".hand").waitFor();
    const hands = await Promise.all(pages.map((page) => cardsIn(page, ".hand")));
    expect(new Set(hands.flat()).size).toBe(12);
    expect((await cardsIn(pages[0], "main")).filter((card) => hands[1].includes(card))).toEqual([]);

    await pages[1].reload();
    await expect.poll(() => cardsIn(pages[1], ".hand"), PATIENCE).toEqual(hands[1]);
    const [mover, other] = (await pages[0].locator(".hand[data-turn=true]").count())
      ? pages
      : pages.toReversed();
    await takeTurn(mover);
    const held = (await cardsIn(mover, ".hand")).length;
    await other.getByText(`${held} cards`).waitFor();
    expect(await cardsIn(other, ".pile")).toEqual(await cardsIn(mover, ".pile"));
    await screenshot(other, "playing");

    await mover.getByRole("link", { name: "Leave" }).click();
    await other.getByText(`You win ${held} chips`).waitFor();
    await screenshot(other, "won");
    await other.getByRole("link", { name: "Leave" }).click();
    for (const page of pages) await press(page, "Quick match");
    await mover.getByText(`${held} chips`).waitFor();
    await other.getByText("Not ready").waitFor();
    expect(keyOf(other)).toMatch(/^match-/);
    expect(keyOf(mover)).toBe(keyOf(other));
  });

  it("gives a lone visitor on a phone opponents", async () => {
    const page = await visit("", PHONE);
    await screenshot(page, "phone-menu");
    await sitDown(page, "Cy", "Private table");
    await page.getByRole("button", { name: "Play with bots" }).tap();
    await expect.poll(() => page.locator(".opponents [data-away=false]").count(), PATIENCE).toBe(2);
    await takeTurn(page);
    await page.locator(".hand[data-turn=true]").waitFor();
    await screenshot(page, "phone");
  });
});
