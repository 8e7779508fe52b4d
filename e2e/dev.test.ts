import { once } from "node:events";
import { readFileSync, renameSync, rmSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { eventually, join as joinRoom } from "../src/adapters/node/fixtures/loopback.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { makeProject, PAGE, room, worldFiles } from "./project.ts";
import { repository, runCli, startCli } from "./serve.ts";
import { copyTemplate } from "./template.ts";

declare const client: any;
declare const statuses: string[];

async function start(cwd: string, command = "dev") {
  // So that however long a page takes to reload, its player has not left.
  const server = await startCli([command, "--grace-ms", "600000"], { cwd });
  onTestFinished(async () => void (await server.stop()));
  return server;
}

describe.skipIf(!chromiumPath)("tickwork dev, in Chromium", { timeout: 120_000 }, () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  const joined = (page: Page) => page.waitForFunction("window.client?.id").then((id) => id.jsonValue());
  const stateOf = (page: Page) => page.evaluate(() => client.confirmed.state);
  const banner = (page: Page) => page.locator("#tickwork-rejection");

  async function newPage() {
    const context = await browser.newContext({ viewport: { width: 900, height: 420 } });
    onTestFinished(() => context.close());
    return context.newPage();
  }

  async function visit(url: string) {
    const page = await newPage();
    await page.goto(url);
    await joined(page);
    // Lost if the page reloads.
    await page.evaluate(() => statuses.push("first"));
    return page;
  }

  const expectUninterrupted = async (page: Page) =>
    expect(await page.evaluate(() => [statuses, client.stats.desyncs])).toEqual([["first"], 0]);

  it.each(["state", "rollback"])(
    "runs an edit mid-game under %s sync, and keeps the state and the link",
    async (sync) => {
      const members = `sync: "${sync}",`;
      const project = makeProject({ ...PAGE, "room.ts": room({ members }) });
      const page = await visit((await start(project.cwd)).url);
      for (const label of ["two", "three"]) {
        project.write("room.ts", room({ members, label }));
        await eventually(async () => expect((await stateOf(page)).label).toBe(label));
      }
      const { tick, state } = await page.evaluate(() => ({
        tick: client.confirmed.tick,
        state: client.confirmed.state,
      }));
      expect(state).toMatchObject({ ticks: tick + 1, joins: 1 });
      await expectUninterrupted(page);
    },
  );

  it("follows maps, text and a glob's new files, in the game and in the page", async () => {
    const project = makeProject({
      ...PAGE,
      "main.ts": `import { label } from "./maps.ts";\nObject.assign(window, { label });\n${PAGE["main.ts"]}`,
      "maps.ts": `import title from "./title.txt?raw";
        const maps = import.meta.glob("./my maps/*.tmj", { eager: true, import: "default" });
        export const label = title + Object.values(maps);`,
      "title.txt": "\uFEFFa\r\n",
      "my maps/1.tmj": "\uFEFF1\r\n",
      "private.tmj": "2718",
      "room.ts": room({ top: 'import { label } from "./maps.ts";', label: '" + label + "' }),
    });
    const { url } = await start(project.cwd);
    const page = await visit(url);
    const shows = (label: string) =>
      page.waitForFunction((label) => {
        const seen = window as any;
        return seen.label === label && seen.client?.confirmed.state.label === label;
      }, label);
    await shows("a\n1");
    project.write("my maps/1.tmj", "2");
    await shows("a\n2");
    project.write("my maps/2.tmj", "3");
    await shows("a\n2,3");
    project.write("title.txt", "b");
    await shows("b2,3");
    rmSync(join(project.cwd, "my maps/1.tmj"));
    await shows("b3");
    for (const query of ["?import", "?raw", "?import&raw"])
      expect(await (await fetch(new URL(`/private.tmj${query}`, url))).text()).not.toContain("2718");
  });

  it("rejects each kind of bad edit with its place, plays on, and takes the fix", async () => {
    const project = makeProject({ ...PAGE, "room.ts": room() });
    const { url, output } = await start(project.cwd);
    const page = await visit(url);
    const edits: [Parameters<typeof room>[0], RegExp][] = [
      [{ late: "state.late = Date.now();" }, /room\.ts:11:\d+.*Date\.now/],
      [{ late: "state.late = Math.random();" }, /room\.ts:11:\d+.*ctx\.random/],
      [{ late: "state.late = ++calls;", top: "let calls = 0;" }, /room\.ts:11:\d+.*calls/],
      [{ late: "state.late = ;" }, /room\.ts:11:22/],
      [{ top: 'import "./missing.ts";' }, /room\.ts:1:\d+.*missing\.ts/],
      [{ top: 'throw new Error("<img src=x onerror=statuses.push(1)>");' }, /<img src=x.*\n.*room\.ts:1:/],
    ];
    for (const [edit, expected] of edits) {
      const printed = output().length;
      project.write("room.ts", room({ ...edit, label: "bad" }));
      await eventually(async () => expect(await banner(page).textContent()).toMatch(expected));
      await eventually(() => expect(output().slice(printed)).toMatch(expected));
      const { ticks } = await stateOf(page);
      await eventually(async () => expect((await stateOf(page)).ticks).toBeGreaterThan(ticks));
      expect((await stateOf(page)).label).toBe("one");
    }
    expect(await page.locator("img").count()).toBe(0);
    expect(await banner(await visit(url)).textContent()).toContain("rejected");

    project.write("room.ts", room({ label: "fixed" }));
    await eventually(async () => expect((await stateOf(page)).label).toBe("fixed"));
    await banner(page).waitFor({ state: "detached" });
    await expectUninterrupted(page);
  });

  it("carries a world's state over a schema edit by field name, and rejects a bad schema", async () => {
    const project = makeProject({ ...PAGE, ...worldFiles() });
    const page = await visit((await start(project.cwd)).url);
    const shots = () => page.evaluate(() => client.confirmed.state.Player.shots[0]);
    await page.evaluate(() => [1, 2].map((angle) => client.addRPC("Fire", { angle })));
    await eventually(async () => expect(await shots()).toBe(2));

    project.edit("schema/ecs.yaml", "    shots: uint16", "    gold: flaot64\n    shots: uint32");
    await eventually(async () =>
      expect(await banner(page).textContent()).toMatch(/ecs\.yaml:\d+:\d+.*float64/),
    );
    project.edit("schema/ecs.yaml", "flaot64", "float64");
    await page.waitForFunction(() => client.confirmed.state.Player.gold?.[0] === 0);
    expect(await shots()).toBe(2);
    await page.evaluate(() => client.addRPC("Fire", { angle: 3 }));
    await eventually(async () => expect(await shots()).toBe(3));
    await banner(page).waitFor({ state: "detached" });
    await expectUninterrupted(page);
  });

  it("keeps the id through a reload, and makes a second or a duplicated tab another player", async () => {
    const { url } = await start(makeProject({ ...PAGE, "room.ts": room() }).cwd);
    const page = await visit(url);
    const id = await joined(page);
    await page.reload();
    expect(await joined(page)).toBe(id);
    await page.goto("about:blank");
    await page.goto(url);
    expect(await joined(page)).toBe(id);

    const second = await page.context().newPage();
    await second.goto(url);
    // Like a duplicated tab, an opened window starts with a copy of its opener's session storage.
    const [duplicate] = await Promise.all([
      page.waitForEvent("popup"),
      page.evaluate(() => void open(location.href)),
    ]);
    const ids = [id, await joined(second), await joined(duplicate)];
    expect(new Set(ids).size).toBe(3);
    await duplicate.reload();
    expect(await joined(duplicate)).toBe(ids[2]);
    expect((await stateOf(duplicate)).joins).toBe(3);
    expect(await page.evaluate(() => client.status)).toBe("connected");
  });

  it("opens a React template from a cold cache with no reload and no warning", async () => {
    const project = makeProject({});
    copyTemplate("cards", project.cwd);
    project.link("tickwork", "react", "react-dom");
    const { url, output } = await start(project.cwd);
    const page = await newPage();
    const complaints: string[] = [];
    let loads = 0;
    page.on("request", (request) => request.isNavigationRequest() && loads++);
    page.on("console", (line) => ["error", "warning"].includes(line.type()) && complaints.push(line.text()));
    await page.goto(url);
    // The menu is a form, so the table is a second page.
    await page.getByRole("button", { name: "Private table" }).click();
    await page.getByRole("button", { name: "Play with bots" }).click();
    await page.locator(".hand").waitFor();
    expect([loads, complaints]).toEqual([2, []]);
    expect(output()).not.toMatch(/warn|optimized|reloading|error|conflict/i);
  });

  it.each([
    ["vite", { command: [process.execPath, join(repository, "node_modules/vite/bin/vite.js")], args: [] }],
    ["tickwork dev", { command: undefined, args: ["dev"] }],
  ])(
    "runs under `%s` with a vite.config.ts of the project's own, across a restart",
    async (_, { command, args }) => {
      const project = makeProject({
        ...PAGE,
        "rules/game.ts": room(),
        "package.json": '{ "type": "module" }',
        "main.ts": `${PAGE["main.ts"]}document.title = TITLE;`,
        "tickwork.config.ts": 'export default { games: { main: "./rules/game.ts" }, graceMs: 600_000 };',
        "vite.config.ts": `import { tickwork } from "tickwork/vite";
        export default { plugins: [tickwork()], define: { TITLE: '"before"' } };`,
      });
      project.link("tickwork");
      const server = await startCli(args, { cwd: project.cwd, command });
      onTestFinished(async () => void (await server.stop()));
      const page = await visit(server.url);
      project.write("rules/game.ts", room({ label: "two" }));
      await eventually(async () => expect((await stateOf(page)).label).toBe("two"));
      await eventually(() => expect(server.output().match(/Reloaded/g)).toHaveLength(1));

      project.edit("vite.config.ts", "before", "after");
      await eventually(async () => expect(await page.title(), server.output()).toBe("after"));
      project.write("rules/game.ts", room({ label: "three" }));
      await eventually(async () => expect((await stateOf(page)).label).toBe("three"));
      expect((await stateOf(page)).joins).toBe(1);
    },
  );

  it("delivers every tick of 10,000 moving entities", async () => {
    const swarm = readFileSync(new URL("./fixtures/swarm.ts", import.meta.url), "utf8");
    const page = await visit((await start(makeProject({ ...PAGE, "room.ts": swarm }).cwd, "serve")).url);
    const seen = await page.evaluate(
      () =>
        new Promise<{ tick: number; moved: number }[]>((resolve) => {
          const seen: { tick: number; moved: number }[] = [];
          let last = client.state;
          const stop = client.on("state", (state: any) => {
            const hasMoved = (dot: any, index: number) =>
              dot.x === last.dots[index].x + last.dots[index].vx * (1 / 60);
            seen.push({ tick: state.tick, moved: state.dots.filter(hasMoved).length });
            last = state;
            if (seen.length === 90) resolve(stop() ?? seen);
          });
        }),
    );
    expect(seen).toEqual(seen.map((_, index) => ({ tick: seen[0].tick + index, moved: 10_000 })));
  });
});

it("follows saves as editors make them, and files that are new or outside the project", async () => {
  const labelled = (label: string) => `export const label = "${label}";`;
  const importing = (from: string) =>
    room({ top: `import { label } from "${from}";`, label: '" + label + "' });
  const project = makeProject({
    "game/room.ts": importing("../game-kit/label.ts"),
    "game-kit/label.ts": labelled("one"),
  });
  const { url, output } = await start(join(project.cwd, "game"));
  const ann = await joinRoom<{ label: string }>(url);
  const expectLabel = (label: string) => eventually(() => expect(ann.state.label).toBe(label));

  project.write("game-kit/label.ts", labelled("outside"));
  await expectLabel("outside");
  project.write("game/room.ts", importing("./new.ts"));
  await eventually(() => expect(output()).toContain("rejected"));
  project.write("game/new.ts", labelled("new"));
  await expectLabel("new");
  project.write("game/new.ts~", labelled("renamed"));
  renameSync(join(project.cwd, "game/new.ts~"), join(project.cwd, "game/new.ts"));
  await expectLabel("renamed");
  // A save, then a fixer's.
  for (const gapMs of [15, 30, 45]) {
    await sleep(100);
    project.write("game/new.ts", "export const label = ;");
    await sleep(gapMs);
    project.write("game/new.ts", labelled(`after ${gapMs}`));
    await expectLabel(`after ${gapMs}`);
  }
});

it("lets pages of this machine play, refuses other sites, and serves neither the config nor the data folder", async () => {
  const project = makeProject({
    ...PAGE,
    "room.ts": room(),
    "tickwork.config.ts": 'export const key = "hunter2"; export default {};',
    ".tickwork/notes.txt": "hunter2",
    ".env": "KEY=hunter2",
  });
  const { url } = await start(project.cwd);
  const { host, port } = new URL(url);
  const statusFor = (headers: Record<string, string>) =>
    new Promise((resolve) => {
      const socket = new WebSocket(`${url}/tickwork`, { headers }).on("error", () => {});
      socket.on("open", () => resolve(socket.close() ?? 101));
      socket.on("unexpected-response", (_, response) => resolve(response.statusCode));
    });
  for (const origin of [`http://${host}`, "http://127.0.0.1:1", "http://localhost:1"])
    expect(await statusFor({ origin }), origin).toBe(101);
  for (const origin of [
    "http://evil.example",
    `http://localhost.evil.example:${port}`,
    "http://192.0.2.1",
    "null",
  ])
    expect(await statusFor({ origin }), origin).toBe(403);
  const rebound = `evil.example:${port}`;
  expect(await statusFor({ origin: `http://${rebound}`, host: rebound })).toBe(403);
  expect((await once(get(url, { headers: { host: rebound } }), "response"))[0].resume().statusCode).toBe(403);

  for (const file of ["tickwork.config.ts", ".tickwork/notes.txt", ".env"]) {
    for (const path of [`/${file}`, `/${file}?raw`, `/${file}?import&raw`, `/@fs${project.cwd}/${file}`])
      expect(await (await fetch(url + path)).text(), path).not.toContain("hunter2");
  }
});

it("runs a world's systems in the author's own Vitest run", async () => {
  const project = makeProject({
    ...worldFiles(),
    "package.json": '{ "type": "module" }',
    "vitest.config.ts": 'import { tickwork } from "tickwork/vite"; export default { plugins: [tickwork()] };',
    "game.test.ts": `import { createMatch, loadGame } from "tickwork/testing";
      import { expect, it } from "vitest";
      import { SkirmishRunner } from "./code-gen/runner.ts";
      import { signals, systems } from "./game.ts";
      it("alone", () => {
        const runner = new SkirmishRunner({ systems, signals });
        runner.step();
        runner.step();
        expect(runner.tick).toBeGreaterThan(0);
      });
      it("in a match", async () => {
        const match = createMatch(await loadGame("./game.ts"));
        (await match.join()).addRPC("Fire", { angle: 1 });
        await match.run(20);
        expect(match.state.Player.shots[0]).toBe(1);
      });`,
  });
  project.link("tickwork", "vitest");
  const command = [process.execPath, join(repository, "node_modules/vitest/vitest.mjs")];
  const { code, output } = await runCli(["run", "--no-color"], { cwd: project.cwd, command });
  expect(output).toContain("2 passed");
  expect(output).not.toMatch(/warn|conflict/i);
  expect(code).toBe(0);
});
