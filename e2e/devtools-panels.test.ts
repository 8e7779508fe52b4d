import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { eventually, join, startServer } from "../src/adapters/node/fixtures/loopback.ts";
import { roomSource } from "../src/game/history/fixtures/range.ts";
import { gameFrom } from "../src/host/fixtures/matches.ts";
import { tavernSource } from "../src/tools/devtools/activity/fixtures/tavern.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { devtoolsLinkOf } from "./devtools-link.ts";
import { makeProject, PAGE } from "./project.ts";
import { startCli } from "./serve.ts";

declare const client: any;

const MARKUP = "<img src=x class=injected>";
const HOUR_MS = 3_600_000;
/** A `buy` is answered when a `sell` comes, so that the test decides how long it waits. */
const CONFIG = `let release;
export default {
  profile: "hero",
  requests: {
    buy: ({ item }) => new Promise((resolve) => (release = () => resolve({ got: item }))),
    sell({ item }) {
      release();
      throw new Error("Nobody wants " + item);
    },
  },
};`;

describe.skipIf(!chromiumPath)("the devtools' panels", { timeout: 120_000 }, () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(url: string, options?: BrowserContextOptions) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, ...options });
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    onTestFinished(async () => {
      await page.context().close();
      expect(errors).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  async function develop(files: Record<string, string>) {
    const project = makeProject({ ...PAGE, ...files });
    const server = await startCli(["dev"], { cwd: project.cwd });
    onTestFinished(async () => void (await server.stop()));
    const page = await open((await devtoolsLinkOf(server)).href);
    const player = await eventually(() => page.frame("player-1") ?? expect.unreachable());
    await player.waitForFunction("window.client?.id");
    return {
      project,
      page,
      send: (event: object) => player.evaluate((sent) => client.sendEvent(sent), event),
    };
  }

  const press = (page: Page, name: string, role: "button" | "tab" = "button") =>
    page.getByRole(role, { name, exact: true }).and(page.locator(":enabled")).first().dispatchEvent("click");
  const shows = (page: Page, selector: string, text: string | RegExp) =>
    eventually(async () => expect((await page.locator(selector).allTextContents()).join("\n")).toMatch(text));
  const part = (name: string) => `[aria-label="${name}"]`;
  /** Follows a link to a tick, and says which. */
  async function visit(page: Page, selector: string) {
    const link = page.locator(`${selector} .link`).first();
    // In one step, as the list may move on.
    const tick = await link.evaluate((it: HTMLElement) => {
      const text = it.textContent!;
      it.click();
      return Number(text.replace("tick ", ""));
    });
    await page.locator(`.activity[data-tick="${tick}"]`).waitFor();
    return tick;
  }

  /** At a desktop's size and a phone's, at neither of which it may run off the side. */
  async function photograph(page: Page, name: string, selector = ".activity") {
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 760 });
      await page.locator(selector).scrollIntoViewIfNeeded();
      await page.screenshot({ path: `e2e/screenshots/devtools-${name}-${width}.png` });
      const right = await page
        .locator(selector)
        .evaluate((it) => it.getBoundingClientRect().x + it.scrollWidth);
      expect(right).toBeLessThanOrEqual(width + 1);
    }
    expect(await page.locator(".injected").count()).toBe(0);
  }

  it("show a room's sleep, timers, requests and profiles, at present and in the past", async () => {
    const { page, send } = await develop({ "room.ts": tavernSource(), "tickwork.config.ts": CONFIG });
    await shows(page, ".tabs", /Log\d*ProfilesSleep$/);
    await press(page, "Sleep", "tab");
    await send({ mode: "count" });
    await shows(page, ".summary", /^Awake.*this tick changed the state/);
    await send({ mode: "", set: MARKUP, inMs: 2 * HOUR_MS });
    await send({ ask: "buy", data: { item: "ale" } });
    await shows(page, part("What will wake it"), new RegExp(`${MARKUP}, in 1 h 59 min.*1 request`));
    await shows(page, ".summary", /^AsleepSince tick \d+ at .*, for [\d.]+ s/);
    await send({ set: "bell", inMs: 1000 });
    await shows(page, part("Earlier sleeps"), /Woken by the timer bell.*Woken by an event from Player 1/);
    await photograph(page, "sleep");

    await press(page, "Requests", "tab");
    await shows(page, part("Waiting for a reply"), /buywaiting[\d.]+ sdata\{"item":"ale"\}/);
    await send({ ask: "sell", data: { item: MARKUP }, save: { name: MARKUP, gold: 3 } });
    await shows(page, part("Finished"), /buyanswered[\d.]+ s.*answer\{"got":"ale"\}/);
    await shows(page, part("Finished"), new RegExp(`sellfailed.*errorNobody wants ${MARKUP}`));
    await photograph(page, "requests");
    await press(page, "Profiles", "tab");
    await shows(page, ".activity", /Player 1.*hero.*"gold":3\}Saved in tick/);
    await photograph(page, "profiles");
    await press(page, "Timers", "tab");
    await shows(page, part("Fired or cleared"), /bellfired/);
    await photograph(page, "timers");

    const tick = await visit(page, part("Fired or cleared"));
    await shows(page, part("Pending timers"), /^Pending timers2bellin 1\.0 s/);
    await press(page, "Requests", "tab");
    await shows(page, ".activity", /^Waiting for a reply1buywaiting(?!.*Finished)/);
    await press(page, "Profiles", "tab");
    await shows(page, ".activity", /^(?!.*gold).*Player 1.*no record yet/);
    await press(page, "Sleep", "tab");
    await page.getByLabel("Timeline").fill(String(tick + 30));
    await shows(page, ".activity", /^Asleep.*for (483|500) ms.*The timer bell, in 500 ms/);
  });

  it("show the timers of a rerun and keep them once it is applied", async () => {
    const { project, page, send } = await develop({ "room.ts": tavernSource() });
    await send({ set: "dawn", inMs: HOUR_MS });
    await press(page, "Timers", "tab");
    const tick = await visit(page, part("Pending timers"));
    await page.getByLabel("Timeline").fill(String(tick - 1));
    await shows(page, ".activity", /^Pending timers0$/);
    await press(page, "Rerun");
    await shows(page, ".activity", /^Pending timers1dawnin (1 h 0|59) min/);
    project.edit("room.ts", "ctx.now + inMs", "ctx.now + 3 * inMs");
    await shows(page, ".activity", /^Pending timers1dawnin [23] h/);
    await press(page, "Apply to room");
    await page.getByRole("region", { name: "Rerun" }).waitFor({ state: "detached" });
    await page.getByLabel("Timeline").fill(String(tick));
    await shows(page, ".activity", new RegExp(`^Pending timers1dawnin 3 h 0 min.*Set in tick ${tick}$`));
  });

  it("show what a shooter saw beside what the server rewound to", async () => {
    const { page, send } = await develop({ "room.ts": roomSource("maxRewindMs: 200,") });
    await shows(page, ".tabs", /Log\d*SleepRewinds$/);
    await press(page, "Rewinds", "tab");
    await shows(page, ".activity", "has not yet called seenBy");
    await page.getByLabel("Latency").fill("300");
    await eventually(async () => {
      await send({ x: 1, y: 2, name: MARKUP });
      expect(await page.locator(".shots tbody tr").first().textContent()).toMatch(
        /Player 1.*clamped 200 ms$/,
      );
    });
    const tick = await visit(page, ".shots tr:has(.differs)");
    await shows(
      page,
      ".comparison",
      new RegExp(`rewoundtick ${tick - 12}\\.00, 200 ms back.*maxRewindMs, which is 200`),
    );
    const row = page.locator(".comparison tr", { hasText: "#0.x" }).locator("td");
    await shows(page, ".comparison", "#0.x");
    const sawTick = Number(/sawtick ([\d.]+)/.exec((await page.locator(".comparison").textContent())!)![1]);
    const cells = (await row.allTextContents()).slice(1).map(Number);
    for (const [column, at] of [sawTick, tick - 12, tick - 1].entries())
      expect(cells[column]).toBeCloseTo(3 * Math.cos(at / 20), 1);
    expect(await page.locator(".picture circle").count()).toBe(9);
    await photograph(page, "rewinds");
    await page.getByLabel("Close up").selectOption("#1");
    expect(await page.locator(".picture circle").count()).toBe(3);
  });

  it("show a production room's worker and sleep, and nothing that it holds", async () => {
    const password = "a-token-for-this-test";
    const games = { tavern: await gameFrom(tavernSource()) };
    const { url } = await startServer({ adminToken: password, games, workers: 1 });
    (await join(url)).sendEvent({ set: "a secret name", inMs: HOUR_MS });
    const page = await open(`${url}/tickwork/devtools/`, { httpCredentials: { username: "", password } });
    await shows(page, ".process", /^Worker \d+: 1 room, \d+% busyAsleep since .* or its timer at/);
    expect(await page.locator(".process b").first().textContent()).not.toBe(`Worker ${process.pid}`);
    await photograph(page, "worker", ".process");
    const get = (path: string) => page.request.get(`${url}/tickwork/devtools/api/${path}`);
    expect(await (await get("measurements")).text()).not.toContain("secret");
    expect((await get("activity?id=1")).status()).toBe(404);
  });
});
