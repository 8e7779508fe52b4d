import { readFileSync } from "node:fs";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { eventually } from "../src/adapters/node/fixtures/loopback.ts";
import { openRecordedGames } from "../src/adapters/node/loader/recorded-games.ts";
import { readRecording } from "../src/core/journal/recording.ts";
import { ReplayCursor } from "../src/core/journal/replay-cursor.ts";
import { verify } from "../src/core/journal/verification.ts";

/** A page that lasts for one test, which fails if the page throws. */
export async function openPage(browser: Browser, url: string, options?: BrowserContextOptions) {
  const context = await browser.newContext({ viewport: { width: 1100, height: 700 }, ...options });
  const page = await context.newPage();
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  onTestFinished(async () => {
    await context.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Without the waits of a real click, which on a busy machine are most of a test's time. */
export const press = (page: Page, name: string | RegExp, role: "button" | "tab" = "button") =>
  page.getByRole(role, { name, exact: true }).and(page.locator(":enabled")).dispatchEvent("click");

export const shows = (page: Page, selector: string, text: string | RegExp) =>
  eventually(async () => expect((await page.locator(selector).allTextContents()).join("\n")).toMatch(text));

/** A player's frame, once its page has left `client` on its window. */
export async function playerOf(page: Page, number: number) {
  const frame = await eventually(() => page.frame(`player-${number}`) ?? expect.unreachable());
  await frame.waitForFunction("window.client?.id");
  return frame;
}

export const tickOf = async (page: Page) => Number(await page.getByTestId("tick").textContent());

export async function pause(page: Page) {
  await press(page, "Pause");
  await shows(page, ".mode", "paused");
  return tickOf(page);
}

/** Presses Save replay, and plays the file to its end. */
export async function savedReplay(page: Page) {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Save replay").click(),
  ]);
  const recording = readRecording(readFileSync(await download.path()));
  const { games } = await openRecordedGames(recording);
  const cursor = new ReplayCursor(recording.segments, games);
  const stateAt = (tick: number): any => {
    cursor.seek(tick);
    return cursor.simulation.state;
  };
  const { divergence } = verify(recording.segments, games);
  return { name: download.suggestedFilename(), ...recording, versionCount: games.size, divergence, stateAt };
}
