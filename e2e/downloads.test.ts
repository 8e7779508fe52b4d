import puppeteer from "puppeteer-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { filesOf } from "./doc-pages.ts";
import { findProgram } from "./programs.ts";
import { makeProject, PAGE } from "./project.ts";
import { startCli } from "./serve.ts";

const firefoxPath = findProgram(["firefox-esr", "firefox"], "firefox-esr");
const { "game.ts": physics, "schema/ecs.yaml": schema } = filesOf("docs/physics.md");
const SETTINGS = { rollback: 'sync: "rollback"', follow: 'sync: "state"' };

/** Each says whether a request gets a 502, given how many for its path already have. */
const FAULTS: Record<string, (path: string, failures: number) => boolean> = {
  "the page's chunks never load": (path) => path.includes("/assets/"),
  "the physics chunk never loads": (path) => path.includes("/assets/engine"),
  "each file fails twice": (_, failures) => failures < 2,
};

// Firefox remembers an import that failed, as Chromium once did.
describe.skipIf(!firefoxPath)("in Firefox", { timeout: 120_000 }, () => {
  it.each(["rollback", "follow"] as const)("a world's %s client joins through 502s", async (mode) => {
    const game = physics.replace("systems, physics", `systems, ${SETTINGS[mode]}, physics`);
    const script = `import { connect } from "tickwork/client";
      await fetch("/joining");
      connect().then((client) => (window.client = client), (error) => (window.failure = error.message));`;
    const project = makeProject({ ...PAGE, "main.ts": script, "game.ts": game, "schema/ecs.yaml": schema });
    const server = await startCli(["serve", "game.ts"], project);
    onTestFinished(async () => void (await server.stop()));
    const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath });
    onTestFinished(() => browser.close());
    for (const [name, fails] of Object.entries(FAULTS)) {
      if (mode === "follow" && name.includes("physics")) continue;
      const context = await browser.createBrowserContext();
      const page = await context.newPage();
      const failed: string[] = [];
      let isJoining = false;
      await page.setRequestInterception(true);
      page.on("request", (request) => {
        const path = new URL(request.url()).pathname;
        isJoining ||= path === "/joining";
        const failures = failed.filter((other) => other === path).length;
        if (!(isJoining && path.endsWith(".js") && fails(path, failures))) return void request.continue();
        failed.push(path);
        void request.respond({ status: 502 });
      });
      await page.goto(server.url);
      const outcome = await page.waitForFunction(
        "window.failure ?? (window.client?.confirmed.tick > 30 && client.mode)",
        { timeout: 60_000, polling: 100 },
      );
      expect(await outcome.jsonValue(), name).toBe(mode);
      expect(failed.length, name).toBeGreaterThan(0);
      await context.close();
    }
  });
});
