import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import puppeteer from "puppeteer-core";
import { connect } from "tickwork/client";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { startUdpRelay } from "../src/adapters/node/web-transport/fixtures/udp-relay.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { findProgram } from "./programs.ts";
import { repository, startCli } from "./serve.ts";
import { copyTemplate, drawEvery, linkPackages, PATIENCE } from "./template.ts";

const firefoxPath = findProgram(["firefox-esr", "firefox"], "firefox-esr");
/** Small, as WebGL may be running in software. */
const viewport = { width: 480, height: 320 };

/** Lets the test see the page's own client, and make others. */
const PROBE = `
import { connect } from "tickwork/client";
import { player } from "./ui/connection.ts";
player.subscribe(() => {
  const { client, state } = player.getSnapshot();
  if (state) Object.assign(window, { client, connect });
});`;

/** What Playwright's pages and Puppeteer's have in common. */
interface Page {
  goto(url: string): Promise<unknown>;
  evaluate(expression: string): Promise<any>;
  keyboard: { down(key: "d"): Promise<void> };
  close(): Promise<void>;
}

const BROWSERS = [
  {
    name: "Chromium",
    path: chromiumPath,
    async launch() {
      const browser = await launchChromium();
      return { newPage: (): Promise<Page> => browser.newPage({ viewport }), close: () => browser.close() };
    },
  },
  {
    name: "Firefox",
    path: firefoxPath,
    launch: () =>
      puppeteer.launch({ browser: "firefox", executablePath: firefoxPath, defaultViewport: viewport }),
  },
];

describe("under `serve` with two workers, and UDP through a relay", { timeout: 120_000 }, () => {
  const folder = mkdtempSync(join(tmpdir(), "tickwork-datagrams-"));
  let relay: Awaited<ReturnType<typeof startUdpRelay>>;
  let server: Awaited<ReturnType<typeof startCli>>;

  beforeAll(async () => {
    relay = await startUdpRelay();
    for (const template of ["tower-defense", "arena"])
      copyTemplate(template, join(folder, template), { "main.tsx": (text) => text + PROBE + drawEvery(500) });
    cpSync(join(repository, "src/host/fixtures/recorder.ts"), join(folder, "recorder/room.ts"));
    linkPackages(folder);
    const games = {
      "tower-defense": "./tower-defense/room.ts",
      arena: "./arena/game.ts",
      recorder: "./recorder/room.ts",
    };
    const config = { games, webTransport: relay.options };
    writeFileSync(join(folder, "tickwork.config.ts"), `export default ${JSON.stringify(config)};`);
    server = await startCli(["serve", "--workers", "2", "--config", "tickwork.config.ts"], { cwd: folder });
  });

  afterAll(async () => {
    await server?.stop();
    relay?.close();
    rmSync(folder, { recursive: true });
  });

  describe.each(BROWSERS.filter(({ path }) => path))("$name", ({ name, launch }) => {
    let browser: Awaited<ReturnType<typeof launch>>;
    beforeAll(async () => {
      browser = await launch();
    });
    afterAll(() => browser?.close());

    async function visit(game: string) {
      const page: Page = await browser.newPage();
      onTestFinished(() => page.close());
      // By name, as people type it: the server listens on 127.0.0.1 alone.
      await page.goto(`${server.url.replace("127.0.0.1", "localhost")}/${game}/?room=${name}`);
      const soon = (expression: string) => expect.poll(() => page.evaluate(expression), PATIENCE);
      await soon("window.client?.stats.transport").toBe("webtransport");
      return { page, soon };
    }

    it("plays the arena over WebTransport", async () => {
      const { page, soon } = await visit("arena");
      const { up } = relay.seen;
      await page.keyboard.down("d");
      await soon("client.confirmed.state.Helm.unsafe.moveX[0]").toBe(1);
      // Long enough for the server's hash to be checked.
      const tick = await page.evaluate("client.confirmed.tick");
      await soon("client.confirmed.tick").toBeGreaterThan(tick + 70);
      await soon("[client.mode, client.stats.transport, client.stats.desyncs]").toEqual([
        "rollback",
        "webtransport",
        0,
      ]);
      expect(relay.seen.up).toBeGreaterThan(up);
    });

    it("plays tower defense over WebTransport, and goes on by WebSocket when UDP is cut", async () => {
      const { page, soon } = await visit("tower-defense");
      await page.evaluate(`(async () => {
          window.mate = await connect(undefined, { room: "${name}", transport: "webtransport" });
          for (const player of [client, mate]) player.sendEvent({ type: "ready" });
        })()`);
      await soon("client.state.shell.phase").toBe("playing");
      await page.evaluate('client.sendEvent({ type: "build", slot: 0, kind: "archer" })');
      await soon("mate.state.towers.length").toBe(1);

      // Beside the game, a room that echoes an event for each of its updates.
      await page.evaluate(`(async () => {
          mate.leave();
          window.echo = await connect(undefined, { game: "recorder", room: "${name}" });
          Object.assign(window, { id: client.id, sent: 0, echoes: [], statuses: [] });
          for (const player of [client, echo]) player.on("status", (status) => statuses.push(status));
          echo.on("event", (event) => "echo" in event && echoes.push(event.echo));
          window.stop = echo.on("state", () => echo.sendEvent({ echo: sent++ }));
        })()`);
      const transports = "[client, echo].map(({ stats }) => stats.transport)";
      await soon(transports).toEqual(["webtransport", "webtransport"]);
      relay.cut();
      onTestFinished(() => relay.cut(false));
      await page.evaluate('client.sendEvent({ type: "build", slot: 1, kind: "archer" })');
      await soon(transports).toEqual(["websocket", "websocket"]);
      await soon("client.state.towers.length").toBe(2);
      await soon("sent").toBeGreaterThan(10);
      const sent = await page.evaluate("stop(), sent");
      await soon("echoes").toEqual(Array.from({ length: sent }, (_, index) => index));
      expect(await page.evaluate("[client.id === id, statuses]")).toEqual([true, []]);
    });
  });
});

it("`dev` offers WebTransport with no set-up, but not to other origins", async () => {
  const { url, stop } = await startCli(["dev", "templates/minimal/room.ts"]);
  onTestFinished(async () => void (await stop()));
  const statusFor = async (origin: string) =>
    (await fetch(`${url}/tickwork/offer`, { method: "POST", headers: { origin } })).status;
  expect([await statusFor(url), await statusFor("https://elsewhere.example")]).toEqual([200, 403]);
  const client = await connect(url);
  onTestFinished(client.leave);
  await expect.poll(() => client.stats.transport, PATIENCE).toBe("webtransport");
});
