import { describe, expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium } from "./browser.ts";
import { filesOf } from "./doc-pages.ts";
import { makeProject, PAGE } from "./project.ts";
import { startCli } from "./serve.ts";

const { "game.ts": physics, "schema/ecs.yaml": schema } = filesOf("docs/physics.md");
const SETTINGS = { rollback: 'sync: "rollback"', follow: 'sync: "state"' };

/** Each says whether a request gets a 502, given how many for its path came before. The first two stand in for a browser that remembers. */
const FAULTS: Record<string, (path: string, earlier: number) => boolean> = {
  "the page's chunks never load": (path) => path.includes("/assets/"),
  "the physics chunk never loads": (path) => path.includes("/assets/engine"),
  "each file fails twice": (_, earlier) => earlier < 2,
};

describe.skipIf(!chromiumPath)("in Chromium", { timeout: 120_000 }, () => {
  it.each(["rollback", "follow"] as const)("a world's %s client joins through 502s", async (mode) => {
    const game = physics.replace("systems, physics", `systems, ${SETTINGS[mode]}, physics`);
    const server = await startCli(
      ["serve", "game.ts"],
      makeProject({ ...PAGE, "game.ts": game, "schema/ecs.yaml": schema }),
    );
    onTestFinished(async () => void (await server.stop()));
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    for (const [name, fails] of Object.entries(FAULTS)) {
      if (mode === "follow" && name.includes("physics")) continue;
      const page = await browser.newPage();
      const failed: string[] = [];
      let isJoining = false;
      page.on("websocket", () => (isJoining = true));
      await page.route("**/*.js", (route) => {
        const path = new URL(route.request().url()).pathname;
        if (!isJoining || !fails(path, failed.filter((other) => other === path).length))
          return route.continue();
        failed.push(path);
        return route.fulfill({ status: 502 });
      });
      const thrown = page.waitForEvent("pageerror", { timeout: 0 }).catch(String);
      await page.goto(server.url);
      const played = page
        .waitForFunction("window.client?.confirmed.tick > 30 && client.mode")
        .then((found) => found.jsonValue());
      expect(await Promise.race([played, thrown]), name).toBe(mode);
      expect(failed.length, name).toBeGreaterThan(0);
      await page.close();
    }
  });
});
