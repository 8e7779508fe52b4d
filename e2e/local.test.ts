import { join } from "node:path";
import type { Browser, BrowserContext, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium } from "./browser.ts";
import { filesOf } from "./doc-pages.ts";
import { makeProject } from "./project.ts";
import { runCli, startCli } from "./serve.ts";
import { hostFolder } from "./static-host.ts";

const RECIPE = filesOf("docs/local.md");
const PROBED = { ...RECIPE, "main.ts": `${RECIPE["main.ts"]}Object.assign(window, { client });` };
const PATIENCE = { timeout: 30_000 };

/** It leaves the test to open the game. */
const BARE_PAGE = (entry: string) => `import * as tickwork from "tickwork/local";
import game from "./${entry}?game";
async function play(options) {
  const local = await tickwork.openLocal(game, { save: "one", ...options });
  Object.assign(window, { local, client: await local.connect() });
}
Object.assign(window, { ...tickwork, game, play });`;

const diary = ({ members = "", added = "" } = {}) => `export default {
  ${members}
  init: () => ({ heard: [], noise: "", ${added} }),
  tick(state, inputs, ctx) {
    for (const input of inputs) {
      state.heard = [...state.heard, input.kind === "reply" ? input.data : input.kind].slice(-20);
      if (input.kind === "timer") ctx.request("ring", null);
      if (input.kind !== "event") continue;
      if (input.data === "ask") ctx.request("ring", null);
      if (input.data === "wind") ctx.setTimer("bell", ctx.now + 1000);
      if (typeof input.data?.noise === "string") state.noise = input.data.noise;
    }
    return state;
  },
};`;

let browser: Browser;
beforeAll(async () => {
  if (chromiumPath) browser = await launchChromium();
});
afterAll(() => browser?.close());

async function publish(files: Record<string, string>, statusFor?: Parameters<typeof hostFolder>[1]) {
  const project = makeProject(files);
  const build = async () => expect(await runCli(["build"], project)).toMatchObject({ code: 0 });
  await build();
  return { ...project, build, url: await hostFolder(join(project.cwd, "dist/client"), statusFor) };
}

async function newProfile() {
  const context = await browser.newContext({ viewport: { width: 360, height: 640 } });
  const thrown: unknown[] = [];
  context.on("weberror", (error) => thrown.push(error.error()));
  onTestFinished(async () => {
    await context.close();
    expect(thrown).toEqual([]);
  });
  return context;
}

async function visit(context: BrowserContext, url: string) {
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

const seen = (page: Page, expression: string) => expect.poll(() => page.evaluate(expression), PATIENCE);
const NOISE = `({ noise: btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(9000)))) })`;

describe.skipIf(!chromiumPath)("from a static folder, in Chromium", { timeout: 240_000 }, () => {
  it("the manual's page goes on after a reload, yields to a second tab, and plays where storage is blocked", async () => {
    const { url } = await publish(PROBED);
    const context = await newProfile();
    const first = await visit(context, url);
    await first.getByText("0 stones").click({ clickCount: 3 });
    await first.getByText("3 stones").waitFor();
    await seen(first, "client.outbox.hasEvents").toBe(false);
    await first.reload();
    await first.getByText("3 stones").click();
    await seen(first, "[client.state.stones, client.outbox.hasEvents]").toEqual([4, false]);

    const second = await visit(context, url);
    await second.getByText("4 stones").click();
    await second.getByText("5 stones").waitFor();
    await first.getByText("opened in another tab").waitFor();
    await first.screenshot({ path: "e2e/screenshots/local-replaced.png" });

    await first.setContent(`<iframe sandbox="allow-scripts" src="${url}"></iframe>`);
    const frame = first.frameLocator("iframe");
    await frame.getByText("Saved games cannot be kept here").waitFor();
    await frame.getByText("0 stones").click();
    await frame.getByText("1 stones").waitFor();
  });

  it("a save keeps places, timers and requests; takes new code; and survives a full disk", async () => {
    const project = await publish({ ...RECIPE, "room.ts": diary(), "main.ts": BARE_PAGE("room.ts") });
    const context = await newProfile();
    const page = await visit(context, project.url);
    await page.evaluate("play({ requests: { ring: () => new Promise(() => (window.isAsked = true)) } })");
    await page.evaluate("client.sendEvent('ask')");
    await seen(page, "window.isAsked").toBe(true);
    await page.evaluate("client.sendEvent('wind'), local.close()");
    await page.reload();
    await page.evaluate("play({ requests: { ring: () => 'rung' } })");
    await seen(page, "client.state.heard.toSorted().join()").toBe("event,event,join,rung,rung,timer");

    // Code that cannot take the room leaves it on the old, and the next that can takes it.
    const redeploy = async (members: string) => {
      project.write("room.ts", diary({ members, added: "gold: 0" }));
      await project.build();
      await page.reload();
      await page.evaluate("play()");
      return page.evaluate("[client.isRoomOutdated, client.state.gold, client.state.heard.length]");
    };
    expect(await redeploy("migrate() { throw new Error('no'); },")).toEqual([true, undefined, 6]);
    expect(await redeploy("migrate: (old) => ({ gold: 7, ...old }),")).toEqual([false, 7, 6]);

    // Past its log's limit, so that old records are deleted.
    await page.evaluate("local.close().then(() => play({ limits: { logBytes: 20_000 } }))");
    for (let sent = 0; sent < 8; sent++) {
      await page.evaluate(`client.sendEvent(${NOISE})`);
      await seen(page, "client.outbox.hasEvents").toBe(false);
    }
    const noise = await page.evaluate("client.state.noise");
    await page.reload();
    await page.evaluate("play()");
    expect(await page.evaluate("client.state.noise")).toBe(noise);

    const devtools = await context.newCDPSession(page);
    const { origin } = new URL(project.url);
    await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
    await expect
      .poll(() => page.evaluate(`client.sendEvent(${NOISE}), client.error?.code`), {
        timeout: 60_000,
        interval: 250,
      })
      .toBe("storage-full");
    await devtools.send("Storage.overrideQuotaForOrigin", { origin });
    await page.evaluate("play()");
    expect(await page.evaluate("[client.state.gold, client.state.noise.length]")).toEqual([7, 12_000]);

    await page.evaluate("deleteSave(game, 'one')");
    await seen(page, "client.error?.code").toBe("replaced");
    await page.evaluate("play()");
    await seen(page, "client.state").toEqual({ heard: ["join"], noise: "", gold: 0 });
  });

  it("a save is left alone by a tab with older code, and by an older Tickwork", async () => {
    const project = await publish({ ...RECIPE, "room.ts": diary(), "main.ts": BARE_PAGE("room.ts") });
    const context = await newProfile();
    const stale = await visit(context, project.url);
    await stale.evaluate("play().then(() => local.close())");
    project.write(
      "room.ts",
      diary({ members: "migrate: (old) => ({ gold: 7, ...old }),", added: "gold: 0" }),
    );
    await project.build();
    const fresh = await visit(context, project.url);
    await fresh.evaluate("play()");
    const outcome = "play().then(() => 'played', (error) => error.code)";
    expect.soft(await stale.evaluate(outcome)).toBe("newer-code");
    await fresh.evaluate("client.sendEvent('still here')");
    await seen(fresh, "client.status === 'closed' || !client.outbox.hasEvents").toBe(true);
    expect.soft(await fresh.evaluate("[client.error?.code, client.state.gold]")).toEqual([undefined, 7]);

    // A rollback is a newer page with older code.
    project.write("room.ts", diary());
    await project.build();
    await stale.reload();
    await stale.evaluate("play()");
    expect(await stale.evaluate("client.isRoomOutdated")).toBe(false);

    const asLaterRelease = (version: number) =>
      fresh.evaluate(`indexedDB.databases().then(([{ name }]) => new Promise((resolve) => {
        indexedDB.open(name, ${version}).onsuccess = ({ target: { result } }) => {
          const shelf = result.transaction("entries", "readwrite").objectStore("entries");
          shelf.put({ format: 255 }, "writer");
          shelf.transaction.oncomplete = () => resolve(result.close());
        };
      }))`);
    await asLaterRelease(1);
    expect.soft(await fresh.evaluate(outcome)).toBe("newer-format");
    await asLaterRelease(2);
    await seen(stale, "client.status").toBe("closed");
    expect.soft(await stale.evaluate("client.error.code")).toBe("replaced");
    expect.soft(await stale.evaluate(outcome)).toBe("newer-format");
    await stale.evaluate("deleteSave(game, 'one')");
    expect(await stale.evaluate(outcome)).toBe("played");
  });

  it("a save that needs physics, which the page no longer has, says so and is kept", async () => {
    const { "game.ts": game, "schema/ecs.yaml": schema } = filesOf("docs/physics.md");
    const files = { "index.html": RECIPE["index.html"], "main.ts": BARE_PAGE("game.ts"), "game.ts": game };
    const project = await publish({ ...files, "schema/ecs.yaml": schema });
    const page = await visit(await newProfile(), project.url);
    await page.evaluate("play()");
    await seen(page, "client.state.Score.caught").toBeGreaterThan(1);
    await page.evaluate("local.close()");
    const redeploy = async (code: string) => {
      project.write("game.ts", code);
      await project.build();
      await page.reload();
      return page.evaluate("play().then(() => client.state.Score.caught, (error) => error.message)");
    };
    const logged: string[] = [];
    page.on("console", (message) => logged.push(message.text()));
    expect(await redeploy(diary())).toContain("This room is saved");
    await expect.poll(() => logged.join(), PATIENCE).toContain('Keep importing "tickwork/physics2d"');
    expect(await redeploy(game)).toBeGreaterThan(1);
  });

  it("a physics world plays after a 502 on its engine, and goes on after a reload", async () => {
    const { "game.ts": game, "schema/ecs.yaml": schema } = filesOf("docs/physics.md");
    const files = { "index.html": RECIPE["index.html"], "main.ts": BARE_PAGE("game.ts"), "game.ts": game };
    let tries = 0;
    const { url } = await publish({ ...files, "schema/ecs.yaml": schema }, (path) =>
      path.includes("physics2d") && ++tries <= 2 ? 502 : undefined,
    );
    const page = await visit(await newProfile(), url);
    await page.evaluate("play()");
    await seen(page, "client.state.Score.caught").toBeGreaterThan(1);
    await page.evaluate("local.close()");
    await page.reload();
    await page.evaluate("play()");
    expect(await page.evaluate("client.state.Score.caught")).toBeGreaterThan(1);
    await seen(page, "client.state.Score.caught").toBeGreaterThan(4);
  });
});

it.skipIf(!chromiumPath)(
  "under `dev` an edit reaches the saved room, and no address gives a game's code",
  async () => {
    const project = makeProject({
      ...PROBED,
      "secret.ts": "export default { tick: (state) => state ?? 'hidden' };",
    });
    const dev = await startCli(["dev"], project);
    onTestFinished(async () => void (await dev.stop()));
    const page = await visit(await newProfile(), dev.url);
    await page.getByText("0 stones").click();
    await page.getByText("1 stones").waitFor();
    await seen(page, "client.outbox.hasEvents").toBe(false);
    const reloaded = page.waitForEvent("load");
    project.edit("room.ts", "state.stones++", "state.stones += 10");
    await reloaded;
    await page.getByText("1 stones").click();
    await page.getByText("11 stones").waitFor();
    for (const path of [
      "secret.ts?game",
      "secret.ts?import&game",
      "@id/secret.ts?game",
      "@id/./secret.ts?game",
    ])
      expect(await (await fetch(`${dev.url}/${path}`)).text()).not.toContain("hidden");
  },
);
