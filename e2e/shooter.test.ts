import type { Page } from "playwright-core";
import { describe, expect, it } from "vitest";
import { HIT_RADIUS } from "../templates/shooter/rules/balance.ts";
import { chromiumPath, NO_STORAGE, NO_WEBGL, thumbsOn } from "./browser.ts";
import { read, serveSlowly } from "./slow-template.ts";
import { drawEvery, type Edits, expectApart, PATIENCE } from "./template.ts";

const WINDOW = { viewport: { width: 800, height: 500 }, deviceScaleFactor: 0.5 };
const PHONE = { viewport: { width: 740, height: 310 }, hasTouch: true, isMobile: true };
const A_WHILE = { timeout: 90_000 };
/** The x of the middle of the map's plaza. */
const MIDDLE = 2464;

/** Shows the test what the page sends and draws. While `target` is a name, each frame clicks on that name's sprite. */
const PROBE = `
const { client, camera, stage } = page;
const { send } = client;
const own = () => client.confirmed.state.fighters.find(({ id }) => id === client.id);
Object.assign(window, { game, client, own, misses: [], ghosts: 0, target: null, held: null });
client.send = (command) => send((window.held = command));
client.on("event", (news) => news.type === "wide" && misses.push(news.by));
const drawn = (name) =>
  game.scene.scenes[0].children.list.find((tag) => tag.visible && tag.list?.some(({ text }) => text === name));
game.events.on("poststep", () => {
  if (document.querySelector(".replaying") && own().health === 0 && drawn(own().name)) ghosts++;
  const sprite = target && drawn(target);
  if (!sprite) return;
  const clientX = (sprite.x - camera.x) * camera.zoom + camera.width / 2;
  const clientY = (sprite.y - camera.y) * camera.zoom + camera.height / 2;
  for (const buttons of [1, 0])
    stage.dispatchEvent(new PointerEvent("pointermove", { pointerType: "mouse", clientX, clientY, buttons }));
});
`;

/** People start in the plaza, and do not heal, and the bots hurt only each other. A hit on a person tells how far it was from the ray by then. */
const STAGED: Edits = {
  "rules/lives.ts": (text) =>
    text.replace(
      "if (ctx.tick < victim.shieldEndTick) return;",
      `$& if (shooter.isBot && !victim.isBot) return;
      const by = Math.abs((victim.x - shooter.x) * Math.sin(shooter.aim) - (victim.y - shooter.y) * Math.cos(shooter.aim));
      if (import.meta.server && !victim.isBot) tell(shooter, { type: "wide", by }, ctx);`,
    ),
  "room.ts": (text) =>
    text
      // On a busy machine the pages stall for longer than the usual half second of rewind.
      .replace("maxPeers: 32", "maxPeers: 2, maxRewindMs: 2000")
      .replace("recover(fighter, ctx);", "if (fighter.isBot) $&")
      .replace(
        "spawn(state, fighter, ctx);",
        `$& Object.assign(fighter, { x: ${MIDDLE}, y: name === "Bob" ? 2540 : 2300 });`,
      ),
  "draw/scene.ts": (text) => text.replace('news.type === "kill"', '$& || news.type === "wide"'),
};

const serve = () =>
  serveSlowly(
    "shooter",
    {
      script: "draw/game.ts",
      edit: (text) => text.replace("await new Promise", `${PROBE}$&`),
      allow: "'self'",
    },
    STAGED,
  );

async function play(page: Page, name: string) {
  await page.getByLabel("Your name").fill(name);
  await page.keyboard.press("Enter");
  await page.locator("main[data-phase=playing]").waitFor();
}

const screenshot = (page: Page, scene: string) =>
  page.screenshot({ path: `e2e/screenshots/shooter-${scene}.png` });

describe.skipIf(!chromiumPath)("the shooter, in Chromium over a slow link", { timeout: 300_000 }, () => {
  it("lets one player hit another among 100 bots, by aiming at what it draws", async () => {
    const { visit, complaints } = await serve();
    const ann = await visit(WINDOW, drawEvery(250));
    const bob = await visit(PHONE, drawEvery(250) + NO_WEBGL + NO_STORAGE);
    await play(ann, "<i>Ann</i>");
    await play(bob, "Bob");
    expect(await Promise.all([ann, bob].map((page) => read(page, "'gl' in game.renderer")))).toEqual([
      true,
      false,
    ]);
    // Nobody has a lower rank than the last to join, and a page is sent only a few of those above it.
    await expect.poll(() => read(bob, "own().rank"), PATIENCE).toBe(102);
    expect(await read(bob, "client.state.fighters.length")).toBeLessThan(50);

    const touch = await thumbsOn(bob);
    await touch("touchStart", [0, 150, 200]);
    await read(ann, "target = 'Bob'");
    let way = 1;
    const runToAndFro = async () => {
      const { x, health } = await read(bob, "own()");
      if (Math.abs(x - MIDDLE) > 150) way = Math.sign(MIDDLE - x);
      await touch("touchMove", [0, 150 + 44 * way, 200]);
      // A hit that would have missed, had the server not gone back to what Ann saw.
      const isProven = (await read(ann, "Math.max(0, ...misses)")) > HIT_RADIUS;
      if (health === 0 && !isProven) await bob.keyboard.press("Enter");
      return isProven && health === 0;
    };
    await expect.poll(runToAndFro, A_WHILE).toBe(true);

    // The kill cam draws Bob, who is dead by now.
    await expect.poll(() => read(bob, "ghosts"), PATIENCE).toBeGreaterThan(0);
    await screenshot(bob, "kill-cam");
    expect(await bob.locator("#death").textContent()).toContain("Splatted by <i>Ann</i>");
    await expect.poll(() => ann.locator("#board .own bdi").textContent(), PATIENCE).toBe("<i>Ann</i>");
    await screenshot(ann, "desktop");
    for (const page of [ann, bob]) expect(await read(page, "client.stats.rttMs")).toBeGreaterThan(110);

    // His thumb is still on its stick, so this tap makes no click.
    await read(ann, "target = null");
    await bob.locator("#play:enabled").waitFor();
    const { x, y } = (await bob.locator("#play").boundingBox())!;
    await touch("touchStart", [0, 150 + 44 * way, 200], [1, x + 20, y + 20]);
    await touch("touchEnd", [1, x + 20, y + 20]);
    await bob.locator("main[data-phase=playing]:not(.replaying)").waitFor();
    expect(complaints).toEqual([]);
  });

  it("keeps no control stuck, no secret in the page, and no dead end", async () => {
    const { visit, complaints } = await serve();
    const held = (page: Page, command: object) =>
      expect.poll(() => read(page, "held"), PATIENCE).toMatchObject(command);
    const AT_REST = { moveX: 0, moveY: 0, isFiring: false };
    const script = drawEvery(250) + NO_WEBGL;

    const ann = await visit(WINDOW, script);
    await play(ann, "Ann");
    await ann.mouse.move(500, 250);
    await ann.mouse.down();
    await ann.keyboard.down("KeyW");
    await held(ann, { moveY: -1, isFiring: true });
    await read(ann, "dispatchEvent(new Event('blur'))");
    await held(ann, AT_REST);
    // The key's repeat, and any move of the mouse, bring them back.
    await ann.keyboard.down("KeyW");
    await ann.mouse.move(510, 250);
    await held(ann, { moveY: -1, isFiring: true });
    await ann.keyboard.up("KeyW");
    await ann.mouse.move(50, 140);
    await ann.mouse.up();
    await ann.keyboard.down("Control");
    await ann.keyboard.down("KeyA");
    expect(await read(ann, "held")).toMatchObject(AT_REST);

    const bob = await visit(PHONE, script);
    await bob.getByRole("button", { name: "Play" }).tap();
    await bob.locator("main[data-phase=playing]").waitFor();
    const touch = await thumbsOn(bob);
    await touch("touchStart", [0, 150, 200], [1, 600, 200]);
    await touch("touchMove", [0, 150, 260], [1, 540, 200]);
    await held(bob, { moveY: 1, isFiring: true });
    // A second thumb on the same side does not take over.
    await touch("touchStart", [0, 150, 260], [1, 540, 200], [2, 250, 100]);
    await touch("touchMove", [0, 60, 260], [1, 540, 200], [2, 330, 100]);
    await expect.poll(() => read(bob, "held.moveX"), PATIENCE).toBeLessThan(-0.5);
    await touch("touchCancel");
    await held(bob, AT_REST);
    for (const [width, height] of [
      [740, 310],
      [320, 568],
    ]) {
      await bob.setViewportSize({ width, height });
      await expect.poll(() => read(bob, "game.canvas.width"), PATIENCE).toBe(width);
      await screenshot(bob, `phone-${width}`);
      await expectApart(bob, "#corner, #board, #vitals, #dash, .stick i");
    }

    const code = await ann.evaluate(async () => {
      const scripts = performance.getEntriesByType("resource").filter(({ name }) => /\.js\b/.test(name));
      return (await Promise.all(scripts.map(async ({ name }) => (await fetch(name)).text()))).join();
    });
    // The first is only in the rules that a page predicts with.
    expect(
      ["RANK_EVERY_TICKS|maxPeers: 2", "reactionTicks|Pretzel"].map((words) => RegExp(words).test(code)),
    ).toEqual([true, false]);
    expect(complaints).toEqual([]);

    // These two fill their room.
    const cat = await visit(WINDOW, script);
    const full = await read(ann, "client.room");
    expect(await read(cat, "client.room")).not.toBe(full);
    await cat.goto(new URL(`?room=${full}`, cat.url()).href);
    await cat.route(/tiles.*png/, (route) => route.abort(), { times: 1 });
    await cat.getByRole("button", { name: "Find another game" }).click();
    await cat.getByText("The game could not be loaded.").waitFor();

    // With no script at all, the page offers its link only once the wait is too long.
    await cat.route(/\.js$/, (route) => route.abort());
    await Promise.all([cat.waitForEvent("load"), cat.getByRole("button", { name: "Try again" }).click()]);
    await cat.getByText("Loading…").waitFor();
    expect(await cat.getByRole("link").count()).toBe(0);
    await cat.unrouteAll();
    await read(cat, "document.getAnimations().forEach((animation) => animation.finish())");
    await cat.getByRole("link", { name: "Try again" }).click();
    await play(cat, "Cat");
  });
});
