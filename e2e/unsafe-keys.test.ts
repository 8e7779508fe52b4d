import { expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium } from "./browser.ts";
import { makeProject, PAGE } from "./project.ts";
import { startCli } from "./serve.ts";

declare const client: any;

const ROOM = `export default {
  sync: "rollback",
  init: () => ({ bags: { ann: {} }, gold: 0, silver: 0 }),
  tick(state, inputs) {
    for (const { kind, data } of inputs) if (kind === "event") state.bags[data.bag][data.item] = data.count;
    state.gold = state.bags.ann.gold ?? 0;
    state.silver = state.bags.ann.silver ?? 0;
    return state;
  },
};`;

it.skipIf(!chromiumPath)(
  "keeps an event from changing the prototypes of the server or of a page that predicts it",
  async () => {
    const { cwd } = makeProject({ ...PAGE, "room.ts": ROOM });
    const [server, browser] = await Promise.all([startCli(["dev"], { cwd }), launchChromium()]);
    onTestFinished(async () => void (await Promise.all([server.stop(), browser.close()])));
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.waitForFunction("window.client?.state");
    await page.evaluate(() => client.sendEvent({ bag: "__proto__", item: "gold", count: 999 }));
    await expect.poll(server.output, { timeout: 10_000 }).toContain("__proto__");
    await page.evaluate(() => client.sendEvent({ bag: "ann", item: "silver", count: 1 }));
    await page.waitForFunction("client.confirmed.state.silver === 1");
    expect(
      await page.evaluate(() => [
        client.confirmed.state.gold,
        "gold" in {},
        Object.isExtensible(Object.prototype),
      ]),
    ).toEqual([0, false, true]);
  },
);
