import { expect, it, onTestFinished } from "vitest";
import { newPair, opensslPath } from "../src/adapters/node/fixtures/certificates.ts";
import { temporaryFolder } from "../src/adapters/node/fixtures/redis.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { startCli } from "./serve.ts";
import { copyTemplate, drawEvery, linkPackages, PATIENCE } from "./template.ts";

it.runIf(chromiumPath && opensslPath)(
  "plays over TLS in two workers, with and without datagrams",
  async () => {
    const [cwd, { cert, key }] = [temporaryFolder(), newPair()];
    copyTemplate("minimal", cwd, {
      "main.ts": (text) =>
        `${text.replace("room: key,", 'room: key, transport: key === "auto" ? undefined : key,')}; window.client = client; ${drawEvery(250)}`,
    });
    linkPackages(cwd);
    const server = await startCli(
      ["serve", "room.ts", "--workers", "2", "--tls-cert", cert, "--tls-key", key],
      { cwd },
    );
    const browser = await launchChromium();
    onTestFinished(async () => void (await Promise.all([browser.close(), server.stop()])));
    expect(server.url).toMatch(/^https:/);
    for (const [room, transport] of [
      ["websocket", "websocket"],
      ["auto", "webtransport"],
    ]) {
      const page = await browser.newPage({ ignoreHTTPSErrors: true });
      await page.goto(new URL(`?room=${room}`, server.url).href);
      const soon = (expression: string) => expect.poll(() => page.evaluate(expression), PATIENCE);
      await soon("window.client?.stats.transport").toBe(transport);
      await page.locator("canvas").click({ position: { x: 20, y: 20 } });
      await soon(
        "client.state.players.map(({ x, y, dashedAtTick }) => x + y < 50 && dashedAtTick > 0)",
      ).toEqual([true]);
    }
  },
);
