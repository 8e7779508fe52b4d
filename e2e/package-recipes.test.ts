// The manual's recipes for Next, Vue, a frame and Bun, on the packed package.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Browser, FrameLocator, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { connect } from "../src/client/index.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { blocksOf, filesOf } from "./doc-pages.ts";
import { room } from "./project.ts";
import { repository } from "./serve.ts";
import { hostFolder } from "./static-host.ts";
import { run, start } from "./system-npm.ts";

process.env.NEXT_TELEMETRY_DISABLED = "1";
process.env.DO_NOT_TRACK = "1";

const RECIPES = filesOf("docs/pages.md");
const PACKAGES = "next@16 react@19 react-dom@19 vue@3 bun@1 typescript@5 @types/react@19 @types/node@20";
const PATIENCE = { timeout: 60_000 };
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tickwork-recipes-")));
let browser: Browser;

beforeAll(async () => {
  await run(repository, "npm pack --pack-destination", scratch);
  writeFileSync(join(scratch, "package.json"), '{ "private": true, "type": "module" }');
  await run(scratch, `npm install ${PACKAGES} ./${manifest.name}-${manifest.version}.tgz`);
  if (chromiumPath) browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true, force: true });
});

/** A project that shares the one install. */
function project(name: string, files: Record<string, string>) {
  for (const [file, text] of Object.entries({ "package.json": '{ "type": "module" }', ...files })) {
    mkdirSync(dirname(join(scratch, name, file)), { recursive: true });
    writeFileSync(join(scratch, name, file), text);
  }
  return join(scratch, name);
}

const recipe = (...names: string[]) => Object.fromEntries(names.map((name) => [name, RECIPES[name]]));

/** A page whose messages to the game can be held back, so that only a prediction can change what it shows. */
async function newPlayer() {
  const page = await browser.newPage({ viewport: { width: 360, height: 640 } });
  const complaints: string[] = [];
  page.on("pageerror", (error) => complaints.push(String(error)));
  page.on("console", (line) => line.type() === "error" && complaints.push(line.text()));
  onTestFinished(async () => {
    await page.close();
    expect(complaints).toEqual([]);
  });
  await page.addInitScript(`
    delete globalThis.WebTransport;
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (data) {
      // A first byte of 2 is an event.
      if (data[0] === 2 && !window.release) window.release = () => send.call(this, data);
      else send.call(this, data);
    };`);
  return page;
}

async function expectPredictedClap(page: Page, view: Page | FrameLocator, gameUrl: string) {
  const other = await connect<{ claps: number }>(gameUrl, { transport: "websocket" });
  onTestFinished(() => other.leave());
  await view.getByText("0 claps").click(PATIENCE);
  await view.getByText("1 claps").waitFor();
  expect(other.confirmed.state.claps).toBe(0);
  await page.frames().at(-1)!.evaluate("release()");
  await expect.poll(() => other.confirmed.state.claps, PATIENCE).toBe(1);
  other.sendEvent("clap");
  await view.getByText("2 claps").waitFor();
}

describe.skipIf(!chromiumPath)("a predicting game plays in Chromium", () => {
  it("under Next's default build, beside `tickwork dev`", async () => {
    const layout = `export default ({ children }: { children: React.ReactNode }) => (
      <html><head><link rel="icon" href="data:," /></head><body>{children}</body></html>
    );`;
    const folder = project("next", { ...recipe("room.ts", "app/page.tsx"), "app/layout.tsx": layout });
    const game = await start(folder, "npx tickwork dev");
    process.env.NEXT_PUBLIC_GAME_URL = game.url;
    expect(await run(folder, "npx next build")).not.toMatch(/warn|error|not found/i);
    const next = await start(folder, "npx next start --hostname 127.0.0.1");
    const page = await newPlayer();
    await page.goto(next.url);
    await expectPredictedClap(page, page, game.url);
  });

  it.each(["dev", "serve --data :memory:"])("under Vue, with `%s`", async (command) => {
    const folder = project("vue", recipe("room.ts", "main.ts", "index.html"));
    const { url } = await start(folder, `npx tickwork ${command}`);
    const page = await newPlayer();
    await page.goto(url);
    await expectPredictedClap(page, page, url);
  });

  it("in another site's frame, with storage blocked", async () => {
    const folder = project("vue", recipe("room.ts", "main.ts", "index.html"));
    const { url } = await start(folder, "npx tickwork serve --data :memory:");
    const frame = RECIPES["portal.html"].replace("https://game.example.com", url);
    const portal = project("portal", { "index.html": `<link rel="icon" href="data:,">${frame}` });
    const page = await newPlayer();
    await page.goto(await hostFolder(portal));
    await expectPredictedClap(page, page.frameLocator("iframe"), url);
    await expect(page.frames()[1].evaluate("sessionStorage")).rejects.toThrow("SecurityError");
  });
});

it("the server runs on Bun: in workers, past an endless loop, and through a crash", async () => {
  const config = 'export default { workers: 2, setup: () => console.log("On Bun", process.versions.bun) };';
  const game = room({ members: "predict: true,", late: "while (import.meta.server) state.late++;" });
  const folder = project("bun", { "room.ts": game, "tickwork.config.ts": config });
  const [build, serve] = blocksOf("docs/deployment.md")
    .find(({ code }) => code.startsWith("bun "))!
    .code.split("\n");
  await run(folder, `npx ${build}`);
  const first = await start(folder, `npx ${serve}`);
  expect(first.output()).toMatch(/On Bun \d/);
  // A socket alone may be handed to its room's worker, and one with datagrams is relayed.
  const clients = [
    await connect<{ ticks: number; joins: number }>(first.url, { transport: "websocket" }),
    await connect<{ ticks: number; joins: number }>(first.url, { room: "other" }),
  ];
  const expectTicking = async () => {
    for (const client of clients) {
      await expect.poll(() => client.status, PATIENCE).toBe("connected");
      const { ticks } = client.confirmed.state;
      await expect.poll(() => client.confirmed.state.ticks, PATIENCE).toBeGreaterThan(ticks + 60);
      expect([client.mode, client.confirmed.state.joins]).toEqual(["predict", 1]);
    }
  };
  onTestFinished(() => clients.forEach((client) => void client.leave()));
  await expectTicking();
  const rejected = new Promise((resolve) => clients[0].on("rejected", resolve));
  clients[0].sendEvent(906_094);
  expect(await rejected).toBe(906_094);
  await expectTicking();

  const { ticks } = clients[0].confirmed.state;
  await first.stop("SIGKILL");
  await expect.poll(() => clients.map(({ status }) => status), PATIENCE).not.toContain("connected");
  await start(folder, `npx ${serve} --port ${new URL(first.url).port}`);
  await expect.poll(() => clients[0].status, PATIENCE).toBe("connected");
  expect(clients[0].confirmed.state.ticks).toBeGreaterThan(ticks - 60);
  await expectTicking();
});
