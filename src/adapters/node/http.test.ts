import { once } from "node:events";
import { utimesSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer, get } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join as joinPath } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { gameFrom, recorderGame } from "../../host/fixtures/matches.ts";
import { writeProject } from "../../tools/bundle/fixtures/project.ts";
import { eventually, join, startServer } from "./fixtures/loopback.ts";

const counter = (settings: string) =>
  gameFrom(
    `export default { ${settings}, init: () => ({ count: 0 }), tick: ({ count }) => ({ count: count + 1 }) };`,
  );

describe("a game's code", () => {
  it.each([
    ['sync: "state"', 404],
    ["predict: true", 200],
    ['sync: "rollback"', 200],
  ])("with %s is answered with %i", async (settings, status) => {
    const game = await counter(settings);
    const { url } = await startServer({ games: { game } });
    const response = await fetch(`${url}/tickwork/code/${game.bundle.hash}.js`);
    expect(response.status).toBe(status);
    expect((await response.text()).includes("count")).toBe(status === 200);
    expect((await fetch(`${url}/tickwork/code/${"0".repeat(20)}.js`)).status).toBe(404);
  });
});

describe("pages", () => {
  const LEVEL = JSON.stringify(Array.from({ length: 2000 }, (_, index) => index));

  async function servePages(hasManifest = true) {
    const folder = dirname(
      writeProject({
        "secret.txt": "private",
        "site-private/secret.txt": "private",
        "site/index.html": "home",
        "site/.env": "private",
        "site/.git/config": "private",
        "site/.well-known/.env": "private",
        "site/my game/index.html": "game",
        "site/assets/main-AbCd1234.js": "code",
        "site/assets/level-mountain.json": LEVEL,
        "site/.well-known/assetlinks.json": "[]",
        ...(hasManifest && { "site/.vite/hashed-files.json": '["assets/main-AbCd1234.js"]' }),
      }),
    );
    return { folder, ...(await startServer({ pages: joinPath(folder, "site") })) };
  }

  it("are served, with only hashed assets cached for good", async () => {
    const { url } = await servePages();
    const [page, asset] = [await fetch(url), await fetch(`${url}/assets/main-AbCd1234.js`)];
    expect([await page.text(), page.headers.get("cache-control")]).toEqual(["home", "no-cache"]);
    expect(asset.headers.get("cache-control")).toContain("immutable");
    const redirected = await fetch(`${url}/my game?room=a`);
    expect([redirected.url, await redirected.text()]).toEqual([`${url}/my%20game/?room=a`, "game"]);
  });

  it("answer a visit to a path below them, and leave missing files and API paths a 404", async () => {
    const { url } = await servePages();
    const visit = async (path: string, accept = "text/html,*/*;q=0.8") => {
      const response = await fetch(url + path, { headers: { accept } });
      return response.ok ? response.text() : response.status;
    };
    expect(await visit("/game/K7QM?from=mail")).toBe('<base href="../" data-tickwork>home');
    expect(await visit("/about")).toBe('<base href="./" data-tickwork>home');
    expect(await visit("/my%20game/table/7/")).toBe('<base href="../../" data-tickwork>game');
    const missing = ["/game/main.js", "/assets/gone", "/assets/", "/api/scores", "/tickwork/gone", "/.git/x"];
    for (const path of [...missing, "/..%2Fsite-private/x", `${"/a".repeat(17)}`])
      expect(await visit(path), path).toBe(404);
    expect(await visit("/game/K7QM", "*/*")).toBe(404);
  });

  it("are checked at each load unless the build lists them, whatever their names", async () => {
    const [current, older] = [await servePages(), await servePages(false)];
    for (const url of [`${current.url}/assets/level-mountain.json`, `${older.url}/assets/main-AbCd1234.js`]) {
      const { status, headers } = await fetch(url);
      expect([status, headers.get("cache-control")]).toEqual([200, "no-cache"]);
    }
    expect((await fetch(`${current.url}/.vite/hashed-files.json`)).status).toBe(404);
    expect((await fetch(`${current.url}/.well-known/assetlinks.json`)).status).toBe(200);
  });

  it("are sent again only once they change, even to the same size and date", async () => {
    const { url, folder } = await servePages();
    const deploy = (text: string) => {
      writeFileSync(joinPath(folder, "site/index.html"), text);
      // As in a reproducible image.
      utimesSync(joinPath(folder, "site/index.html"), 1, 1);
    };
    deploy("one");
    const first = (await fetch(url)).headers;
    const headers = { "if-none-match": first.get("etag")!, "if-modified-since": first.get("last-modified")! };
    // `fetch` would ask for a fresh copy.
    const status = async () => (await once(get(url, { headers }), "response"))[0].resume().statusCode;
    expect(await status()).toBe(304);
    deploy("two");
    expect(await status()).toBe(200);
  });

  it("are compressed when whole, and sent in exact ranges", async () => {
    const { url } = await servePages();
    const ask = async (range?: string, file = "level-mountain.json") => {
      const headers = { "accept-encoding": "gzip", ...(range && { range }) };
      const [response] = await once(get(`${url}/assets/${file}`, { headers }), "response");
      return { status: response.statusCode, ...response.headers, body: await text(response) };
    };
    expect(await ask()).toMatchObject({ status: 200, "content-encoding": "gzip", vary: "Accept-Encoding" });
    expect(await (await fetch(`${url}/assets/level-mountain.json`)).text()).toBe(LEVEL);
    expect(await ask("bytes=-128")).toMatchObject({ status: 206, body: LEVEL.slice(-128) });
    expect(await ask("bytes=10-")).toMatchObject({ status: 206, body: LEVEL.slice(10) });
    expect(await ask("bytes=99-", "main-AbCd1234.js")).toMatchObject({
      status: 416,
      "content-range": "bytes */4",
      "cache-control": "no-cache",
    });
  });

  it("cannot be left for the folder above, or for a hidden file", async () => {
    const { url, folder } = await servePages();
    const ups = ["../", "%2e%2e/", "..%2f", "%2e%2e%2f", "..\\", "..%5c", "%252e%252e/", "assets/../../"];
    const paths = [
      ...ups.flatMap((up) => [`/${up}secret.txt`, `/${up}site-private/secret.txt`]),
      `/${encodeURI(folder)}/secret.txt`,
      ...["", ...ups].flatMap((up) => [`/.well-known/${up}.env`, `/.well-known/${up}.git/config`]),
      "/index.html%00",
      "/%",
    ];
    for (const path of paths) {
      // `fetch` would tidy the path.
      const [response] = await once(get({ host: "127.0.0.1", port: new URL(url).port, path }), "response");
      expect(await text(response), path).not.toContain("private");
      expect([400, 404], path).toContain(response.statusCode);
    }
  });
});

it("picks the game by option, by the address's folder, or else the first", async () => {
  const { url } = await startServer({
    games: { recorder: recorderGame, counter: await counter("tickRate: 30") },
  });
  expect((await join(url)).tickRate).toBe(60);
  expect((await join(url, { game: "counter" })).tickRate).toBe(30);
  expect((await join(`${url}/counter/`)).tickRate).toBe(30);
});

it("mounts on an HTTP server of one's own, under a prefix, and leaves its other routes alone", async () => {
  const { server } = await startServer({ games: { game: await counter('sync: "rollback"') } });
  const http = createHttpServer((request, response) => {
    if (!server.handleRequest(request, response)) response.end("mine");
  }).on("upgrade", (request, socket, head) => {
    if (!server.handleUpgrade(request, socket, head)) socket.end("HTTP/1.1 418 Mine\r\n\r\n");
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  const url = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;

  const ann = await join<{ count: number }>(`${url}/games/counter`);
  await eventually(() => expect(ann.confirmed.state.count).toBeGreaterThan(5));
  expect(await (await fetch(`${url}/api/scores`)).text()).toBe("mine");
  const headers = { connection: "upgrade", upgrade: "websocket" };
  const [response] = await once(get(`${url}/chat`, { headers }), "response");
  expect(response.statusCode).toBe(418);
});

it("names a port that is taken", async () => {
  const { server, url } = await startServer();
  const port = Number(new URL(url).port);
  const error = { code: "listen-failed", message: expect.stringContaining(`${port}: it is in use`) };
  await expect(server.listen({ port })).rejects.toMatchObject(error);
});
