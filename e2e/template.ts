import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchChromium } from "./browser.ts";
import { startCli } from "./serve.ts";

export const DESKTOP = { viewport: { width: 1100, height: 720 } };
export const PHONE = {
  viewport: { width: 390, height: 780 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};
export const PATIENCE = { timeout: 15_000 };

/** Runs a template's server and a browser for the enclosing suite. An error in any page's console fails its test. */
export function serveTemplate(name: string, [command, ...flags]: string[]) {
  let browser: Browser;
  let server: Awaited<ReturnType<typeof startCli>>;
  const complaints: string[] = [];

  beforeAll(async () => {
    server = await startCli([command, `templates/${name}/room.ts`, "--port", "0", ...flags]);
    browser = await launchChromium();
  });

  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(complaints.splice(0)).toEqual([]);
  });

  afterAll(() => Promise.all([browser?.close(), server?.stop()]));

  return {
    /** A new player in a room, once its page shows the game. */
    async visit(room: string, device: BrowserContextOptions = DESKTOP) {
      const page = await browser.newPage(device);
      page.on("pageerror", (error) => complaints.push(String(error)));
      page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
      await page.goto(new URL(`?room=${room}`, server.url).href);
      await page.locator("main[data-phase]").waitFor();
      return page;
    },
    screenshot: (page: Page, scene: string) =>
      page.screenshot({ path: `e2e/screenshots/${name}-${scene}.png`, animations: "disabled" }),
  };
}
