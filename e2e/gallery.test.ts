import { expect, it, onTestFinished } from "vitest";
import { listTemplates } from "../src/tools/create/templates.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { startCli } from "./serve.ts";
import { PATIENCE } from "./template.ts";

it.skipIf(!chromiumPath)(
  "shows each template on the page of `npm start`, with a picture and a button",
  async () => {
    const { url, stop } = await startCli(["serve", "--config", "templates/tickwork.config.ts"]);
    onTestFinished(async () => void (await stop()));
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.goto(url);
    const cards = await page
      .locator("article")
      .evaluateAll((articles) =>
        articles.map((card) => [card.querySelector("a")!.href, card.querySelector("img")!.naturalWidth > 0]),
      );
    expect(cards.sort()).toEqual(
      listTemplates()
        .map(({ name }) => [`${url}/${name}/`, true])
        .sort(),
    );
    for (const [href] of cards) expect((await fetch(String(href))).status).toBe(200);
    await page.screenshot({ path: "e2e/screenshots/gallery.png", fullPage: true });

    await page.setViewportSize({ width: 360, height: 700 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.getByRole("link", { name: "Play Coin Chase" }).click();
    await expect.poll(() => page.locator("output").textContent(), PATIENCE).toBe("");
    expect((await page.getByText("Point to move").boundingBox())!.x).toBeGreaterThanOrEqual(16);

    // A link below a game's own folder leads to that game's page.
    await page.goto(`${url}/chess/`);
    await page.getByRole("button", { name: "Invite a friend" }).click();
    const link = await page.getByLabel("Link to this game").inputValue();
    expect(link).toContain(`${url}/chess/game/`);
    await (await browser.newPage()).goto(link);
    await page.locator("main[data-phase=playing]").waitFor();
  },
);
