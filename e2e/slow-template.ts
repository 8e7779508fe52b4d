import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BrowserContextOptions, Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { launchChromium } from "./browser.ts";
import { startCli } from "./serve.ts";
import { startSlowRelay } from "./slow-relay.ts";
import { copyTemplate, type Edits, linkPackages, PATIENCE } from "./template.ts";

/** How a test gets at a template's page. */
export interface Probe {
  /** The page's script, and the edit that has it put `client`, and `hashes` by tick, on the window. */
  script: string;
  edit(text: string): string;
  /** The sources of scripts that its Content-Security-Policy allows. */
  allow: string;
}

const REPORTER = `
addEventListener("securitypolicyviolation", (event) => console.error("Blocked:", event.blockedURI));`;

/** Serves a copy of a template at a round trip of 150 ms and without unsafe-eval. */
export async function serveSlowly(template: string, probe: Probe, edits: Edits = {}) {
  const folder = mkdtempSync(join(tmpdir(), "tickwork-slow-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const policy = `<meta http-equiv="Content-Security-Policy" content="script-src ${probe.allow}" />`;
  copyTemplate(template, folder, {
    ...edits,
    [probe.script]: (text) => probe.edit(text) + REPORTER,
    "index.html": (text) => text.replace("<head>", `<head>${policy}`),
  });
  linkPackages(folder);

  const server = await startCli(["serve"], { cwd: folder });
  onTestFinished(() => server.stop());
  const relay = await startSlowRelay(Number(new URL(server.url).port), { latencyMs: 75, jitterMs: 15 });
  onTestFinished(relay.close);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const complaints: string[] = [];

  async function visit(device: BrowserContextOptions, script = "") {
    const page = await browser.newPage(device);
    page.on("pageerror", (error) => complaints.push(String(error)));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    // Datagrams would go round the relay.
    await page.addInitScript(`delete window.WebTransport;${script}`);
    await page.goto(relay.url);
    await page.locator("main[data-phase] canvas").first().waitFor();
    return page;
  }

  async function expectInStep(pages: Page[], mode: string) {
    // A page rolls back only when the other does something unforeseen, and its first try may not have arrived yet.
    const leastRollbacks = async () => {
      const least = Math.min(
        ...(await Promise.all(pages.map((page) => read(page, "client.stats.rollbacks")))),
      );
      if (least === 0) await Promise.all(pages.map((page) => page.keyboard.press("KeyD", { delay: 200 })));
      return least;
    };
    await expect.poll(leastRollbacks, PATIENCE).toBeGreaterThan(0);
    const compare = async () => {
      const [first, second] = await Promise.all(pages.map((page) => read(page, "hashes")));
      return Object.keys(first).flatMap((tick) => (tick in second ? [first[tick] === second[tick]] : []));
    };
    await expect.poll(async () => (await compare()).length, PATIENCE).toBeGreaterThan(10);
    expect(await compare()).not.toContain(false);
    for (const page of pages) {
      const report = await read(page, "({ mode: client.mode, ...client.stats })");
      expect([report.mode, report.desyncs]).toEqual([mode, 0]);
      expect(report.rttMs).toBeGreaterThan(110);
    }
    expect(complaints).toEqual([]);
  }
  return { visit, expectInStep, complaints };
}

export const read = (page: Page, expression: string) => page.evaluate<any>(expression);
export const confirmed = (page: Page, expression: string) =>
  expect.poll(() => read(page, `client.confirmed.state.${expression}`), PATIENCE);
