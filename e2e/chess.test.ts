import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium, NO_STORAGE, retryWithoutScript, thumbsOn } from "./browser.ts";
import { TABLE_GAME_SIZES } from "./screens.ts";
import { runCli, startCli } from "./serve.ts";
import { copyTemplate, DESKTOP, linkPackages, PATIENCE, PHONE } from "./template.ts";

/** In place of three days. Each move has all of it again, so a slow machine does not lose on time. */
const DAILY_MS = 20_000;

describe.skipIf(!chromiumPath)("chess in Chromium", { timeout: 240_000 }, () => {
  let cwd: string;
  let browser: Browser;
  let server: Awaited<ReturnType<typeof startCli>>;
  const complaints: string[] = [];
  const turns: { name: string; path: string }[] = [];
  const webhook = createServer(async (request, response) => {
    turns.push((await json(request)) as never);
    response.end();
  });
  const serve = (port: string) => startCli(["serve", "dist", "--data", ".tickwork", "--port", port], { cwd });

  beforeAll(async () => {
    cwd = mkdtempSync(join(tmpdir(), "tickwork-chess-"));
    copyTemplate("chess", cwd, { "rules/clocks.ts": (text) => text.replace("3 * DAY", `${DAILY_MS}`) });
    linkPackages(cwd);
    await once(webhook.listen(0, "127.0.0.1"), "listening");
    process.env.CHESS_WEBHOOK = `http://127.0.0.1:${(webhook.address() as AddressInfo).port}`;
    expect(await runCli(["build"], { cwd })).toEqual({ code: 0, output: expect.not.stringMatching(/warn/i) });
    [server, browser] = await Promise.all([serve("0"), launchChromium()]);
  });

  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(server.output()).not.toMatch(/error|failed/i);
    // A browser logs each try at a server that is down.
    expect(complaints.splice(0).filter((text) => !/WebSocket|net::ERR_(CONNECTION|QUIC)/.test(text))).toEqual(
      [],
    );
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    webhook.close();
    rmSync(cwd, { recursive: true });
  });

  async function crash() {
    await server.stop("SIGKILL");
    server = await serve(new URL(server.url).port);
  }

  async function visit(name: string, url = server.url, device: BrowserContextOptions = DESKTOP) {
    const page = await browser.newPage({ ...device, reducedMotion: "reduce" });
    await page.addInitScript((name) => location.host && localStorage.setItem("flagfall name", name), name);
    page.on("pageerror", (error) => complaints.push(String(error)));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    await page.goto(url);
    await page.locator("main[data-phase]").waitFor();
    return page;
  }

  const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
  const square = (page: Page, name: string) => page.locator(`[data-square=${name}]`);
  const says = (page: Page, text: string) => page.getByRole("status").filter({ hasText: text }).waitFor();
  const movesOn = (page: Page) => page.getByRole("listitem").allInnerTexts();

  /** Also checks that all of a game's page is on the screen. */
  async function screenshot(page: Page, scene: string) {
    await page.screenshot({ path: `e2e/screenshots/chess-${scene}.png`, fullPage: true });
    const { width, height } = page.viewportSize()!;
    const size = await page.locator("html").evaluate((html) => [html.scrollWidth, html.scrollHeight]);
    expect(size[0], scene).toBe(width);
    if (!scene.includes("lobby")) expect(size[1], scene).toBe(height);
  }

  async function byColor(...pages: Page[]) {
    for (const page of pages) await page.locator("main[data-phase=playing]").waitFor();
    return (await pages[0].locator(".near").getAttribute("aria-label")) === "White"
      ? pages
      : pages.toReversed();
  }

  const WAYS = {
    async click(page: Page, from: string, to: string) {
      for (const name of [from, to]) await square(page, name).click();
    },
    async tap(page: Page, from: string, to: string) {
      for (const name of [from, to]) await square(page, name).tap();
    },
    drag: (page: Page, from: string, to: string) => square(page, from).dragTo(square(page, to)),
    async keys(page: Page, from: string, to: string) {
      await page.locator("[data-square][tabindex='0']").focus();
      for (const name of [from, to]) {
        const [here, there] = await Promise.all(
          [page.locator(":focus"), square(page, name)].map((at) => at.boundingBox()),
        );
        for (const [axis, less, more] of [
          ["x", "Left", "Right"],
          ["y", "Up", "Down"],
        ] as const) {
          const steps = Math.round((there![axis] - here![axis]) / here!.width);
          for (let step = 0; step < Math.abs(steps); step++)
            await page.keyboard.press(`Arrow${steps < 0 ? less : more}`);
        }
        await page.keyboard.press("Enter");
      }
    },
  };

  async function move(page: Page, text: string, way: keyof typeof WAYS = "click") {
    await says(page, "Your turn");
    await WAYS[way](page, text.slice(0, 2), text.slice(2));
  }

  it("is played to mate across a crash, from a live lobby, by mouse and keys, before a spectator", async () => {
    const [ann, bob, cy] = [await visit("Ann"), await visit("<b>Bob</b>"), await visit("Cy")];
    await press(ann, "Play anyone");
    const challenge = bob.getByRole("link", { name: /Ann.*Accept/ });
    await challenge.waitFor();
    await screenshot(ann, "waiting");
    await screenshot(bob, "lobby-challenge");
    await challenge.click();
    const [white, black] = await byColor(ann, bob);
    await move(white, "e2e4");
    await move(black, "e7e5", "drag");
    await move(white, "f1c4", "keys");
    await move(black, "b8c6", "keys");
    await says(white, "Your turn");
    await cy.getByText("Nobody is waiting").waitFor();
    await screenshot(cy, "lobby-live");
    await cy.getByRole("link", { name: /<b>Bob<\/b>/ }).click();
    await says(cy, "White to move");

    await crash();
    await black.reload();
    await move(white, "d1h5", "drag");
    await move(black, "g8f6");
    await says(white, "Your turn");
    await square(white, "h5").click();
    await screenshot(white, "playing");
    await square(white, "f7").click();
    await says(white, "You win by checkmate");
    await says(black, "You lose by checkmate");
    await says(cy, "White wins by checkmate");
    await screenshot(black, "mated");

    const link = white.url();
    for (const [page, rating] of [
      [white, "1216"],
      [black, "1184"],
    ] as const) {
      await page.getByRole("link", { name: "Lobby" }).click();
      await expect.poll(() => page.getByLabel("Your rating").innerText(), PATIENCE).toBe(rating);
    }
    await crash();
    const late = await visit("Di", link);
    await says(late, "White wins by checkmate");
    expect((await movesOn(late)).join(" ")).toBe("e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#");
    await press(late, "Back a move");
    await late.getByRole("button", { name: "h5, White queen" }).waitFor();
  });

  it("drops a flag across a crash with nobody connected, after an invitation and a call of the hook", async () => {
    const [eve, flo] = [await visit("Eve"), await visit("Flo")];
    await eve.getByLabel("Daily").check();
    await press(eve, "Invite a friend");
    const link = await eve.getByLabel("Link to this game").inputValue();
    expect(link).toMatch(/\/game\/\w{4}-\w{4}$/);
    await flo.goto(link);
    const [white, black] = await byColor(eve, flo);
    await move(white, "d2d4");
    await move(black, "d7d5");
    await says(white, "Your turn");
    await black.goto(server.url);
    await says(white, "Your opponent is offline");
    await screenshot(white, "offline");
    await move(white, "c2c4");
    await black.getByRole("link", { name: /Your turn/ }).waitFor();
    const flagAtMs = Date.now() + DAILY_MS;
    await expect
      .poll(() => turns.at(-1), PATIENCE)
      .toMatchObject({ name: black === eve ? "Eve" : "Flo", path: new URL(link).pathname.slice(1) });

    for (const page of [white, black]) await page.goto("about:blank");
    await crash();
    await sleep(flagAtMs - Date.now());
    // The lobby does not open the game's room, so only its timer can have ended it.
    await black.goto(server.url);
    await black.getByRole("link", { name: /Lost −16/ }).waitFor();
    await screenshot(black, "lobby-record");
    await white.goto(link);
    await says(white, "You win on time");
  });

  it("is played by touch on phones, upright and sideways, to a promotion and a resignation", async () => {
    const gil = await visit("Gil", server.url, PHONE);
    await screenshot(gil, "phone-lobby");
    await gil.getByLabel("Rapid").check();
    await press(gil, "Invite a friend");
    const link = await gil.getByLabel("Link to this game").inputValue();
    await screenshot(gil, "phone-waiting");
    const hal = await visit("Hal", link, { ...PHONE, viewport: { width: 780, height: 360 } });
    const [white, black] = await byColor(gil, hal);
    for (const [index, text] of "a2a4 b7b5 a4b5 a7a6 b5a6 c8b7 a6b7 g8f6 b7a8".split(" ").entries())
      await move(index % 2 ? black : white, text, "tap");
    await screenshot(white, "phone-promotion");
    await white.getByRole("button", { name: "knight", exact: true }).tap();
    await black.getByRole("button", { name: "a8, White knight" }).waitFor();
    await screenshot(gil, "phone");
    await screenshot(hal, "phone-sideways");
    await press(black, "Resign");
    await press(black, "Yes, resign");
    await says(white, "You win by resignation");
  });

  it("is played on small phones that block storage, whatever a second finger does", async () => {
    const page = await visit("Jo", server.url, PHONE);
    await page.addInitScript(NO_STORAGE);
    await page.reload();
    async function expectToFit(scene: string) {
      for (const { width, height } of TABLE_GAME_SIZES) {
        await page.setViewportSize({ width, height });
        await screenshot(page, `${scene}-${width}x${height}`);
        const strays = await page.locator(":is(.new-game, .invitation, aside) button").evaluateAll(
          (buttons, height) =>
            buttons.flatMap((button) => {
              const { right, bottom } = button.getBoundingClientRect();
              const panel = button.closest("form, section, aside")!.getBoundingClientRect();
              return right > panel.right || bottom > Math.min(panel.bottom, height) ? button.textContent : [];
            }),
          height,
        );
        expect(strays, `${scene} at ${width}x${height}`).toEqual([]);
      }
    }
    await page.getByText("This browser blocks storage").waitFor();
    await expectToFit("lobby");
    await press(page, "Invite a friend");
    await page.getByLabel("Link to this game").waitFor();
    await expectToFit("waiting");
    await press(page, "Play the computer");
    await says(page, "Your turn");
    await expectToFit("playing");

    const [from, to] = (await movesOn(page)).length === 0 ? ["e2", "e4"] : ["e7", "e5"];
    const [start, end, aside] = await Promise.all(
      [from, to, `d${from[1]}`].map(async (name) => {
        const { x, y, width } = (await square(page, name).boundingBox())!;
        return [x + width / 2, y + width / 2];
      }),
    );
    const touch = await thumbsOn(page);
    await touch("touchStart", [0, ...start]);
    await touch("touchStart", [0, ...start], [1, ...aside]);
    await touch("touchEnd", [1, ...aside]);
    await touch("touchMove", [0, ...end]);
    await touch("touchEnd", [0, ...end]);
    await expect.poll(() => movesOn(page), PATIENCE).toContain(to);
  });

  it("offers a way on when the server cannot be reached", async () => {
    const page = await visit("Kit");
    let isDown = true;
    await page.addInitScript("delete globalThis.WebTransport");
    await page.routeWebSocket(/./, (socket) => (isDown ? socket.close() : void socket.connectToServer()));
    await page.reload();
    await page.getByRole("alert").filter({ hasText: "cannot be reached" }).waitFor();
    await screenshot(page, "lobby-unreachable");
    await press(page, "Invite a friend");
    await says(page, "cannot be reached");
    await screenshot(page, "unreachable");
    isDown = false;
    await press(page, "Try again");
    await page.getByLabel("Link to this game").waitFor();
    await retryWithoutScript(page);
    await page.getByLabel("Link to this game").waitFor();
  });

  it("gives a lone visitor an opponent under dev, and keeps its seat through a reload", async () => {
    const dev = await startCli(["dev"], { cwd });
    onTestFinished(async () => void (await dev.stop()));
    const page = await visit("Ivy", dev.url);
    await press(page, "Play anyone");
    await press(page, "Play the computer");
    await says(page, "Your turn");
    await page.reload();
    await says(page, "Your turn");
    const before = (await movesOn(page)).length;
    await move(page, before === 0 ? "e2e4" : "e7e5");
    await expect.poll(() => movesOn(page), PATIENCE).toHaveLength(before + 2);
    expect(dev.output()).not.toMatch(/error|failed/i);
  });
});
