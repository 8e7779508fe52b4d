import puppeteer from "puppeteer-core";
import { expect, it, onTestFinished } from "vitest";
import { temporaryFolder } from "../src/adapters/node/fixtures/redis.ts";
import { chromiumPath, firefoxPath, launchChromium } from "./browser.ts";
import { startCli } from "./serve.ts";
import { copyTemplate, expectApart, linkPackages, PATIENCE } from "./template.ts";

/** Where the coin is in the window. */
const COIN = `{
  const { left, top, width } = document.querySelector("canvas").getBoundingClientRect();
  [left + (client.state.coin.x * width) / 600, top + (client.state.coin.y * width) / 600];
}`;

/** Serves the game with one place in each room. */
async function serve() {
  const cwd = temporaryFolder();
  copyTemplate("minimal", cwd, {
    "main.ts": (text) => `${text}\nObject.assign(window, { client, me: () => client.state.players[0] });`,
    "room.ts": (text) => text.replace("export default {", "$& maxPeers: 1,"),
  });
  linkPackages(cwd);
  const { url, stop } = await startCli(["serve"], { cwd });
  onTestFinished(async () => void (await stop()));
  return url;
}

const soon = (page: { evaluate(expression: string): Promise<unknown> }, expression: string) =>
  expect.poll(() => page.evaluate(expression), PATIENCE);

it.skipIf(!chromiumPath)(
  "is played on a phone both ways up, and a full room leads to a new one",
  async () => {
    const url = await serve();
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const ann = await browser.newPage();
    await ann.goto(url);
    await soon(ann, "window.client?.room").toBe("main");

    const bob = await browser.newPage({
      viewport: { width: 740, height: 310 },
      hasTouch: true,
      isMobile: true,
    });
    await bob.goto(url);
    await bob.getByText("This room is full.").waitFor();
    await expectApart(bob, "output p, output button");
    await bob.getByRole("button", { name: "Start a new room" }).tap();
    await bob.waitForURL(/room=/);
    await soon(bob, "window.client?.status").toBe("connected");
    for (const [width, height] of [
      [740, 310],
      [390, 844],
    ]) {
      await bob.setViewportSize({ width, height });
      await soon(bob, "innerWidth").toBe(width);
      await expectApart(bob, "canvas, p");
      const score = await bob.evaluate<number>("me().score");
      const [x, y] = await bob.evaluate<number[]>(COIN);
      await bob.touchscreen.tap(x, y);
      await soon(bob, "me().score").toBeGreaterThan(score);
    }
    expect(await bob.evaluate("me().dashedAtTick")).toBeGreaterThan(0);
  },
);

it.skipIf(!firefoxPath)("is played in Firefox", async () => {
  const url = await serve();
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  await soon(page, "window.client?.status").toBe("connected");
  const score = (await page.evaluate("me().score")) as number;
  const [x, y] = (await page.evaluate(COIN)) as number[];
  await page.mouse.click(Math.round(x), Math.round(y));
  await soon(page, "me().score").toBeGreaterThan(score);
  await soon(page, "me().dashedAtTick").toBeGreaterThan(0);

  const dashedAtTick = (await page.evaluate("me().dashedAtTick")) as number;
  const dash = async () => {
    await page.keyboard.press(" ");
    return page.evaluate("me().dashedAtTick");
  };
  await expect.poll(dash, PATIENCE).toBeGreaterThan(dashedAtTick);
});
