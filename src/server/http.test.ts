import { once } from "node:events";
import { createServer as createHttpServer, get } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join as joinPath } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { writeProject } from "../bundle/fixtures/project.ts";
import { gameFrom, recorderGame } from "../sync/fixtures/matches.ts";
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
  async function servePages() {
    const folder = dirname(
      writeProject({
        "secret.txt": "private",
        "site-private/secret.txt": "private",
        "site/index.html": "home",
        "site/my game/index.html": "game",
        "site/assets/main-AbCd1234.js": "code",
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

  it("cannot be left for the folder above", async () => {
    const { url, folder } = await servePages();
    const ups = ["../", "%2e%2e/", "..%2f", "%2e%2e%2f", "..\\", "..%5c", "%252e%252e/", "assets/../../"];
    const paths = [
      ...ups.flatMap((up) => [`/${up}secret.txt`, `/${up}site-private/secret.txt`]),
      `/${encodeURI(folder)}/secret.txt`,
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
