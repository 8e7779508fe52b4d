import { once } from "node:events";
import { type OutgoingHttpHeaders, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { eventually, join as joinRoom } from "../src/adapters/node/fixtures/loopback.ts";
import { chromiumPath, launchChromium } from "./browser.ts";
import { devtoolsLinkOf } from "./devtools-link.ts";
import { makeProject, PAGE, room } from "./project.ts";
import { repository, startCli } from "./serve.ts";

const SECRET = "hunter2";
/** Another address of the loopback interface stands for another machine. */
const OTHER_MACHINE = "127.0.0.2";

async function start(files: Record<string, string>, command?: string[]) {
  const project = makeProject({ ...PAGE, "room.ts": room(), ...files });
  project.link("tickwork");
  const server = await startCli(command ? [] : ["dev"], { cwd: project.cwd, command });
  onTestFinished(async () => void (await server.stop()));
  const { hostname: host, port, origin } = new URL(server.url);
  async function ask(path: string, headers: OutgoingHttpHeaders = {}, localAddress?: string, body?: string) {
    const method = body === undefined ? "GET" : "POST";
    const [response] = await once(
      request({ host, port, path, method, headers, localAddress }).end(body),
      "response",
    );
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { ...project, ...server, origin, ask, link: await devtoolsLinkOf(server) };
}

it("answers a visit to a link with its page, and a missing file or API path with 404", async () => {
  const { ask } = await start({ "chess/index.html": "<head></head>board" });
  const visit = (path: string) => ask(path, { accept: "text/html" });
  expect((await visit("/game/K7QM")).body).toContain('<base href="../" data-tickwork>');
  expect((await visit("/chess/game/K7QM/moves")).body).toMatch(/<base href="\.\.\/\.\.\/".*board/s);
  for (const path of ["/", "/chess/", "/index.html"]) expect((await visit(path)).body).not.toContain("<base");
  for (const path of ["/game/gone.js", "/api/scores", "/tickwork/gone"])
    expect((await visit(path)).status, path).toBe(404);
  expect((await ask("/game/K7QM")).status).toBe(404);
});

it("gives a config the server's own TickworkError, so that `instanceof` holds", async () => {
  const { output } = await start({
    "tickwork.config.ts": `import { TickworkError } from "tickwork/server";
      const tell = (error) => console.log("is ours:", error instanceof TickworkError);
      export default { setup: (server) => server.room("room", "gone").send(1).catch(tell) };`,
  });
  expect(output()).toContain("is ours: true");
});

it("lists its rooms to the pages that may play, and to no other site", async () => {
  const { ask, origin } = await start({ "room.ts": room({ members: "listing: () => ({})," }) });
  const senders = [
    {},
    { origin },
    { origin: "http://localhost:1" },
    { origin: "https://other.example" },
    { origin: "null" },
    { host: "rebound.example" },
  ];
  const answers = await Promise.all(senders.map((headers) => ask("/tickwork/rooms", headers)));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 403, 403, 403]);
});

it("lets anyone play, and opens the devtools and recordings only to the printed token", async () => {
  const adminToken = "the-config's-own-token";
  const { url, ask, link } = await start({
    "tickwork.config.ts": `export default { adminToken: "${adminToken}" };`,
  });
  const ann = await joinRoom<{ ticks: number }>(url);
  expect((await ask("/", {}, OTHER_MACHINE)).status).toBe(200);
  const routes = [
    ["/tickwork/devtools/"],
    ["/tickwork/devtools/api/overview"],
    ["/tickwork/devtools/api/state", "{}"],
    ["/tickwork/devtools/api/pause", '{"isPaused":false}'],
    ["/any/folder/tickwork/admin/recording"],
  ];
  const statuses = async (headers: OutgoingHttpHeaders, from?: string) => [
    ...new Set(
      await Promise.all(routes.map(async ([path, body]) => (await ask(path, headers, from, body)).status)),
    ),
  ];
  expect(await statuses({}, OTHER_MACHINE)).toEqual([401]);
  expect(await statuses({ "x-forwarded-for": "192.0.2.1" })).toEqual([401]);
  // This is all that a request through a tunnel looks like.
  expect(await statuses({})).toEqual([401]);
  expect((await ask("/tickwork/devtools/?token=wrong")).headers).not.toHaveProperty("set-cookie");

  const opened = await ask(`${link.pathname}${link.search}&page=%2Fa`, {}, OTHER_MACHINE);
  expect(opened).toMatchObject({ status: 302, headers: { location: "./?page=%2Fa" } });
  expect(opened.headers["set-cookie"][0]).toMatch(/HttpOnly; SameSite=Strict/);
  const [cookie] = opened.headers["set-cookie"][0].split(";");
  expect(await statuses({ cookie: `other=1; ${cookie}` }, OTHER_MACHINE)).toEqual([200]);
  expect(await statuses({ cookie: `${cookie}x` })).toEqual([401]);
  for (const token of [link.searchParams.get("token"), adminToken])
    expect(await statuses({ authorization: `Bearer ${token}` })).toEqual([200]);
  // The author's browser adds the cookie to what a page on another port asks for.
  for (const sender of [{ origin: "http://127.0.0.1:1" }, { "sec-fetch-site": "same-site" }])
    expect(await statuses({ cookie, ...sender })).toEqual([403]);
  expect((await ask("/__open-in-editor", {}, OTHER_MACHINE)).status).toBe(403);
  expect(ann.status).toBe("connected");
});

it.each([
  ["tickwork dev", undefined],
  ["vite", [process.execPath, join(repository, "node_modules/vite/bin/vite.js"), "--host", "127.0.0.1"]],
])("serves no file that the pages do not use, under `%s`", async (_, command) => {
  const hidden = {
    "tickwork.config.ts": `import { key } from "./keys.ts"; export default { data: "saves" }; key + "${SECRET}";`,
    "keys.ts": `import more from "./keys.json"; export const key = more + "${SECRET}";`,
    "keys.json": `"${SECRET}"`,
    "read-by-a-hook.txt": SECRET,
    "room.ts": room({
      top: 'import { deck } from "./rules/deck.ts";',
      members: `view: () => deck + "${SECRET}",`,
    }),
    "rules/deck.ts": `export const deck = "${SECRET}";`,
    ".env": `KEY=${SECRET}`,
    ".tickwork/journal.db": SECRET,
    "saves/journal.db": SECRET,
    "main.replay": SECRET,
    "dist/server/games.json": `"${SECRET}"`,
    "coverage/room.ts.html": SECRET,
  };
  const { ask, cwd } = await start(
    {
      ...hidden,
      "main.ts": `import type room from "./room.ts"; ${PAGE["main.ts"]}`,
      "vite.config.mjs": `import { tickwork } from "tickwork/vite";
        export default { plugins: [tickwork()], server: { fs: { allow: [".."] } } };`,
    },
    command,
  );
  await ask("/");
  expect((await ask("/main.ts", {}, OTHER_MACHINE)).body).toContain("connect");
  // In base64 it reads in one of three ways, by where it starts.
  const spellings = [SECRET, "aHVudGVy", "h1bnRlcj", "odW50ZXI"];
  const suffixes = [
    "",
    "?worker",
    "?url",
    "?import",
    "?raw",
    "?import&raw",
    "?import&inline",
    "?worker_file&type=module",
    ".map",
    "/",
  ];
  const folder = encodeURI(cwd);
  for (const file of Object.keys(hidden)) {
    for (const prefix of ["", `/@fs${folder}`, `/@id/${folder}`, "/rules/.."]) {
      const paths = suffixes.map((suffix) => `${prefix}/${file}${suffix}`);
      const answers = await Promise.all(paths.map((path) => ask(path, {}, OTHER_MACHINE)));
      expect(paths.filter((_, at) => spellings.some((word) => answers[at].body.includes(word)))).toEqual([]);
      expect(answers.filter(({ status, body }) => status === 403 && body.includes(cwd))).toEqual([]);
    }
  }
});

it("tells only this machine's pages why an edit was rejected", async () => {
  const { url, write } = await start({});
  const senders = [{}, { localAddress: OTHER_MACHINE }, { headers: { "x-forwarded-for": "192.0.2.1" } }];
  const heard = await Promise.all(
    senders.map(async (options) => {
      const socket = new WebSocket(url, "vite-hmr", options);
      onTestFinished(() => socket.terminate());
      const messages: string[] = [];
      await once(
        socket.on("message", (message) => messages.push(String(message))),
        "open",
      );
      return messages;
    }),
  );
  write("room.ts", room({ top: `throw new Error("${SECRET}");` }));
  await eventually(() =>
    expect(heard.map((all) => /was rejected/.test(all.join()))).toEqual([true, true, true]),
  );
  expect(heard.map((all) => all.join().includes(SECRET))).toEqual([true, false, false]);
});

it.skipIf(!chromiumPath)(
  "serves all that a page uses, and the devtools by their link, in Chromium",
  async () => {
    const image = `<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"><!--${" ".repeat(5000)}--></svg>`;
    const { url, link, ask, output } = await start({
      "other/index.html": `<link rel="icon" href="data:,"><link rel="stylesheet" href="./style.css">
      <img src="./tag.svg"><script type="module" src="./main.ts"></script>`,
      "other/style.css": "body { background: url(./style.svg) }",
      "other/main.ts": `import imported from "./imported.svg";
      import Second from "./worker.ts?worker";
      const name = "named";
      const urls = [imported, new URL("./url.svg", import.meta.url), new URL(\`./art/\${name}.svg\`, import.meta.url), "/level.json"];
      const workers = [new Second(), new Worker(new URL("./other-worker.ts", import.meta.url), { type: "module" })];
      await Promise.all([
        ...urls.map((url) => fetch(url)),
        ...workers.map((worker) => new Promise((resolve) => (worker.onmessage = resolve))),
        import("./lazy.ts"),
      ]);
      document.title = "loaded " + window.injected;`,
      "other/worker.ts": "postMessage(1);",
      "other/other-worker.ts": "postMessage(2);",
      "other/lazy.ts": "export {};",
      ...Object.fromEntries(
        ["tag", "style", "imported", "url", "art/named"].map((name) => [`other/${name}.svg`, image]),
      ),
      "public/level.json": "{}",
      "stray.json": "{}",
      // As React's plugin adds its own script.
      "vite.config.mjs": `export default { plugins: [{
      name: "injector",
      resolveId: (id) => (id === "/@injected" ? id : undefined),
      load: (id) => (id === "/@injected" ? "window.injected = true;" : undefined),
      transformIndexHtml: () => [{ tag: "script", attrs: { type: "module" }, children: 'import "/@injected";' }],
    }] };`,
    });
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const refused: string[] = [];
    page.on("response", (response) => response.status() >= 400 && refused.push(response.url()));
    await page.goto(`${url}/other/`);
    await eventually(async () => expect([refused, await page.title()]).toEqual([[], "loaded true"]));

    await page.goto(link.href);
    await page.getByText("Save replay").waitFor();
    expect([page.url(), refused]).toEqual([`${url}/tickwork/devtools/`, []]);
    expect((await ask("/stray.json")).status).toBe(403);
    await eventually(() => expect(output()).toMatch(/stray\.json.*public\//));
  },
);
