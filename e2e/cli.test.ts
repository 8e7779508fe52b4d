import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, it, onTestFinished } from "vitest";
import { eventually, join as joinRoom } from "../src/adapters/node/fixtures/loopback.ts";
import { stalenessOf } from "../src/tools/project/build-record.ts";
import { makeProject, PAGE, room, worldFiles } from "./project.ts";
import { repository, runCli, startCli } from "./serve.ts";

type Files = Record<string, string>;
const GAME = { "room.ts": room() };
const withConfig = (text: string) => ({ ...GAME, "tickwork.config.ts": text });

async function play(args: string[], options: Parameters<typeof startCli>[1]) {
  const server = await startCli(args, options);
  onTestFinished(async () => void (await server.stop()));
  return { ...server, client: await joinRoom<{ label: string }>(server.url) };
}

it("has help for each command", async () => {
  const { output } = await runCli(["--help"]);
  const commands = [...output.matchAll(/^ {2}([a-z]+) \[options\]/gm)].map(([, name]) => name);
  expect(commands).toEqual(expect.arrayContaining(["create", "dev", "build", "serve", "doctor", "codegen"]));
  for (const command of commands) {
    const usage = expect.stringContaining(`Usage: tickwork ${command}`);
    expect(await runCli([command, "--help"])).toEqual({ code: 0, output: usage });
  }
});

describe("a likely mistake gives one clear line", () => {
  async function expectOneLine(args: string[], files: Files, expected: RegExp) {
    const { code, output } = await runCli(args, { cwd: makeProject(files).cwd });
    const lines = output
      .split("\n")
      .filter((line) => !/^(.*The doctor found no|Budget over|\(Did you mean|$)/.test(line));
    expect([code, lines]).toEqual([1, [expect.stringMatching(expected)]]);
  }

  it.each<[string, Files, RegExp]>([
    ["dev", {}, /no room\.ts or game\.ts/],
    ["serve", {}, /no room\.ts or game\.ts/],
    ["build rom.ts", GAME, /rom\.ts does not exist/],
    ["doctor .", GAME, /is a folder/],
    ["serv", GAME, /unknown command 'serv'/],
    ["dev --prot 80", GAME, /unknown option '--prot'/],
    ["serve --port 70000", GAME, /--port.*0 to 65535/],
    ["serve --config other.ts", GAME, /other\.ts does not exist/],
    ["serve --data room.ts", GAME, /journal.*--data/],
    ["build --out room.ts", GAME, /room\.ts/],
    ["build --out .", { ...GAME, "server/mine.js": "" }, /folder that no build made/],
    ["build", { "room.ts": "export default { tick(state) { return state + ; } };" }, /^room\.ts:1:47: /],
    ["build", withConfig("export default { gracems: 1 };"), /tickwork\.config\.ts: .*Did you mean `graceMs`/],
    ["doctor", withConfig("export const graceMs = 1;"), /tickwork\.config\.ts has no default export/],
    ["dev", withConfig('throw new Error("no key");'), /tickwork\.config\.ts did not load: no key/],
    ["serve", withConfig("export default {\n  graceMs: ,\n};"), /tickwork\.config\.ts:2:12/],
    ["doctor", withConfig('export default { games: { main: "./gone.ts" } };'), /gone\.ts does not exist/],
    ["codegen", {}, /no ecs\.yaml/],
    ["codegen", { "ecs.yaml": "", "schema/ecs.yaml": "" }, /several schemas/],
    ["create", {}, /Name a folder/],
    ["create .", GAME, /is not empty/],
    ["create game --template checkers", {}, /no template "checkers".*minimal.*tower-defense/],
  ])("tickwork %s (%#)", (command, files, expected) => expectOneLine(command.split(" "), files, expected));

  it.each(["dev", "serve"])("tickwork %s on a port that is taken", async (command) => {
    const other = createServer().listen(0, "127.0.0.1");
    onTestFinished(() => void other.close());
    await once(other, "listening");
    const { port } = other.address() as AddressInfo;
    await expectOneLine([command, "--port", `${port}`], GAME, new RegExp(`${port}.*in use.*another`));
  });
});

it("doctor passes a sound game with its budget, and fails another with the place", async () => {
  const { cwd } = makeProject({ ...GAME, "bad.ts": room({ late: "state.late = Date.now();" }) });
  expect(await runCli(["doctor"], { cwd })).toEqual({
    code: 0,
    output: expect.stringContaining("bytes a tick"),
  });
  const place = expect.stringMatching(/bad\.ts:11:\d+: error/);
  expect(await runCli(["doctor", "bad.ts"], { cwd })).toEqual({ code: 1, output: place });
});

it.each(["doctor", "dev", "build"])("%s refuses a game whose every tick throws", async (command) => {
  const project = makeProject({ "room.ts": "export default { tick: (state) => state.missing.n };" });
  expect(await runCli([command], project)).toEqual({
    code: 1,
    output: expect.stringMatching(/room\.ts:1:\d+: error: 60 ticks in a row threw/),
  });
});

it("codegen finds the schema by itself, and build says when there is no page", async () => {
  const project = makeProject({ ...GAME, "schema/ecs.yaml": "components: { Frozen: {} }" });
  expect(await runCli(["codegen"], project)).toEqual({ code: 0, output: expect.stringContaining("wrote") });
  expect(project.read("code-gen/core.ts")).toContain("class Frozen");
  expect((await runCli(["build"], project)).output).toContain("It has no page");
});

it("gives the config the variables of .env, under those already set, and leaves Vite's to Vite", async () => {
  const project = makeProject({
    ...withConfig(`const { FIRST, SECOND, PATH, VITE_MINE } = process.env;
      console.log(JSON.stringify([FIRST, SECOND, PATH === "lost", VITE_MINE]));
      export default {};`),
    ".env": '\uFEFFFIRST=one\r\n# A note\r\nSECOND="t w o"\r\nPATH=lost\r\nVITE_MINE=1\r\n',
  });
  expect((await runCli(["build"], project)).output).toContain('["one","t w o",false,null]');
});

it("serves a build alone, with its config's hooks, and loads no bundler", async () => {
  const project = makeProject({
    ...PAGE,
    ...GAME,
    "greeting.ts": 'export const greeting: string = "Welcome to";',
    "tickwork.config.ts": `import { defineConfig } from "tickwork/server";
      import { greeting } from "./greeting.ts";
      export default defineConfig({
        games: { main: new URL("./room.ts", import.meta.url) },
        hooks: { onPlayerJoin: (ctx, player) => console.log(greeting, ctx.key, player.id) },
      });`,
    "tsconfig.json": '{ "compilerOptions": { "experimentalDecorators": true } }',
  });
  const built = await runCli(["build"], project);
  expect(built).toEqual({
    code: 0,
    output: expect.stringMatching(/^main: The doctor.*\nBudget.*\nBuilt into dist\n$/),
  });

  const deploy = makeProject({
    "refuse.mjs": `export function resolve(name, context, next) {
      if (/^(vite|rolldown)/.test(name)) throw new Error("It loaded " + name);
      return next(name, context);
    }`,
    "hook.mjs": 'import { register } from "node:module"; register("./refuse.mjs", import.meta.url);',
  });
  cpSync(join(project.cwd, "dist"), join(deploy.cwd, "dist"), { recursive: true });
  for (const name of readdirSync(project.cwd)) rmSync(join(project.cwd, name), { recursive: true });
  const hook = pathToFileURL(join(deploy.cwd, "hook.mjs")).href;
  const command = [process.execPath, "--import", hook, join(repository, "dist/cli/main.js")];
  const { url, client, output } = await play(["serve"], { cwd: deploy.cwd, command });
  await eventually(() => expect(output()).toContain(`Welcome to main ${client.id}`));
  expect(await (await fetch(url)).text()).toContain("<h1>A game</h1>");
  for (const path of ["server/config.mjs", "server/games.json", "room.ts"])
    expect((await fetch(`${url}/${path}`)).status).toBe(404);
});

it("never serves a stale build unasked, and keeps a build through one that fails", async () => {
  const project = makeProject({ ...PAGE, "rules/chase.ts": room() });
  await runCli(["build", "rules/chase.ts"], project);
  project.write("main.ts", "import './missing.ts';");
  const failed = await runCli(["build", "rules/chase.ts"], project);
  expect(failed).toEqual({ code: 1, output: expect.stringContaining("missing.ts") });
  expect(failed.output).not.toMatch(/^ +at /m);

  const named = await play(["serve", "dist"], project);
  expect(named.output()).toContain("out of date: main.ts has changed");
  expect(await (await fetch(named.url)).text()).toContain("<h1>A game</h1>");
  await named.stop();

  project.write("main.ts", PAGE["main.ts"]);
  project.write("rules/chase.ts", room({ label: "two" }));
  const unnamed = await play(["serve"], project);
  expect(unnamed.output()).toContain("chase.ts has changed");
  expect(unnamed.client.state.label).toBe("two");
});

it("counts styles, inlined images, public files and the config's imports among a build's sources", async () => {
  const project = makeProject({
    ...withConfig('import "./secret.ts"; export default {};'),
    "index.html": '<link rel="stylesheet" href="./style.css">',
    "style.css": '@import "./theme.css";',
    "theme.css": "body { background: url(dot.svg) }",
    "dot.svg": "<svg></svg>",
    "public/rules.txt": "Win.",
    "secret.ts": "",
    "signs.ts": 'console.log(import.meta.glob("/signs/*.txt", { query: "?raw" }));',
  });
  project.write(
    "index.html",
    `${project.read("index.html")}<script type="module" src="./signs.ts"></script>`,
  );
  const maps = 'import.meta.glob(["./maps/**/*.tmj", "!**/draft.tmj"], { eager: true })';
  project.write("room.ts", `${project.read("room.ts")}\nexport const maps = ${maps};`);
  await runCli(["build"], project);
  for (const folder of ["maps/caves", "signs"]) mkdirSync(join(project.cwd, folder), { recursive: true });
  for (const file of ["maps/draft.tmj", "maps/notes.txt"]) project.write(file, "1");
  for (const file of ["maps/caves/new.tmj", "signs/new.txt", "public/new.txt"]) {
    expect(stalenessOf(join(project.cwd, "dist"))).toBeUndefined();
    project.write(file, "1");
    expect(stalenessOf(join(project.cwd, "dist"))?.reason).toContain(`${file} is new`);
    rmSync(join(project.cwd, file));
  }
  for (const file of ["theme.css", "dot.svg", "public/rules.txt", "secret.ts"]) {
    expect(stalenessOf(join(project.cwd, "dist"))).toBeUndefined();
    const text = project.read(file);
    project.write(file, "changed");
    expect(stalenessOf(join(project.cwd, "dist"))?.reason).toContain(`${file} has changed`);
    project.write(file, text);
  }
});

it("serves a world whose every file was saved with a BOM and CRLF", async () => {
  const files = {
    ...PAGE,
    ...worldFiles(),
    "package.json": '{\n"type": "module"\n}\n',
    "tsconfig.json": '{\n// Comments are allowed.\n"compilerOptions": { "strict": true }\n}\n',
    "tickwork.config.ts": "export default {\n  graceMs: 5,\n};\n",
  };
  const saved = Object.entries(files).map(([name, text]) => [name, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  const { client } = await play(["serve"], makeProject(Object.fromEntries(saved)));
  expect([client.mode, client.slot]).toEqual(["rollback", 0]);
});

// Vite has its own answer to SIGTERM: it closes, and exits with 128 plus the signal.
it.each([
  ["dev", 143],
  ["serve", 0],
])("%s closes on a signal", async (command, code) => {
  const { stop, client } = await play([command], makeProject(GAME));
  expect(await stop()).toBe(code);
  await eventually(() => expect(client.status).toBe("reconnecting"));
});

it("lets a program end by itself once it has closed its server and clients", async () => {
  const project = makeProject({
    ...GAME,
    "main.mjs": `import { connect } from "tickwork/client";
      import { createServer } from "tickwork/server";
      const server = await createServer({ games: { main: "./room.ts" } });
      const client = await connect(await server.listen({ port: 0 }));
      await server.close();
      client.leave();
      console.log(client.state.label);`,
  });
  project.link("tickwork");
  const ended = await runCli(["main.mjs"], { cwd: project.cwd, command: [process.execPath] });
  expect(ended).toEqual({ code: 0, output: "one\n" });
});

it("creates a project that holds this very Tickwork", async () => {
  const project = makeProject({});
  const { code, output } = await runCli(["create", join(project.cwd, "Ann's Game")], project);
  expect([code, output]).toEqual([
    0,
    expect.stringContaining(`cd '${project.cwd}/Ann'\\''s Game'\n  npm install\n  npm run dev`),
  ]);
  const { name, dependencies } = JSON.parse(project.read("Ann's Game/package.json"));
  expect(name).toBe("ann-s-game");
  expect(existsSync(join(project.cwd, "Ann's Game", dependencies.tickwork.replace("file:", "")))).toBe(true);
  expect(project.read("Ann's Game/.gitignore")).toContain(".tickwork/");
  expect(project.read("Ann's Game/AGENTS.md")).toContain("## Held inputs and events");
});
