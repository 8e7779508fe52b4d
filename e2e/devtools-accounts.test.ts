import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium } from "./browser.ts";
import { devtoolsLinkOf } from "./devtools-link.ts";
import { openPage, press, shows } from "./devtools-page.ts";
import { startCli } from "./serve.ts";
import { copyTemplate, linkPackages } from "./template.ts";

describe.skipIf(!chromiumPath)("the devtools' frames, in games with accounts", { timeout: 120_000 }, () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function develop(template: string) {
    const cwd = mkdtempSync(join(tmpdir(), "tickwork-devtools-"));
    copyTemplate(template, cwd);
    linkPackages(cwd);
    const server = await startCli(["dev"], { cwd });
    onTestFinished(async () => {
      await server.stop();
      rmSync(cwd, { recursive: true });
    });
    const page = await openPage(browser, (await devtoolsLinkOf(server)).href);
    return { page, frames: [1, 2].map((number) => page.frameLocator(`[name=player-${number}]`)) };
  }

  it("play each other at chess", async () => {
    const { page, frames } = await develop("chess");
    await frames[0].getByRole("button", { name: "Play anyone" }).press("Enter");
    await frames[1].getByRole("link", { name: /Accept/ }).press("Enter");
    for (const frame of frames) await frame.locator("main[data-phase=playing]").waitFor();
    await shows(page, ".facts strong", /^chess \//);
    await shows(page, ".frames header", /Player 1 \w+\nPlayer 2 \w+/);
  });

  it("keep their own names at cards, through a reload", async () => {
    const { page, frames } = await develop("cards");
    for (const [index, name] of ["Ann", "Bob"].entries()) {
      await frames[index].getByLabel("Your name").fill(name);
      await frames[index].getByLabel("Your name").press("Enter");
      await frames[index].getByText(`${name} · `).waitFor();
    }
    await frames[0].locator("main").evaluate((main) => main.remove());
    await press(page, "Reload player 1");
    expect(await frames[0].getByText(" · ").textContent()).toBe("Ann · 0 chips");
  });
});
