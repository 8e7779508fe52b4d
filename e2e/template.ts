import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchChromium } from "./browser.ts";
import { repository, startCli } from "./serve.ts";

export const DESKTOP = { viewport: { width: 1100, height: 720 } };
export const PHONE = {
  viewport: { width: 390, height: 780 },
  deviceScaleFactor: 2,
  hasTouch: true,
  isMobile: true,
};
export const PATIENCE = { timeout: 30_000 };

/** A script for a page. Pages that draw in software as fast as they can would leave no processor for the game. */
export const drawEvery = (intervalMs: number) => `{
  const [request, cancel] = [requestAnimationFrame, cancelAnimationFrame];
  const frames = new Map();
  window.requestAnimationFrame = (draw) => {
    const timer = setTimeout(() => frames.set(timer, request(draw)), ${intervalMs});
    return timer;
  };
  window.cancelAnimationFrame = (timer) => [clearTimeout(timer), cancel(frames.get(timer) ?? 0)];
}`;

/** Checks that some parts of a page are all on the screen, and that none covers another. */
export async function expectApart(page: Page, selector: string) {
  const { width, height } = page.viewportSize()!;
  const boxes = await page
    .locator(selector)
    .evaluateAll((parts) =>
      parts.map((part) => ({ name: part.id || part.className, ...part.getBoundingClientRect().toJSON() })),
    );
  expect(boxes.length).toBeGreaterThanOrEqual(selector.split(",").length);
  for (const a of boxes) {
    expect(Math.min(a.left, a.top, width - a.right, height - a.bottom), a.name).toBeGreaterThan(0);
    expect(
      boxes.filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom),
    ).toEqual([a]);
  }
}

/** Changes to a template's files, by path. */
export type Edits = Record<string, (text: string) => string>;

/** Copies a template's sources into a folder. An edit that changes nothing has lost its mark, and fails. */
export function copyTemplate(name: string, folder: string, edits: Edits = {}) {
  const filter = (path: string) => !/^(node_modules|dist|\..*)$/.test(basename(path));
  cpSync(join(repository, "templates", name), folder, { recursive: true, filter });
  for (const [file, edit] of Object.entries(edits)) {
    const text = readFileSync(join(folder, file), "utf8");
    expect(edit(text), file).not.toBe(text);
    writeFileSync(join(folder, file), edit(text));
  }
}

/** Links each of this repository's packages into a folder, which keeps Vite's cache to itself. */
export function linkPackages(folder: string) {
  mkdirSync(join(folder, "node_modules"));
  for (const name of readdirSync(join(repository, "node_modules")).filter((name) => !name.startsWith(".")))
    symlinkSync(join(repository, "node_modules", name), join(folder, "node_modules", name), "junction");
}

/** Runs a copy of a template and a browser for the enclosing suite. An error in any page's console fails its test. */
export function serveTemplate(name: string, args: string[], edits?: Edits) {
  let cwd: string;
  let browser: Browser;
  let server: Awaited<ReturnType<typeof startCli>>;
  const complaints: string[] = [];

  beforeAll(async () => {
    cwd = mkdtempSync(join(tmpdir(), "tickwork-template-"));
    copyTemplate(name, cwd, edits);
    linkPackages(cwd);
    server = await startCli(args, { cwd });
    browser = await launchChromium();
  });

  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(complaints.splice(0)).toEqual([]);
  });

  afterAll(async () => {
    await Promise.all([browser?.close(), server?.stop()]);
    rmSync(cwd, { recursive: true });
  });

  return {
    /** A new player in a room, once its page shows the game. */
    async visit(room: string, device: BrowserContextOptions = DESKTOP) {
      const page = await browser.newPage({ ...device, reducedMotion: "reduce" });
      await page.addInitScript(drawEvery(250));
      page.on("pageerror", (error) => complaints.push(String(error)));
      page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
      await page.goto(new URL(`?room=${room}`, server.url).href);
      await page.locator("main[data-phase]").waitFor();
      return page;
    },
    screenshot: (page: Page, scene: string) =>
      page.screenshot({ path: `e2e/screenshots/${name}-${scene}.png`, animations: "disabled" }),
  };
}
