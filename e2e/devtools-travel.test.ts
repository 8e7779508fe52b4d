import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import puppeteer from "puppeteer-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { eventually } from "../src/adapters/node/fixtures/loopback.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { devtoolsLinkOf } from "./devtools-link.ts";
import { openPage, pause, playerOf, press, savedReplay, shows, tickOf } from "./devtools-page.ts";
import { findProgram } from "./programs.ts";
import { startCli } from "./serve.ts";
import { copyTemplate, drawEvery, linkPackages, PHONE } from "./template.ts";

declare const client: any;

const firefoxPath = findProgram(["firefox-esr", "firefox"], "firefox-esr");
const DASH = "function dash(player: Player, ctx: Ctx): void {";
/** On a word that the doctor cannot guess, a room ends, or starts to throw in every tick. */
const COMMANDS = `for (const input of inputs) if (input.kind === "event") (state as any).word = Number(input.data) * 3 || 0;
    if ((state as any).word === 2_718_282) ctx.end(null);
    if ((state as any).word === 3_141_591 && !inputs.some(({ kind }) => kind === "event")) throw new Error("stuck");
    const finder`;

describe.skipIf(!chromiumPath)("the devtools, on the minimal template", { timeout: 120_000 }, () => {
  const cwd = mkdtempSync(join(tmpdir(), "tickwork-devtools-"));
  const file = join(cwd, "room.ts");
  let browser: Browser;
  let server: Awaited<ReturnType<typeof startCli>>;
  let original: string;

  beforeAll(async () => {
    copyTemplate("minimal", cwd, {
      "main.ts": (text) => `${drawEvery(250)}\n${text}\nObject.assign(window, { client });`,
      // There is one coin, so that nobody comes upon a second by chance.
      "room.ts": (text) =>
        text
          .replace("score: 0", "score: 11")
          .replace("state.coin = anywhere(ctx)", "state.coin = { x: -99, y: -99 }")
          .replace("const finder", COMMANDS),
    });
    original = readFileSync(file, "utf8");
    linkPackages(cwd);
    [server, browser] = await Promise.all([startCli(["dev"], { cwd }), launchChromium()]);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    rmSync(cwd, { recursive: true });
  });

  /** Saves the original with these changes, and waits for the server's verdict. */
  async function save(changes: Record<string, string> = {}) {
    let text = original;
    for (const [from, to] of Object.entries(changes)) {
      expect(text).toContain(from);
      text = text.replace(from, to);
    }
    if (text === readFileSync(file, "utf8")) return;
    const printed = server.output().length;
    writeFileSync(file, text);
    await eventually(() => expect(server.output().slice(printed)).toMatch(/Reloaded|rejected/));
  }

  const linkTo = async (room: string) =>
    `${await devtoolsLinkOf(server)}&${new URLSearchParams({ page: `/?room=${room}` })}`;

  async function open(room: string, options?: BrowserContextOptions) {
    const page = await openPage(browser, await linkTo(room), options);
    const [player] = [await playerOf(page, 1), await playerOf(page, 2)];
    await shows(page, ".facts strong", `room / ${room}`);
    return { page, player };
  }

  const run = async (page: Page, ticks: number) => {
    const until = (await tickOf(page)) + ticks;
    await eventually(async () => expect(await tickOf(page)).toBeGreaterThan(until));
  };
  const apply = async (page: Page) => {
    await press(page, "Apply to room");
    await shows(page, ".mode", "paused");
  };
  const screenshot = (page: Page, scene: string) =>
    page.screenshot({ path: `e2e/screenshots/devtools-${scene}.png` });

  it("make an applied rerun the past, for steps, a second Apply and the replay", async () => {
    await save({ "finder.score++": "finder.score -= 5" });
    const { page, player } = await open("twice");
    await player.evaluate(() => client.send(client.state.coin));
    await shows(page, ".tree", /score: ?6|score6/);
    await run(page, 30);
    const tick = await pause(page);
    await page.getByLabel("Timeline").fill("-1");
    await press(page, "Rerun");
    await shows(page, ".banner", "Every tick came out as it was recorded");
    const fix = { "finder.score++": "finder.score += 10" };
    await save(fix);
    await shows(page, ".banner", /score is 21 in the rerun and 6 in the recording/);
    await apply(page);
    for (const [button, shown] of [
      ["Step back", tick - 1],
      ["Step", tick],
      ["Step back", tick - 1],
    ] as const) {
      await press(page, button);
      await shows(page, `.state[data-tick="${shown}"]`, /^(?=.*In tick).*score:? ?21/s);
    }

    await press(page, "Rerun");
    await shows(page, ".banner", `Ticks ${tick} to ${tick}, under the current code`);
    await save({ ...fix, "SPEED = 200": "SPEED = 300", "const finder": "state.coin.x--; const finder" });
    await apply(page);
    await shows(page, ".tree", /^(?=.*x:? ?-100).*score:? ?21/s);
    const { divergence, startTick, stateAt } = await savedReplay(page);
    const best = (at: number) => Math.max(...stateAt(at).players.map(({ score }: any) => score));
    expect([divergence, startTick, best(tick - 20), best(tick)]).toEqual([undefined, -1, 21, 21]);
  });

  it("show an input that threw, throw there in a rerun, and apply the fix", async () => {
    await save({ [DASH]: `${DASH} throw new Error("no dash");` });
    const { page, player } = await open("crash");
    await player.locator("canvas").click();
    await press(page, /^Log/, "tab");
    await shows(page, ".diary article.fault", /from Player 1.*no dash/s);
    await run(page, 5);
    await page.locator(".diary article.fault .link:enabled").click();
    await shows(page, ".happenings", /rejectedPlayer 1.*event "dash": no dash/);
    const tick = await tickOf(page);
    await press(page, "Step");
    await press(page, "Rerun");
    await shows(page, ".banner", `Tick ${tick} threw before these.`);
    await press(page, "Rerun from there");
    await shows(page, ".banner", new RegExp(`1 tick threw, first tick ${tick}: no dash\\s+at .*room\\.ts`));
    expect(await page.getByText(/Every tick came out|Apply to room/).count()).toBe(0);
    await press(page, `tick ${tick}`);
    await shows(page, ".happenings", /rejectedPlayer 1.*no dash/);
    await screenshot(page, "fault");
    await save();
    await shows(page, ".banner", new RegExp(`No longer throws in 1 tick.*First differs at tick ${tick}:`));
    await apply(page);
    await player.waitForFunction(`window.client?.state.players.some((p) => p.dashedAtTick === ${tick})`);
    await press(page, /^Log/, "tab");
    await shows(page, ".diary article.fault", "undone by Apply");
    expect(await page.locator(".marks .fault").count()).toBe(0);
  });

  it("rerun for an edit that was tried before, and say when one is rejected", async () => {
    await save();
    const { page } = await open("again");
    const edit = { "const finder": "state.coin.y++; const finder" };
    for (let round = 0; round < 2; round++) {
      await press(page, "Rerun");
      await shows(page, ".banner", /under the current code.*Every tick came out/);
      await save(edit);
      await shows(page, ".banner", /under the current code.*First differs.*state\.coin\.y/);
      if (round > 0) break;
      await press(page, "Back to the room");
      await save();
    }
    await save({ "const finder": "const const finder" });
    await shows(page, ".banner", /under the last accepted code.*The edit to room\.ts was rejected/s);
    await page.getByLabel("Filter rooms").fill("no such room");
    await shows(page, ".rooms", "No room matches.");
    await shows(page, ".banner", "First differs");
    await save();
    await shows(page, ".banner", /under the current code(?!.*rejected).*Every tick came out/s);
  });

  it("keep a room that has ended, with its timeline and its replay", async () => {
    await save();
    const { page, player } = await open("over");
    await run(page, 5);
    await player.evaluate(() => client.sendEvent(906_094));
    await shows(page, ".mode", "ended");
    await shows(page, ".happenings", /event.*906094/);
    const tick = await tickOf(page);
    await press(page, "Step back");
    await shows(page, ".happenings", `In tick ${tick - 1}`);
    // The next room of that key takes neither the panels nor the replay.
    await press(page, "Reload player 1");
    await shows(page, ".rooms button", /^overroom · 1 player$.*^overroom · ended$/ms);
    await shows(page, ".facts", "ended");
    expect(await savedReplay(page)).toMatchObject({ name: "room-over.replay", key: "over", lastTick: tick });
  });

  it("name players alike, take keys after a click, follow the address, and say that a room stopped", async () => {
    await save();
    const { page, player } = await open("first");
    const name = `Player 1 ${await player.evaluate(() => client.id)}`;
    for (const selector of [".frames header", ".network option"]) await shows(page, selector, name);
    await shows(page, ".tree", new RegExp(`Player 1{id: "${await player.evaluate(() => client.id)}"`));
    await page.getByRole("tab", { name: "Charts" }).click();
    await shows(page, ".peers", name);
    await run(page, 70);
    await page.keyboard.press("Space");
    await shows(page, ".mode", "paused");
    await page.getByLabel("Timeline").click({ position: { x: 1, y: 5 } });
    await shows(page, ".mode", "past");
    const tick = await tickOf(page);
    await page.keyboard.press("Shift+ArrowRight");
    await shows(page, "[data-testid=tick]", new RegExp(`^${tick + 60}$`));
    await page.getByRole("button", { name: "Step back" }).click();
    await page.keyboard.press("Space");
    await shows(page, ".mode", "live");
    // A control that was reached with Tab keeps its key.
    await page.keyboard.press("Shift+Tab");
    await page.getByRole("tab", { name: "Bytes" }).press("Space");
    // It measures for whichever frame joined first.
    const other = `Player 2 ${await (await playerOf(page, 2)).evaluate(() => client.id)}`;
    await shows(page, ".bytes .note", new RegExp(`to (${name}|${other}) in`));
    await shows(page, ".mode", "live");

    await page.getByLabel("The players' page").fill("/?room=second");
    await page.keyboard.press("Enter");
    await shows(page, ".facts strong", "room / second");
    // The old room's players have not timed out yet.
    await shows(page, ".rooms button", "firstroom · 2 players");
    await (await playerOf(page, 1)).evaluate(() => client.sendEvent(1_047_197));
    await shows(page, ".mode", "stopped");
    expect(server.output()).toMatch(/^(?!.*room room).*room "second": The room stopped/s);
  });

  it("fit a phone", async () => {
    const { page } = await open("phone", PHONE);
    await press(page, "Rerun");
    await shows(page, ".banner", "Every tick");
    for (const tab of await page.getByRole("tab").all()) {
      await tab.dispatchEvent("click");
      await page.locator("[role=tabpanel] > *").first().waitFor();
      expect(await page.evaluate(() => [innerWidth, document.documentElement.scrollWidth])).toEqual([
        390, 390,
      ]);
    }
    await press(page, "State", "tab");
    await page.locator(".tree .row").first().waitFor();
    await page.screenshot({ path: "e2e/screenshots/devtools-phone.png", fullPage: true });
  });

  it.skipIf(!firefoxPath)("open and scrub in Firefox", async () => {
    const firefox = await puppeteer.launch({
      browser: "firefox",
      executablePath: firefoxPath,
      defaultViewport: { width: 1100, height: 700 },
    });
    onTestFinished(() => firefox.close());
    const page = await firefox.newPage();
    await page.goto(await linkTo("firefox"));
    const has = (selector: string, text: RegExp) =>
      eventually(async () => expect(await page.$eval(selector, (node) => node.textContent)).toMatch(text));
    await has(".facts strong", /firefox/);
    await has(".frames", /Player 1 \S.*Player 2 \S/);
    await has("[data-testid=tick]", /\d\d/);
    await page.click("[aria-label=Timeline]", { offset: { x: 1, y: 5 } });
    await has(".happenings", /In tick -1/);
    await page.keyboard.press("ArrowRight");
    await has(".happenings", /In tick 0joinPlayer \d/);
    await page.click("[aria-label='Step back']");
    await page.keyboard.press(" ");
    await has(".mode", /live/);
  });
});
