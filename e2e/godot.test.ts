import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium } from "./browser.ts";
import { blocksOf } from "./doc-pages.ts";
import { findProgram } from "./programs.ts";
import { startCli } from "./serve.ts";
import { copyTemplate, drawEvery, linkPackages, PATIENCE } from "./template.ts";

const godot = findProgram(["godot3-server"], "godot3-server");

it.skipIf(!godot || !chromiumPath)("the manual's Godot script plays `minimal` beside a browser", async () => {
  const cwd = mkdtempSync(join(tmpdir(), "tickwork-godot-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const spy = (text: string) =>
    `${text}\nclient.on("state", ({ players }) => console.info(players.map(({ score }) => score).join()));`;
  copyTemplate("minimal", cwd, { "main.ts": spy });
  linkPackages(cwd);
  const script = blocksOf("docs/json-protocol.md").find(({ language }) => language === "gdscript");
  writeFileSync(join(cwd, "bot.gd"), script!.code);
  const { url, stop } = await startCli(["serve"], { cwd });
  onTestFinished(async () => void (await stop()));
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const scores: string[] = [];
  page.on("console", (message) => scores.push(message.text()));
  await page.addInitScript(drawEvery(250));
  await page.goto(url);
  await expect.poll(() => page.locator("output").textContent(), PATIENCE).toBe("");

  const args = ["-s", "bot.gd", `--url=${url.replace("http", "ws")}`];
  const env = { ...process.env, HOME: cwd };
  const { stdout, stderr } = await promisify(execFile)(godot!, args, { cwd, env, timeout: 45_000 });
  expect(stderr).not.toContain("SCRIPT ERROR");
  expect(stdout).toMatch(/Coins: [3-9]/);
  await expect.poll(() => scores.join(" "), PATIENCE).toMatch(/ \d+,[3-9] .*(?<= )\d+$/);
});
