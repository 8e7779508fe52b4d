// Tickwork as users get it: packed from a copy of the working tree, and installed by the system's own Node and npm.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { rolldown } from "rolldown";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { listTemplates } from "../src/tools/create/templates.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { room } from "./project.ts";
import { repository } from "./serve.ts";
import { run, start } from "./system-npm.ts";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "tickwork-package-")));
const [source, clone] = [join(scratch, "source"), join(scratch, "clone")];
const tarball = join(scratch, `${manifest.name}-${manifest.version}.tgz`);
const origins = { tarball, "git URL": `git+${pathToFileURL(source)}` };
const entries = Object.keys(manifest.exports)
  .filter((path) => manifest.exports[path].endsWith(".js"))
  .map((path) => `tickwork${path.slice(1)}`);
const NODE_ENTRIES = ["tickwork/server", "tickwork/testing", "tickwork/vite"];

const installs = new Map<string, Promise<string>>();

/** A folder that was empty until Tickwork was installed in it. */
function installedFrom(origin: keyof typeof origins) {
  const install = async () => {
    const folder = join(scratch, `from ${origin}`);
    mkdirSync(folder);
    await run(folder, "npm install", origins[origin]);
    return folder;
  };
  if (!installs.has(origin)) installs.set(origin, install());
  return installs.get(origin)!;
}

let browser: Browser | undefined;

beforeAll(async () => {
  const files = (await run(repository, "git ls-files -z --cached --others --exclude-standard")).split("\0");
  for (const file of files.filter((file) => file && existsSync(join(repository, file))))
    cpSync(join(repository, file), join(source, file));
  await run(source, "git init -q");
  await run(source, "git add .");
  await run(source, "git -c user.name=test -c user.email=test@example.invalid commit -qm copy --no-gpg-sign");
  await run(scratch, "git clone -q source clone");
  // `npm test` installs and builds first. The templates' tests show that it gets as far as running them.
  expect(await run(clone, "npm test -- templates/minimal")).toMatch(/Tests +\d+ passed/);
  await run(clone, "npm pack --pack-destination ..");
  if (chromiumPath) browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true, force: true });
});

/** How many updates to wait for, in games that send one only when a player acts, as tower defense does before its first wave. */
const UPDATES: Record<string, number> = { cards: 1, chess: 1, "tower-defense": 5 };

/** Plays whatever game a page holds, until the server has answered its controls with that many updates. */
async function expectPlayable(url: string, updates = 60) {
  if (!browser) return;
  const page = await browser.newPage({ viewport: { width: 640, height: 480 } });
  onTestFinished(() => page.close());
  const seen = { complaints: [] as string[], received: 0, actions: 0 };
  page.on("pageerror", (error) => seen.complaints.push(String(error)));
  page.on("console", (line) => line.type() === "error" && seen.complaints.push(line.text()));
  page.on("websocket", (socket) => {
    // The low bits of the first byte flag an update.
    socket.on(
      "framereceived",
      ({ payload }) => seen.actions > 0 && (payload[0] as number) & 3 && seen.received++,
    );
    // A first byte of 1 is an input, and 2 an event. The top bit says that the tick on the screen follows.
    socket.on("framesent", ({ payload }) => [1, 2].includes((payload[0] as number) & 0x7f) && seen.actions++);
  });
  await page.addInitScript("delete globalThis.WebTransport");
  await page.goto(url);
  const act = async () => {
    const buttons = page.getByRole("button", { name: /^(ready|play|quick match)/i, disabled: false });
    if ((await buttons.count()) > 0) await buttons.first().dispatchEvent("click");
    await page.mouse.click(320, 240);
    await page.keyboard.press("ArrowRight", { delay: 100 });
    return seen.actions;
  };
  await expect.poll(act, { timeout: 60_000 }).toBeGreaterThan(0);
  // A room in which nothing moves sends nothing.
  let turns = 0;
  const steer = async () => {
    await page.mouse.move(turns++ % 2 ? 200 : 440, 240);
    await page.keyboard.press("ArrowRight", { delay: 300 });
    return seen.received;
  };
  await expect.poll(steer, { timeout: 60_000 }).toBeGreaterThanOrEqual(updates);
  expect(seen.complaints).toEqual([]);
  await page.goto("about:blank");
}

it("serves the example games with `npm start` on a fresh clone", async () => {
  const fresh = join(scratch, "fresh clone");
  await run(scratch, "git clone -q source", fresh);
  const { url } = await start(fresh, "npm start --");
  expect(await (await fetch(url)).text()).toContain('href="./tower-defense/"');
  await expectPlayable(`${url}/tower-defense/`, UPDATES["tower-defense"]);
  expect(await run(fresh, "git status --short")).toBe("");
});

it.each(["tarball", "git URL"] as const)(
  "serves a client from an empty folder, installed from a %s",
  async (origin) => {
    const folder = await installedFrom(origin);
    writeFileSync(join(folder, "room.ts"), room({ members: "predict: true," }));
    const { url } = await start(folder, "npx tickwork serve room.ts");
    const bot = `import { connect } from "tickwork/client";
    const client = await connect("${url}");
    console.log(client.confirmed.state.joins, client.mode);
    client.leave();`;
    expect(await run(folder, "node --input-type=module --eval", bot)).toBe("1 predict\n");
  },
);

describe("the tarball", () => {
  it("satisfies publint", async () => {
    const { buffer } = new Uint8Array(readFileSync(tarball));
    const { messages, pkg } = await publint({ pack: { tarball: buffer }, level: "warning", strict: true });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  it.each(["nodenext", "bundler"])(
    "has types for each entry, under %s resolution",
    async (moduleResolution) => {
      const folder = join(await installedFrom("tarball"), moduleResolution);
      mkdirSync(folder);
      const checks = entries.map(
        (entry, index) => `import * as entry${index} from "${entry}"; void entry${index};`,
      );
      const misuse = 'import { connect } from "tickwork/client";\n// @ts-expect-error\nconnect(5);';
      const local = 'import game from "./room.ts?game";\n// @ts-expect-error\ngame.tick;';
      writeFileSync(join(folder, "entries.mts"), [...checks, misuse, local].join("\n"));
      const module = moduleResolution === "bundler" ? "preserve" : moduleResolution;
      const compilerOptions = { module, moduleResolution, strict: true, noEmit: true, skipLibCheck: true };
      writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
      expect(await run(folder, "node", join(repository, "node_modules/typescript/bin/tsc"))).toBe("");
    },
  );

  it("has browser entries that import nothing from Node", async () => {
    const input = entries.filter((entry) => !NODE_ENTRIES.includes(entry));
    const imported = new Set<string>();
    const external = (name: string) => !/^([./]|tickwork)/.test(name) && Boolean(imported.add(name));
    const build = await rolldown({
      input,
      cwd: await installedFrom("tarball"),
      platform: "browser",
      external,
    });
    await build.generate().finally(() => build.close());
    // The runtime, which `tickwork/local` holds, uses two packages that run anywhere.
    const others = [...imported].filter((name) => !/^(zod|@noble\/hashes)\//.test(name));
    expect(others.filter((name) => !(name in manifest.peerDependencies))).toEqual([]);
    expect(imported).toContain("react");
  });

  it("has Node entries that load", async () => {
    const imports = NODE_ENTRIES.map((entry) => `import "${entry}";`).join("");
    expect(await run(await installedFrom("tarball"), "node --input-type=module --eval", imports)).toBe("");
  });
});

it.each([
  ...listTemplates().map(({ name }) => ({ template: name, origin: "tarball" as const, name })),
  { template: "minimal", origin: "git URL" as const, name: "my first game" },
])(
  "creates, installs, tests, builds and serves $template, from a $origin",
  async ({ template, origin, name }) => {
    const folder = join(scratch, name);
    await run(
      await installedFrom(origin),
      "npx tickwork create",
      folder,
      "--template",
      template,
      "--install",
    );
    const ownCode = "node_modules/tickwork/dist/cli/main.js";
    expect(readFileSync(join(folder, ownCode))).toEqual(readFileSync(join(clone, "dist/cli/main.js")));
    const { scripts } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    expect(Object.keys(scripts)).toEqual(expect.arrayContaining(["dev", "build", "start", "test"]));
    if (existsSync(join(folder, "code-gen")))
      expect(await run(folder, "npm run codegen")).toContain("unchanged");
    await run(folder, "npm run --if-present typecheck");
    expect(await run(folder, "npm test")).toMatch(/Tests +\d+ passed/);
    expect(await run(folder, "npm run build")).not.toMatch(/warn|conflict/i);
    const served = await start(folder, "npm start --");
    expect(served.output()).toContain("Serving the build");
    const updates = UPDATES[template];
    await expectPlayable(served.url, updates);
    await served.stop();
    const dev = await start(folder, "npm run dev --");
    await expectPlayable(dev.url, updates);
    expect(dev.output()).not.toMatch(/warn|optimized|reloading|error/i);
  },
);

it("asks for a release by its version, if npm says that this copy came from a registry", async () => {
  const folder = await installedFrom("tarball");
  const lockfile = join(folder, "node_modules/.package-lock.json");
  const original = readFileSync(lockfile, "utf8");
  onTestFinished(() => writeFileSync(lockfile, original));
  const lock = JSON.parse(original);
  lock.packages["node_modules/tickwork"].resolved =
    `https://registry.invalid/tickwork/-/${basename(tarball)}`;
  writeFileSync(lockfile, JSON.stringify(lock));
  await run(folder, "node node_modules/tickwork/dist/cli/main.js create released");
  const { dependencies } = JSON.parse(readFileSync(join(folder, "released/package.json"), "utf8"));
  expect(dependencies.tickwork).toBe(manifest.version);
});
