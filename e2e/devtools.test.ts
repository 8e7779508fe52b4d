import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { eventually, join, joinRaw, startServer } from "../src/adapters/node/fixtures/loopback.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { devtoolsLinkOf } from "./devtools-link.ts";
import { openPage, pause, playerOf, press, savedReplay, shows } from "./devtools-page.ts";
import { makeProject, PAGE, worldFiles } from "./project.ts";
import { startCli } from "./serve.ts";

declare const client: any;

const MARKUP = "<img src=x class=injected>";
const ROOM = `export default {
  init: () => ({ walked: 0, said: {}, dots: Array.from({ length: 20 }, () => ({ noise: 0, size: 1 })) }),
  tick(state, inputs, ctx) {
    state.walked += 1;
    for (const dot of state.dots) dot.noise = ctx.random();
    for (const { kind, data } of inputs) {
      if (kind !== "event") continue;
      if (data.shout) throw new Error(data.shout);
      state.said[data] = data;
    }
    return state;
  },
};`;

describe.skipIf(!chromiumPath)("the devtools", { timeout: 120_000 }, () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  const open = (url: string, options?: BrowserContextOptions) => openPage(browser, url, options);

  async function develop(files: Record<string, string>) {
    const project = makeProject({ ...PAGE, ...files });
    const server = await startCli(["dev"], { cwd: project.cwd });
    onTestFinished(async () => void (await server.stop()));
    return { project, server, printed: await devtoolsLinkOf(server) };
  }

  it("show, slow down, pause, scrub and rerun a room, and keep players' text as text", async () => {
    const { project, server, printed } = await develop({ "room.ts": ROOM });
    const page = await open(server.url);
    const link = await page.getByRole("link", { name: "devtools" }).getAttribute("href");
    expect(server.output()).toContain(`${server.url}/tickwork/devtools/`);
    await page.evaluate("window.client?.leave()");
    // Gives the browser its cookie, without starting the frames' players.
    await page.request.get(printed.href);
    await page.goto(server.url + link);
    const [first, second] = [await playerOf(page, 1), await playerOf(page, 2)];
    const ids = await Promise.all([first, second].map((frame) => frame.evaluate(() => client.id)));
    expect(ids[0]).not.toBe(ids[1]);
    expect(await first.getByRole("link").count()).toBe(0);

    await eventually(() => page.getByLabel("Whose link").selectOption(ids[1]));
    await page.getByLabel("Latency").fill("100");
    await first.evaluate((text) => client.sendEvent(text), MARKUP);
    // A tick that throws drops all of its sender's entries.
    await first.waitForFunction((text) => text in client.state.said, MARKUP);
    await first.evaluate((shout) => client.sendEvent({ shout }), MARKUP);
    (await joinRaw(server.url, { room: MARKUP })).send({ kind: "desync", report: MARKUP });
    const expectText = async (selector: string) => {
      await shows(page, selector, MARKUP);
      expect(await page.locator(".injected").count()).toBe(0);
    };
    for (const selector of [".rooms b", ".tree .key", ".tree .string"]) await expectText(selector);
    await press(page, /^Log/, "tab");
    for (const selector of [".diary .fault pre", ".diary .desync pre"]) await expectText(selector);
    await shows(page, ".diary", /room\.ts:8:[\s\S]*The doctor found no problems/);
    await press(page, "Bytes", "tab");
    await shows(page, ".bytes tbody tr:first-child", /^dots\.\*\.noise20.*(9\d|100)%/);
    await press(page, "Charts", "tab");
    await shows(page, ".chart", /Tick time game [\d.]+ [µm]s[\s\S]*Bytes out [\d.]+ kB\/s/);
    await shows(page, ".peers tr", new RegExp(`${ids[1]}([2-9]|\\d,\\d)\\d\\d ms`));

    await press(page, "State", "tab");
    const tick = await pause(page);
    await press(page, "Step");
    await first.waitForFunction(`client.tick === ${tick + 1}`);
    await sleep(100);
    expect(await first.evaluate(() => [client.tick, client.status])).toEqual([tick + 1, "connected"]);
    await page.getByLabel("Timeline").fill("0");
    await shows(page, ".state", /^walked1said[\s\S]*In tick 0join/);
    await page.getByLabel("Timeline").fill(String(tick - 9));
    await press(page, "Rerun");
    await shows(page, ".banner", "Every tick came out as it was recorded");
    project.edit("room.ts", "+= 1", "+= 100");
    await shows(
      page,
      ".banner",
      `First differs at tick ${tick - 8}: state.walked is ${tick + 92} in the rerun`,
    );
    await shows(page, ".differs", `walked${tick + 992}${tick + 2}`);
    await press(page, "Apply to room");
    await second.waitForFunction(`client.state.walked === ${tick + 992}`);
    await press(page, "Resume");
    await first.waitForFunction(`client.tick > ${tick + 5}`);

    expect(await savedReplay(page)).toMatchObject({ versionCount: 2, divergence: undefined });

    const authorization = `Bearer ${printed.searchParams.get("token")}`;
    const statusWith = (headers: Record<string, string>, path: string) =>
      new Promise((resolve) =>
        get(`${server.url}/tickwork/${path}`, { headers: { ...headers, authorization } }, (response) =>
          resolve(response.resume().statusCode),
        ),
      );
    for (const path of ["devtools/api/overview", "admin/recording"]) {
      const senders = [
        {},
        { origin: "http://localhost:1" },
        { host: "rebound.example" },
        { "sec-fetch-site": "cross-site" },
      ];
      expect(await Promise.all(senders.map((headers: any) => statusWith(headers, path)))).toEqual([
        200, 403, 403, 403,
      ]);
    }
  });

  it("show a world's entities, systems and rollback depth, log its rejected schema, and apply a rerun", async () => {
    const { project, printed } = await develop(worldFiles());
    const page = await open(printed.href);
    const [first] = [await playerOf(page, 1), await playerOf(page, 2)];
    await press(page, "Mobile");
    await first.evaluate(() => client.addRPC("Move", { x: 1 }));
    await shows(page, ".chips", "All 2Position 2Velocity 2Pilot 2Bullet 0");
    await shows(page, ".tree", /singletons.*Match[\s\S]*players/);
    await press(page, "Velocity 2");
    await shows(page, ".entities tbody tr", /^\d600/m);
    await press(page, "Bytes", "tab");
    await shows(page, ".bytes tbody tr", /^Position\.x2[\d.]+ B/m);
    await press(page, "Charts", "tab");
    await shows(page, ".chart", /Time by system SeatSystem [\d.]+ [µm]s ControlSystem.*FlightSystem/);
    await shows(page, ".chart", /Rollback depth median [1-9]/);

    await press(page, "State", "tab");
    await press(page, "Rerun");
    await shows(page, ".banner", "Every tick came out as it was recorded");
    project.edit("schema/ecs.yaml", "luck: float64", "luck: float65");
    await shows(page, ".banner", /under the last accepted code.*The schema was rejected.*float65/s);
    await press(page, /^Log/, "tab");
    await shows(page, ".diary .rejection pre", /The schema was rejected.*float65/s);
    await press(page, "State", "tab");
    project.edit("schema/ecs.yaml", "float65", "float64");
    await shows(page, ".banner", "under the current code");
    project.edit("game.ts", "data.x * 60", "data.x * 120");
    await shows(page, ".entities .differs", /^12060$/m);
    await press(page, "Apply to room");
    await shows(page, ".mode", "paused");
    await press(page, "Step back");
    await shows(page, ".state", /^(?=.*In tick).*\d1200/s);
    expect((await savedReplay(page)).divergence).toBeUndefined();
    await press(page, "Resume");
    await first.evaluate(() => client.addRPC("Fire", { angle: 666 }));
    await page.locator(".marks .fault").dispatchEvent("click");
    await shows(page, ".happenings", /rejected.*Fire.*The gun jammed/);
    await press(page, "Rerun");
    await shows(page, ".banner", /1 tick threw.*The gun jammed/);
    project.edit("game.ts", "ANGLE = 666", "ANGLE = 667");
    await press(page, "Apply to room");
    await shows(page, ".mode", "paused");
    await press(page, "Resume");
    const tick = Number(await page.getByTestId("tick").textContent());
    await first.waitForFunction(`client.confirmed.tick > ${tick + 10}`);
    expect(await first.evaluate(() => [client.status, client.stats.desyncs])).toEqual(["connected", 0]);
  });

  it("list and chart production's rooms behind the token, and offer nothing more", async () => {
    const password = "a-token-for-this-test";
    const { url } = await startServer({ adminToken: password });
    await join(url, { room: MARKUP });
    const page = await open(`${url}/tickwork/devtools/`, { httpCredentials: { username: "", password } });
    await shows(page, ".facts", `recorder / ${MARKUP}`);
    await shows(page, ".chart", /Tick time game [\d.]+ [µm]s/);
    expect(await page.locator(".injected, iframe, .timeline, [role=tab]").count()).toBe(0);
  });
});
