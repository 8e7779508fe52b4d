import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createClient } from "tickwork/client";
import { describe, expect, it, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import { encodeClientMessage } from "../../../core/protocol/client-message.ts";
import { gameFrom } from "../../../host/fixtures/matches.ts";
import { newPair, opensslPath } from "../fixtures/certificates.ts";
import { eventually, hello, join, joinRaw, payload, refusalOf, startServer } from "../fixtures/loopback.ts";
import { redisPath, startRedis } from "../fixtures/redis.ts";
import { adminToken, scrape } from "../fixtures/scrape.ts";
import { tallySource } from "../fixtures/tally-source.ts";
import type { GameServer } from "../game-server.ts";

const ask = async (url: string, token?: string) => {
  const response = await fetch(url, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  return `${response.status} ${(await response.text()).trim()}`;
};

it("is not ready while it drains, though alive", async () => {
  const { server, url } = await startServer();
  expect([await ask(`${url}/healthz`), await ask(`${url}/readyz?x`)]).toEqual(["200 ok", "200 ok"]);
  const { runtime } = server as GameServer;
  let finish = () => {};
  runtime.acceptor.stop = () => new Promise((resolve) => (finish = resolve));
  const closed = server.close();
  expect([await ask(`${url}/healthz`), await ask(`${url}/readyz`)]).toEqual(["200 ok", "503 draining"]);
  finish();
  await closed;
});

it.runIf(redisPath)("is not ready while its store is away, and is again afterwards", async () => {
  const redis = await startRedis();
  const { url } = await startServer({ redis: redis.url, adminToken });
  await redis.kill();
  await eventually(async () => expect(await ask(`${url}/readyz`)).toBe("503 store failing"));
  expect([await ask(`${url}/healthz`), (await scrape(`${url}/metrics`)).ready]).toEqual(["200 ok", 0]);
  await redis.start();
  await eventually(async () => expect(await ask(`${url}/readyz`)).toBe("200 ok"));
});

it("counts rooms, players, ticks, commits, bytes, faults and refusals, for the operator alone", async () => {
  const { server, url } = await startServer({
    adminToken,
    games: { tally: await gameFrom(tallySource(1)) },
    queue: { size: 2 },
    hooks: { onPlayerLeave: () => Promise.reject(new Error("oops")) },
  });
  const [ann, rude] = [await join(url, { room: "a secret key" }), await joinRaw(url, { room: "other" })];
  onTestFinished(createClient(url, { find: { kind: "queue" } }).leave);
  await eventually(() => expect(server.rooms().map(({ tick }) => tick > 5)).toEqual([true, true]));
  rude.send(payload("event", "not JSON"));
  await Promise.all([rude.refusal(), refusalOf(url, { game: "chess" }), refusalOf(url, { game: "go" })]);
  await eventually(async () =>
    expect(await scrape(`${url}/metrics`)).toMatchObject({
      ready: 1,
      nodes: 1,
      connections: 2,
      'rooms{game="tally",status="playing"}': 1,
      'rooms{game="tally",status="paused"}': 1,
      'players{game="tally"}': 1,
      'queued_players{game="tally"}': 1,
      'faults_total{game="tally"}': 1,
      'refusals_total{code="malformed"}': 1,
      'refusals_total{code="unknown-game"}': 2,
    }),
  );
  const [{ bytesIn, bytesOut }, ticks] = [ann.stats, server.rooms().reduce((sum, { tick }) => sum + tick, 0)];
  const samples = await scrape(`${url}/metrics`);
  expect(samples.sent_bytes_total).toBeGreaterThan(bytesIn);
  expect(samples.received_bytes_total).toBeGreaterThan(bytesOut);
  expect(samples.tick_seconds_count).toBeGreaterThanOrEqual(ticks);
  for (const name of ["tick_seconds", "tick_lateness_seconds", "commit_seconds"]) {
    expect(samples[`${name}_bucket{le="+Inf"}`]).toBe(samples[`${name}_count`]);
    expect(samples[`${name}_sum`]).toBeGreaterThan(0);
  }
  expect(await ask(`${url}/metrics`, adminToken)).toMatch(
    /^(?![\s\S]*secret)[\s\S]*process_cpu_seconds_total/,
  );
  for (const token of [undefined, `${adminToken}!`])
    expect(await ask(`${url}/metrics`, token)).toMatch(/^401 /);
  expect(await ask(`${(await startServer()).url}/metrics`, adminToken)).toMatch(/^404 /);
});

it("answers under /tickwork on an HTTP server of one's own, and leaves the root's paths to it", async () => {
  const { server } = await startServer({ adminToken });
  const http = createHttpServer(
    (request, response) => server.handleRequest(request, response) || response.end("mine"),
  );
  http.on("upgrade", (request, socket, head) => server.handleUpgrade(request, socket, head));
  onTestFinished(() => void http.close().closeAllConnections());
  await once(http.listen(0, "127.0.0.1"), "listening");
  const root = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  await join(`${root}/games/`, { find: { kind: "quick" } });
  const paths = ["/healthz", "/metrics", "/tickwork/healthz", "/games/tickwork/readyz"];
  expect(await Promise.all(paths.map((path) => ask(root + path)))).toEqual([
    "200 mine",
    "200 mine",
    "200 ok",
    "200 ok",
  ]);
  expect((await scrape(`${root}/games/tickwork/metrics`)).connections).toBe(1);
  await eventually(async () => expect(await ask(`${root}/games/tickwork/rooms`)).toContain('"peers":1'));
});

describe.runIf(opensslPath)("TLS", () => {
  async function greet(url: string, ca: Buffer) {
    const socket = new WebSocket(`${url}/tickwork`, { ca });
    onTestFinished(() => socket.terminate());
    await once(socket, "open");
    socket.send(encodeClientMessage(hello()));
    expect(String((await once(socket, "message"))[0])).toContain("welcome");
    return socket;
  }

  it("serves players, and takes up a renewed certificate without dropping one", async () => {
    const [tls, renewed] = [newPair(), newPair()];
    const { url, log } = await startServer({ tls });
    const old = readFileSync(tls.cert);
    const socket = await greet(url, old);
    copyFileSync(renewed.cert, tls.cert);
    await eventually(() => expect(log.join()).toContain("The old certificate stays in use"));
    await greet(url, old);
    copyFileSync(renewed.key, tls.key);
    await eventually(() => expect(log.join()).toContain("Now serving the new certificate"));
    await greet(url, readFileSync(renewed.cert));
    expect([url.slice(0, 6), socket.readyState]).toEqual(["https:", WebSocket.OPEN]);
  });

  it("names files that will not do", async () => {
    const [tls, empty] = [newPair(), newPair()];
    writeFileSync(empty.key, "");
    for (const key of [`${tls.key}.missing`, empty.key, newPair().key, newPair(["ed25519"]).key])
      await expect(startServer({ tls: { ...tls, key } })).rejects.toMatchObject({
        code: "bad-config",
        message: expect.stringContaining(key),
      });
  });
});
