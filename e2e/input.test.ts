import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { build } from "rolldown";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { chromiumPath, launchChromium, NO_STORAGE, thumbsOn } from "./browser.ts";
import { repository } from "./serve.ts";
import { PATIENCE } from "./template.ts";

const ADDRESS = "http://localhost/game/?room=first&level=2";
const PAGE = `<!doctype html><meta name="viewport" content="width=device-width">
<body style="margin: 0; height: 2000px">
<div id="area" style="height: 400px"><button id="kick" style="width: 80px; height: 80px">Kick</button><i id="ring"></i></div>
<input id="field"><label id="label"><input id="box" type="checkbox">Box</label><p id="words" contenteditable>Words</p>
<div id="notice" hidden></div>`;
const CONTROLS = `
  window.presses = 0;
  window.stick = lib.createStick({ keys: lib.WASD_AND_ARROWS, area, ring, reachPx: 40, deadZone: 0.2, touchOnly: true });
  window.button = lib.createButton({ keys: ["Space", "KeyC"], element: kick, onPress: () => presses++ });
  window.fire = lib.createButton({ mouse: { area } });
  window.aim = lib.createButton({ mouse: { area, button: "right" } });
  window.state = () => ({ x: stick.x, y: stick.y, kick: button.isDown, fire: fire.isDown, aim: aim.isDown });`;
const AT_REST = { x: 0, y: 0, kick: false, fire: false, aim: false };

describe.skipIf(!chromiumPath)("tickwork/input, in Chromium", () => {
  let browser: Browser;
  let library: string;

  beforeAll(async () => {
    const { output } = await build({
      input: "entry",
      plugins: [
        {
          name: "entry",
          resolveId: (id) => (id === "entry" ? id : null),
          load: (id) =>
            id === "entry"
              ? ["client/input/index.ts", "core/errors.ts"]
                  .map((file) => `export * from ${JSON.stringify(join(repository, "src", file))};`)
                  .join("")
              : null,
        },
      ],
      write: false,
      output: { format: "iife", name: "lib" },
    });
    library = output[0].code;
    browser = await launchChromium();
  });
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  afterAll(() => browser?.close());

  async function open(script = "") {
    const page = await browser.newPage({ viewport: { width: 600, height: 600 }, hasTouch: true });
    const body = `${PAGE}<script>${script};${library};${CONTROLS}</script>`;
    await page.route("**", (route) => route.fulfill({ contentType: "text/html; charset=utf-8", body }));
    await page.goto(ADDRESS);
    return page;
  }
  const shows = (page: Page, held: object = {}) =>
    expect.poll(() => page.evaluate("state()"), PATIENCE).toEqual({ ...AT_REST, ...held });

  it("steers by keys, no faster on a diagonal, and counts a held key as one press", async () => {
    const page = await open();
    for (const key of ["KeyD", "ArrowRight", "ArrowDown", "Space", "Space"]) await page.keyboard.down(key);
    await shows(page, { x: expect.closeTo(Math.SQRT1_2), y: expect.closeTo(Math.SQRT1_2), kick: true });
    for (const key of ["KeyD", "ArrowDown", "Space"]) await page.keyboard.up(key);
    await shows(page, { x: 1 });
    expect(await page.evaluate("[presses, scrollY]")).toEqual([1, 0]);
  });

  it("leaves shortcuts, typing and a button reached by Tab to the page", async () => {
    const page = await open();
    for (const modifier of ["Control", "Meta", "Alt"]) await page.keyboard.press(`${modifier}+KeyC`);
    for (const field of ["#words", "#field"]) await page.locator(field).pressSequentially("c d");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Space");
    expect(await page.evaluate("[presses, field.value, box.checked]")).toEqual([0, "c d", true]);

    // After a click, Space is the game's again.
    await page.getByText("Box").click();
    await page.keyboard.press("Space");
    expect(await page.evaluate("[presses, box.checked]")).toEqual([1, false]);
    await page.locator("#kick").press("Enter");
    expect(await page.evaluate("presses")).toBe(2);

    await page.keyboard.down("KeyW");
    await shows(page, { y: -1 });
    await page.locator("#field").focus();
    await page.keyboard.up("KeyW");
    await shows(page);
  });

  it("lets go of a key whose keyup Command swallowed", async () => {
    const page = await open();
    await page.keyboard.down("KeyA");
    await shows(page, { x: -1 });
    await page.keyboard.press("Meta");
    await shows(page);
  });

  it.each([
    "dispatchEvent(new Event('blur'))",
    "dispatchEvent(new Event('pagehide'))",
    "document.dispatchEvent(new Event('visibilitychange'))",
    "words.dispatchEvent(new MouseEvent('contextmenu', { bubbles: true }))",
  ])("lets go of everything at %s, and takes up what is still held", async (interruption) => {
    const page = await open();
    const touch = await thumbsOn(page);
    await page.mouse.move(300, 300);
    await page.mouse.down();
    await page.keyboard.down("Space");
    await touch("touchStart", [0, 200, 200]);
    await touch("touchMove", [0, 240, 200]);
    await shows(page, { x: 1, kick: true, fire: true });
    await page.evaluate(interruption);
    await shows(page);

    await page.keyboard.down("Space");
    await page.mouse.move(310, 300);
    await touch("touchMove", [0, 240, 210]);
    await page.locator("#ring[data-down]").waitFor({ state: "attached" });
    await touch("touchMove", [0, 240, 250]);
    await shows(page, { y: 1, kick: true, fire: true });
    expect(await page.evaluate("presses")).toBe(1);
  });

  it("keeps a stick for the finger that began it, until that lifts", async () => {
    const page = await open();
    const touch = await thumbsOn(page);
    await touch("touchStart", [0, 200, 200]);
    await touch("touchMove", [0, 300, 200]);
    await shows(page, { x: 1 });
    expect(await page.evaluate("[ring.style.left, ring.style.getPropertyValue('--tilt-x')]")).toEqual([
      "260px",
      "1",
    ]);
    await touch("touchStart", [0, 300, 200], [1, 400, 300]);
    await touch("touchMove", [0, 240, 200], [1, 400, 200]);
    await shows(page, { x: -0.5 });
    await touch("touchMove", [0, 264, 200], [1, 400, 200]);
    await shows(page);

    await touch("touchEnd", [0, 264, 200]);
    await touch("touchMove", [1, 400, 210]);
    await expect.poll(() => page.evaluate("ring.style.top"), PATIENCE).toBe("210px");
    await touch("touchMove", [1, 400, 500]);
    await shows(page, { y: 1 });
    await touch("touchCancel");
    await shows(page);
    expect(await page.evaluate("[ring.style.top, scrollY]")).toEqual(["", 0]);
  });

  it("loses no tap between two reads, even beside a thumb on the stick", async () => {
    const page = await open();
    const touch = await thumbsOn(page);
    await page.touchscreen.tap(40, 40);
    expect(await page.evaluate("[button.read(), button.read(), presses]")).toEqual([true, false, 1]);
    await touch("touchStart", [0, 200, 200]);
    await touch("touchMove", [0, 240, 200]);
    for (let taps = 2; taps < 12; taps++) {
      await touch("touchStart", [0, 240, 200], [1, 40, 40]);
      await touch("touchEnd", [1, 40, 40]);
      await shows(page, { x: 1 });
      expect(await page.evaluate("[button.read(), button.read(), presses]")).toEqual([true, false, taps]);
    }
  });

  it.each(["touchCancel", "kick.releasePointerCapture(finger)", "kick.remove()"])(
    "lets go of a button at %s",
    async (end) => {
      const page = await open();
      const touch = await thumbsOn(page);
      await page.evaluate("kick.onpointerdown = ({ pointerId }) => { window.finger = pointerId }; 0");
      await touch("touchStart", [0, 40, 40]);
      await touch("touchMove", [0, 40, 500]);
      await shows(page, { kick: true });
      if (end === "touchCancel") await touch(end);
      else {
        await page.evaluate(end);
        await touch("touchMove", [0, 40, 550]);
      }
      await shows(page);
    },
  );

  it("tells the mouse's buttons apart, and hears them let go outside the area", async () => {
    const page = await open();
    await page.mouse.move(300, 300);
    await page.mouse.down();
    await page.mouse.down({ button: "right" });
    await page.mouse.move(300, 580);
    await shows(page, { fire: true, aim: true });
    await page.mouse.up();
    await shows(page, { aim: true });
    await page.mouse.up({ button: "right" });
    await shows(page);
  });

  it("lets go of a button that is disabled while held, and takes no press on it", async () => {
    const page = await open();
    await page.mouse.move(40, 40);
    await page.mouse.down();
    await shows(page, { kick: true });
    await page.evaluate("kick.disabled = true");
    await page.mouse.up();
    await shows(page);
    await page.mouse.click(40, 40);
    await page.touchscreen.tap(40, 40);
    await page.evaluate("kick.disabled = false");
    await page.mouse.down();
    await shows(page, { kick: true });
    expect(await page.evaluate("presses")).toBe(2);
  });

  it("lets go and hears nothing once disposed of", async () => {
    const page = await open();
    for (const key of ["KeyD", "Space"]) await page.keyboard.down(key);
    await page.evaluate("stick.dispose(); button.dispose()");
    await page.keyboard.down("KeyS");
    await page.touchscreen.tap(40, 40);
    await shows(page);
    expect(await page.evaluate("[presses, button.read()]")).toEqual([1, false]);
    await expect(page.evaluate("lib.createStick({ reachPx: 0 })")).rejects.toThrow("`reachPx` above 0");
  });

  it("stores what it can, and remembers the rest", async () => {
    const use = `{ const saved = lib.openStorage("local"), before = saved.get("a");
      saved.set("a", "1"); saved.set("b", "2"); saved.delete("b"); [before, saved.get("a"), saved.get("b")] }`;
    expect(await (await open(NO_STORAGE)).evaluate(use)).toEqual([undefined, "1", undefined]);
    const page = await open();
    await page.evaluate(use);
    await page.reload();
    expect(await page.evaluate(use)).toEqual(["1", "1", undefined]);
    const overfill = `{ const saved = lib.openStorage("local"); saved.set("a", "x".repeat(2e7)); saved.get("a").length }`;
    expect(await page.evaluate(overfill)).toBe(2e7);
  });

  it("says what is wrong as text, with a way on", async () => {
    const page = await open();
    const parts = () => page.locator("#notice:visible > *").allTextContents();
    await page.evaluate(`window.client = { status: "connecting", on(_, listener) { this.tell = listener } };
      lib.showStatus(notice, client, { messages: { banned: "Begone." } })`);
    expect(await parts()).toEqual(["Connecting…"]);
    for (const [status, code, ...expected] of [
      ["connected", ""],
      ["reconnecting", "shutting-down", "Reconnecting…"],
      ["outdated", "", "The game has been updated.", "Try again"],
      ["closed", "unreachable", "The game's server cannot be reached.", "Try again"],
      ["closed", "kicked", "<b>Why</b>", "Start a new room", "Try again"],
      ["closed", "banned", "Begone.", "Start a new room", "Try again"],
      ["closed", "room-full", "This room is full.", "Start a new room", "Try again"],
    ]) {
      const error = code ? `new lib.TickworkError("${code}", "<b>Why</b>")` : "undefined";
      await page.evaluate(`Object.assign(client, { status: "${status}", error: ${error} }).tell()`);
      expect(await parts()).toEqual(expected);
    }
    await page.getByText("Start a new room").click();
    await page.waitForURL(/\/game\/\?room=(?!first)\w+&level=2$/);

    await page.evaluate("lib.showProblem(notice, new TypeError('x is undefined'))");
    expect(await parts()).toEqual(["The game could not be loaded.", "Try again"]);
    await Promise.all([page.waitForEvent("load"), page.getByText("Try again").click()]);
  });
});
