import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { chromiumPath, launchChromium, thumbsOn } from "./browser.ts";
import { blocksOf } from "./doc-pages.ts";
import { makeProject } from "./project.ts";
import { repository, runCli, startCli } from "./serve.ts";
import { PATIENCE } from "./template.ts";

/** The project that a reader has at the end of the tutorial. */
function followTutorial() {
  const files = blocksOf("docs/tutorial.md").flatMap(({ name, code }) => (name ? [[name, code]] : []));
  const project = makeProject({ "package.json": '{ "type": "module" }', ...Object.fromEntries(files) });
  project.link("tickwork", "vitest");
  return project;
}

it("the tutorial's game passes its own test, and the doctor has no warning", async () => {
  const { cwd } = followTutorial();
  const command = [process.execPath, join(repository, "node_modules/vitest/vitest.mjs")];
  expect(await runCli(["run"], { cwd, command })).toEqual({
    code: 0,
    output: expect.stringContaining("1 passed"),
  });
  expect((await runCli(["doctor"], { cwd })).output).toContain("The doctor found no problems.");
});

it.skipIf(!chromiumPath)("the tutorial's game is built and played, and outlives its server", async () => {
  const { cwd } = followTutorial();
  expect(await runCli(["build"], { cwd })).toMatchObject({ code: 0 });
  const serve = async (port: string) => {
    const server = await startCli(["serve", "dist", "--data", ".tickwork", "--port", port], { cwd });
    onTestFinished(async () => void (await server.stop()));
    return server;
  };
  const first = await serve("0");
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ hasTouch: true });
  await page.goto(first.url);
  const poll = <Value>(get: () => Promise<Value>) => expect.poll(get, PATIENCE);
  const redAt = (x: number, y: number) =>
    page.evaluate(
      ([x, y]) => document.querySelector("canvas")!.getContext("2d")!.getImageData(x, y, 1, 1).data[0],
      [x, y],
    );
  const CRIMSON = 220;

  await poll(() => redAt(200, 200)).toBe(CRIMSON);
  await page.keyboard.down("ArrowLeft");
  await poll(() => redAt(0, 200)).toBe(CRIMSON);
  await page.keyboard.up("ArrowLeft");

  await first.stop();
  await serve(new URL(first.url).port);
  await page.keyboard.press("Space");
  await poll(() => page.textContent("output")).toMatch(/paces away|Found/);
  expect(await redAt(0, 200)).toBe(CRIMSON);

  const touch = await thumbsOn(page);
  await touch("touchStart", [0, 200, 200]);
  await touch("touchMove", [0, 200, 100]);
  await poll(() => redAt(0, 0)).toBe(CRIMSON);
  await touch("touchEnd");
  await page.evaluate("document.querySelector('output').value = ''");
  await page.getByRole("button", { name: "Dig" }).tap();
  await poll(() => page.textContent("output")).toMatch(/paces away|Found/);
});
