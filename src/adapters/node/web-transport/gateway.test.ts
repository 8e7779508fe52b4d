import { execFile } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, utimesSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { promisify } from "node:util";
import type { Worker } from "node:worker_threads";
import { connect } from "tickwork/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { webTransportClass } from "../../../client/transport/web-transport-class.ts";
import { ASK, type Offer, POSITION } from "../../../core/protocol/datagram/signals.ts";
import { resolveLimits } from "../../../core/protocol/limits.ts";
import { range, storyOf } from "../../../host/fixtures/matches.ts";
import { eventually, join, joinRaw, startServer, watchForHarm } from "../fixtures/loopback.ts";
import { realClock } from "../real-clock.ts";
import { pinOf, RENEW_AFTER_MS, withSelfSigned } from "./certificate.ts";
import { CHECK_MS } from "./endpoint.ts";
import { startRelayed, untilOn } from "./fixtures/relayed.ts";
import { WebTransportGateway } from "./gateway.ts";

const offerOf = async (url: string): Promise<Offer> =>
  (await fetch(`${url}/tickwork/offer`, { method: "POST" })).json();

async function openSession({ port, hash, ticket }: Offer) {
  const session = new (await webTransportClass())(`https://127.0.0.1:${port}/${ticket}`, {
    serverCertificateHashes: [{ algorithm: "sha-256", value: Buffer.from(hash!, "base64") }],
  });
  onTestFinished(() => session.close());
  await session.ready.catch(() => {});
  return { session, closed: session.closed.catch(() => {}) };
}

/** Returns the function that runs the server's next look at its certificate now. Call it before the server starts. */
function hastenChecks() {
  const timers = vi.spyOn(realClock, "setTimer");
  onTestFinished(() => timers.mockRestore());
  return () => {
    const index = timers.mock.calls.findLastIndex(([delayMs]) => delayMs === CHECK_MS);
    timers.mock.results[index].value();
    timers.mock.calls[index][1]();
  };
}

test("when UDP is cut, either way or both, play goes on by WebSocket, and moves back when it returns", async () => {
  const { url, relay } = await startRelayed();
  const ann = await join(url);
  const { id } = ann;
  const expectNoHarm = watchForHarm(ann);
  ann.send({ dx: 1 });
  await eventually(() => expect(ann.state.x[id]).toBeGreaterThan(0));
  const stillTicks = ann.tick - ann.state.x[id];
  for (const cut of [{ isDownCut: true }, { isUpCut: true }, { isUpCut: true, isDownCut: true }]) {
    relay.cut(false);
    await untilOn(ann, "webtransport");
    Object.assign(relay.path, cut);
    await untilOn(ann, "websocket");
    const { tick } = ann;
    await eventually(() => expect(ann.tick).toBeGreaterThan(tick + 5));
  }
  await expectNoHarm();
  expect(ann.id).toBe(id);
  // The held input moved it on every single tick.
  expect(ann.tick - ann.state.x[id]).toBe(stillTicks);
});

test("with no WebSocket to be had it starts on WebTransport alone, and when UDP dies it finds the WebSocket", async () => {
  const { server, relay } = await startRelayed();
  let passesUpgrades = false;
  const proxy = createHttpServer((request, response) => server.handleRequest(request, response));
  proxy.on("upgrade", (request, socket, head) =>
    passesUpgrades ? server.handleUpgrade(request, socket, head) : socket.destroy(),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const ann = await join(`http://localhost:${(proxy.address() as AddressInfo).port}`);
  await untilOn(ann, "webtransport");

  passesUpgrades = true;
  ann.sendEvent({ echo: 0 });
  relay.cut();
  ann.sendEvent({ echo: 1 });
  await eventually(() => expect(storyOf(ann.state, ann.id)).toEqual(["join", { echo: 0 }, { echo: 1 }]));
  expect([ann.status, ann.stats.transport]).toEqual(["connected", "websocket"]);
});

test("a bot's process ends after leave(), whether its UDP gets through or is blocked", async () => {
  const { url, relay } = await startRelayed();
  const client = new URL("../../../../dist/client/index.js", import.meta.url);
  const bot = (transport: string, until: string) =>
    promisify(execFile)(
      process.execPath,
      [
        "--input-type=module",
        "--eval",
        `import { connect } from "${client}";
         const bot = await connect("${url}", { transport: ${transport} });
         while (!(${until})) await new Promise((resolve) => setTimeout(resolve, 20));
         console.log(bot.stats.transport);
         bot.leave();`,
      ],
      // QUIC would hold the process for 30 s.
      { timeout: 20_000 },
    ).then(({ stdout }) => stdout.trim());
  const isOn = 'bot.stats.transport === "webtransport"';
  expect(await Promise.all([bot("undefined", isOn), bot('"webtransport"', isOn)])).toEqual([
    "webtransport",
    "webtransport",
  ]);
  relay.cut();
  const { up } = relay.seen;
  expect(await bot("undefined", "bot.tick > (globalThis.from ??= bot.tick) + 40")).toBe("websocket");
  expect(relay.seen.up).toBeGreaterThan(up);
});

test("the certificate renews itself on the same port, unseen by a player", async () => {
  const check = hastenChecks();
  const { url, log } = await startServer({ webTransport: true });
  const ann = await join(url);
  await untilOn(ann, "webtransport");
  const expectNoHarm = watchForHarm(ann);
  const first = await offerOf(url);
  expect(first.port).toBe(Number(new URL(url).port));
  check();
  expect((await offerOf(url)).hash).toBe(first.hash);

  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + RENEW_AFTER_MS);
  check();
  later.mockRestore();
  await untilOn(ann, "websocket");
  const second = await offerOf(url);
  expect([second.port, second.hash === first.hash]).toEqual([first.port, false]);
  await untilOn(ann, "webtransport");
  await expectNoHarm();
  expect(log).toEqual([]);
});

test("if the library's thread dies, a player goes on by WebSocket, and the thread is started again", async () => {
  const check = hastenChecks();
  // The server has other threads, and the watchdog's starts at any moment.
  const listening: Worker[] = [];
  const note = (worker: Worker) =>
    worker.once("message", (reports) => reports[0]?.[0] === "listening" && listening.push(worker));
  process.on("worker", note);
  onTestFinished(() => void process.off("worker", note));
  const { url } = await startServer({ webTransport: true });
  const ann = await join(url);
  await untilOn(ann, "webtransport");
  const expectNoHarm = watchForHarm(ann);
  await listening[0].terminate();
  await untilOn(ann, "websocket");
  check();
  await untilOn(ann, "webtransport");
  expect(listening).toHaveLength(2);
  await expectNoHarm();
});

test("an operator's certificate is used once its files are there, and read again when they change", async () => {
  const check = hastenChecks();
  const folder = mkdtempSync(joinPath(tmpdir(), "tickwork certificate "));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const certificate = { cert: joinPath(folder, "cert.pem"), key: joinPath(folder, "key.pem") };
  const { url, log } = await startServer({ webTransport: { certificate } });
  expect(await offerOf(url)).toBeNull();
  await eventually(() => expect(log).toEqual([expect.stringMatching(/^WebTransport is off.*cert\.pem/)]));
  await expect(connect(url, { transport: "webtransport" })).rejects.toMatchObject({
    code: "no-webtransport",
  });
  expect((await join(url)).stats.transport).toBe("websocket");

  for (const edition of [1, 2]) {
    await withSelfSigned(async (files) => {
      for (const name of ["cert", "key"] as const) copyFileSync(files[name], certificate[name]);
    });
    utimesSync(certificate.cert, edition, edition);
    check();
    expect((await offerOf(url)).hash).toBe(pinOf(certificate));
  }
  expect((await join(url, { transport: "webtransport" })).status).toBe("connected");
});

test("a UDP port that is taken costs one line if it was asked for, and nothing if it was not", async () => {
  const squatter = createSocket("udp4");
  await once(squatter.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void squatter.close());
  const { port } = squatter.address();
  const { url, log } = await startServer({ webTransport: { port } });
  await eventually(() =>
    expect(log).toEqual([expect.stringMatching(`^WebTransport is off.*port ${port}.*$`)]),
  );
  expect((await join(url)).status).toBe("connected");

  const quiet = { info() {}, warn: expect.fail, error: expect.fail };
  const gateway = new WebTransportGateway(true, { clock: realClock, limits: resolveLimits(), logger: quiet });
  onTestFinished(() => gateway.close());
  gateway.listen({ address: "127.0.0.1", port });
  const http = createHttpServer((_, response) => gateway.answer(response, expect.fail as never));
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close());
  const offer = await offerOf(`http://127.0.0.1:${(http.address() as AddressInfo).port}`);
  expect([offer.port > 0, offer.port === port]).toEqual([true, false]);
});

test("an address's limit counts each player once, by either transport", async () => {
  const { url } = await startServer({ webTransport: true, limits: { connectionsPerAddress: 2 } });
  await untilOn(await join(url), "webtransport");
  const bob = await join(url, { transport: "webtransport" });
  await expect(connect(url, { transport: "webtransport" })).rejects.toMatchObject({
    code: "too-many-connections",
  });
  bob.leave();
  await eventually(() => join(url, { transport: "webtransport" }));
});

test("sessions and sockets that break the rules are closed, and a player is none the worse", async () => {
  const { url, log } = await startServer({ webTransport: true, limits: { handshakeMs: 60_000 } });
  const expectNoHarm = watchForHarm(await join(url));

  const offer = await offerOf(url);
  await (await openSession({ ...offer, ticket: "made-up" })).closed;
  const { session, closed } = await openSession(offer);
  await (await openSession(offer)).closed;
  const stream = await session.createBidirectionalStream();
  await stream.writable.getWriter().write(Uint8Array.of(0xff, 0xff, 0xff, 0xff));
  let reply = "";
  for await (const chunk of stream.readable as any) reply += Buffer.from(chunk);
  expect(reply).toContain('"code":"message-too-large"');
  session.close();
  await closed;

  const streamer = await openSession(await offerOf(url));
  (await streamer.session.createUnidirectionalStream())
    .getWriter()
    .write(Uint8Array.of(1))
    .catch(() => {});
  await streamer.closed;

  const flooder = await openSession(await offerOf(url));
  let isClosed = false;
  void flooder.closed.then(() => (isClosed = true));
  const writer = flooder.session.datagrams.writable.getWriter();
  for (let left = 200_000; left > 0 && !isClosed; left--) await writer.write(Uint8Array.of(0, 0, 0));
  expect(isClosed).toBe(true);

  const [asker, seeker] = [await joinRaw(url), await joinRaw(url)];
  for (const raw of [asker, seeker]) raw.socket.removeAllListeners("message");
  const lastWords = [asker, seeker].map(async ({ socket }) => {
    let text = "";
    socket.on("message", (bytes) => (text += bytes));
    await once(socket, "close");
    return /"refusal":\{"code":"([\w-]+)"/.exec(text)?.[1];
  });
  for (const _ of range(100)) asker.socket.send(Uint8Array.of(ASK));
  seeker.socket.send(Uint8Array.of(POSITION, 99));
  expect(await Promise.all(lastWords)).toEqual(["rate-limit", "malformed"]);

  await expectNoHarm();
  expect(log).toEqual([]);
});
