import puppeteer from "puppeteer-core";
import { describe, expect, it, onTestFinished } from "vitest";
import { filesOf } from "./doc-pages.ts";
import { findProgram } from "./programs.ts";
import { makeProject, PAGE } from "./project.ts";
import { startCli } from "./serve.ts";

const firefoxPath = findProgram(["firefox-esr", "firefox"], "firefox-esr");
const { "game.ts": physics, "schema/ecs.yaml": schema } = filesOf("docs/physics.md");
const world = (settings: string) => ({
  "game.ts": physics.replace("systems, physics", `systems, ${settings}, physics`),
  "schema/ecs.yaml": schema,
});
const RICH_ROOM = `export default {
  init: () => ({ seen: new Map([[1n, new Set(["a"])]]), tiles: new Uint8Array(64) }),
  tick: (state, inputs, { tick }) => ((state.tiles[0] = Math.min(tick, 30)), state),
};`;

/** Each needs a chunk that other pages do not load. `shows` is what its client holds once it has. */
const GAMES = [
  { name: "a world's rollback client", files: world('sync: "rollback"'), mode: "rollback", shows: "true" },
  { name: "a world's follow client", files: world('sync: "state"'), mode: "follow", shows: "true" },
  {
    name: "the client of a room with a Map",
    files: { "game.ts": RICH_ROOM },
    mode: "follow",
    shows: 'client.state.seen.get(1n).has("a") && client.state.tiles.subarray(0, 2).join() === "30,0"',
  },
];

/** Each says whether a request gets a 502, given how many for its path already have. */
const FAULTS: Record<string, (path: string, failures: number) => boolean> = {
  "the page's chunks never load": (path) => path.includes("/assets/"),
  "the physics chunk never loads": (path) => path.includes("/assets/engine"),
  "each file fails twice": (_, failures) => failures < 2,
};

// Firefox remembers an import that failed, as Chromium once did.
describe.skipIf(!firefoxPath)("in Firefox", { timeout: 120_000 }, () => {
  it.each(GAMES)("$name joins through 502s", async ({ files, mode, shows }) => {
    const script = `import { connect } from "tickwork/client";
      await fetch("/joining");
      connect().then((client) => (window.client = client), (error) => (window.failure = error.message));`;
    const project = makeProject({ ...PAGE, "main.ts": script, ...files });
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
        `window.failure ?? (window.client?.confirmed.tick > 30 && ${shows} && client.mode)`,
        { timeout: 60_000, polling: 100 },
      );
      expect(await outcome.jsonValue(), name).toBe(mode);
      expect(failed.length, name).toBeGreaterThan(0);
      await context.close();
    }
  });
});
