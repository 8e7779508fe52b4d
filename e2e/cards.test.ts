import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { chromiumPath, NO_STORAGE, retryWithoutScript } from "./browser.ts";
import { TABLE_GAME_SIZES } from "./screens.ts";
import { PATIENCE, PHONE, serveTemplate } from "./template.ts";

describe.skipIf(!chromiumPath)("cards in Chromium", { timeout: 180_000 }, () => {
  const { visit, screenshot } = serveTemplate("cards", ["serve"], {
    // So that no turn runs out on a slow machine.
    "rules/state.ts": (text) => text.replace("TURN_TICKS = 20 *", "TURN_TICKS = 600 *"),
    // The first seat starts, and holds the seven to the queen of diamonds against the king.
    "rules/turns.ts": (text) =>
      text
        .replace("shuffled(FULL_DECK, ctx.random)", "[...FULL_DECK]")
        .replace("Math.floor(ctx.random() * SHELL.seats)", "3"),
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

    await press(mover, "Leave");
    await press(mover, "Play on");
    await other.getByText(`${held} cards`).waitFor();
    await mover.getByRole("button", { name: "Leave" }).press("Enter");
    await screenshot(mover, "leaving");
    await press(mover, "Give up");
    await other.getByText(`You win ${held} chips`).waitFor();
    await screenshot(other, "won");
    await press(other, "Leave");
    for (const page of pages) await press(page, "Quick match");
    await mover.getByText(`${held} chips`).waitFor();
    await other.getByText("Not ready").waitFor();
    expect(keyOf(other)).toMatch(/^match-/);
    expect(keyOf(mover)).toBe(keyOf(other));

    const [tab] = await Promise.all([
      other.waitForEvent("popup"),
      other.evaluate("open('./', '', 'noopener')"),
    ]);
    await press(tab, "Private table");
    await tab.getByText(` · ${held} chips`).waitFor();
  });

  it("plays one card for a double tap, shows who is offline, and sends a quitter to another table", async () => {
    const [ann, bob] = [await visit("", PHONE), await visit("")];
    await ann.getByLabel("Your name").fill("Ann");
    await ann.keyboard.press("Enter");
    await ann.getByText("Ann · ").waitFor();
    await bob.goto(ann.url());
    await bob.getByLabel("Your name").fill("Bob");
    await bob.keyboard.press("Enter");
    for (const page of [ann, bob]) await press(page, "Ready");

    const queen = ann.getByRole("button", { name: "Q of diamonds" });
    await queen.tap({ trial: true });
    const { x, y, width, height } = (await queen.boundingBox())!;
    const session = await ann.context().newCDPSession(ann);
    // The taps carry their own times, so they are 150 ms apart however slow the machine is.
    const start = Date.now() / 1000;
    async function tap(timestamp: number) {
      const touchPoints = [{ x: x + width / 4, y: y + height / 2 }];
      await session.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints, timestamp });
      await session.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [], timestamp });
    }
    await tap(start);
    await queen.waitFor({ state: "detached" });
    await tap(start + 0.15);
    await ann.getByRole("button", { name: "Draw" }).tap();
    await bob.locator(".hand[data-turn=true]").waitFor();
    expect(await cardsIn(bob, ".pile")).toEqual(["K of diamonds", "Q of diamonds"]);

    const table = bob.url();
    await bob.goto("about:blank");
    await ann.getByText("Bob is offline").waitFor();
    await expectToFit(ann, "offline");
    await bob.goto(table);
    await ann.getByText("Bob is offline").waitFor({ state: "hidden" });

    await press(bob, "Leave");
    await press(bob, "Give up");
    await ann.getByText("Last hand: You win 6 chips. The others left").waitFor();
    await sitDown(bob, "Bob", "Quick match");
    await expect.poll(() => keyOf(bob), PATIENCE).toMatch(/^match-/);
    expect(keyOf(bob)).not.toBe(keyOf(ann));
  });

  /** At each size of phone, all that can be read or pressed is on the screen, and no two parts overlap. */
  async function expectToFit(page: Page, scene: string) {
    for (const { width, height } of TABLE_GAME_SIZES) {
      await page.setViewportSize({ width, height });
      await screenshot(page, `${scene}-${width}x${height}`);
      const boxesOf = (parts: string) =>
        page
          .locator(parts)
          .evaluateAll((all) =>
            all.map((part) => ({ ...part.getBoundingClientRect().toJSON(), text: part.textContent })),
          );
      const outside = (await boxesOf("button, input, h1, p, .card, .nameplate")).filter(
        ({ left, top, right, bottom }) => left < 0 || top < 0 || right > width || bottom > height,
      );
      const parts = await boxesOf(".nameplate, .centre, .prompt, .hand .fan, .lobby > *, .account > *");
      const overlapping = parts.filter((a) =>
        parts.some(
          (b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom,
        ),
      );
      expect([...outside, ...overlapping], `${scene} at ${width}x${height}`).toEqual([]);
    }
  }

  it("gives a lone visitor opponents, on a phone either way up that blocks storage", async () => {
    const page = await visit("BBBB-BBBB", PHONE);
    await page.addInitScript(NO_STORAGE);
    await page.reload();
    await press(page, "Join");
    await page.getByText("No table has that code.").waitFor();
    await expectToFit(page, "menu");
    await sitDown(page, "Cy", "Private table");
    await expectToFit(page, "lobby");
    await page.getByRole("button", { name: "Play with bots" }).tap();
    await expect.poll(() => page.locator(".opponents [data-away=false]").count(), PATIENCE).toBe(2);
    await takeTurn(page);
    await page.locator(".hand[data-turn=true]").waitFor();
    await expectToFit(page, "hand");
  });

  it("offers a way on when the page's code or the server cannot be reached", async () => {
    const page = await visit("");
    let isDown = true;
    await page.addInitScript("delete globalThis.WebTransport");
    await page.routeWebSocket(/./, (socket) => (isDown ? socket.close() : void socket.connectToServer()));
    await retryWithoutScript(page);
    await press(page, "Private table");
    await page.getByText("cannot be reached").waitFor();
    isDown = false;
    await sitDown(page, "Di", "Private table");
  });
});
