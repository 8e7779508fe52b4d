import { execFileSync } from "node:child_process";
import { once } from "node:events";
import express from "express";
import { createServer } from "tickwork/server";
import { loadGame } from "tickwork/testing";
import { expect, it, onTestFinished } from "vitest";
import { ByteWriter } from "../../../core/codec/byte-writer.ts";
import { eventsOf, recorderGame } from "../../../host/fixtures/matches.ts";
import type herd from "../fixtures/herd.ts";
import { xAt } from "../fixtures/herd.ts";
import {
  eventually,
  hello,
  join,
  joinRaw,
  openSocket,
  payload,
  startServer,
  watchForHarm,
} from "../fixtures/loopback.ts";
import { adminToken, scrape } from "../fixtures/scrape.ts";
import type { GameServer } from "../game-server.ts";

const roomCounts = (server: unknown) =>
  [...(server as GameServer).workers!.pool!.members].map(({ kind, rooms }) => `${kind} ${rooms.size}`);

it("is one server inside Express: to hooks that count in memory, to metrics and to the devtools", async () => {
  const counts = { admit: 0, join: 0, leave: 0, input: 0 };
  const server = await createServer({
    games: {
      recorder: recorderGame,
      vetted: { entry: recorderGame, hooks: { onInput: () => ++counts.input % 2 === 0 } },
    },
    hooks: {
      admit: () => ++counts.admit > 0,
      onPlayerJoin: () => void counts.join++,
      onPlayerLeave: () => void counts.leave++,
    },
    data: ":memory:",
    workers: 2,
    adminToken,
  });
  const http = express()
    .use((request, response, next) => server.handleRequest(request, response) || next())
    .get("/counts", (_, response) => response.json(counts))
    .listen(0, "127.0.0.1")
    .on(
      "upgrade",
      (request, socket, head) => server.handleUpgrade(request, socket, head) || socket.destroy(),
    );
  onTestFinished(() => server.close().finally(() => http.close()));
  await once(http, "listening");
  const url = `http://127.0.0.1:${http.address().port}`;

  const [ann, bob] = [await join(url, { room: "a" }), await join(url, { room: "b" })];
  const vetted = await join(url, { game: "vetted" });
  const heard = [ann, bob, vetted].map((client) => eventsOf(client));
  for (const client of [ann, bob, vetted]) for (const echo of [1, 2]) client.sendEvent({ echo });
  await eventually(() =>
    expect(heard.map((own) => own.flatMap(({ echo }) => echo ?? []))).toEqual([[1, 2], [1, 2], [2]]),
  );
  expect(roomCounts(server)).toEqual(["light 1", "light 1", "local 1"]);
  expect(server.rooms().map(({ key, peers }) => `${key} ${peers}`)).toEqual(["a 1", "b 1", "main 1"]);

  const received = ann.stats.bytesIn + bob.stats.bytesIn + vetted.stats.bytesIn;
  const ticks = ann.tick + bob.tick + vetted.tick;
  const figures = await scrape(`${url}/tickwork/metrics`);
  expect(figures).toMatchObject({ workers: 2, connections: 3, 'players{game="recorder"}': 2 });
  expect(figures.tick_seconds_count).toBeGreaterThan(ticks);
  expect(figures.sent_bytes_total).toBeGreaterThanOrEqual(received);
  expect(figures.worker_resident_memory_bytes).toBeGreaterThan(0);
  const headers = { Authorization: `Bearer ${adminToken}` };
  await eventually(async () => {
    const measured = await fetch(`${url}/tickwork/devtools/api/measurements?key=b`, { headers });
    expect((await measured.json()).peers).toMatchObject([{ id: bob.id }]);
  });

  await bob.leave();
  expect(await (await fetch(`${url}/counts`)).json()).toEqual({ admit: 3, join: 3, leave: 1, input: 2 });
  await eventually(async () => expect((await scrape(`${url}/tickwork/metrics`)).connections).toBe(2));
});

it("passes a plain socket to its room's worker, relays one that may be within a frame, and closes both with the worker", async () => {
  const { server, url, log } = await startServer({ workers: 1, limits: { connectionsPerAddress: 3 } });
  const passed = await joinRaw(url);
  const relayed = await openSocket(url);
  // After this the main process cannot tell where a frame ends.
  relayed.socket.ping();
  relayed.send(hello());
  await eventually(() => expect(relayed.packets).not.toEqual([]));
  const witness = await join(url);
  const heard = eventsOf(witness);
  passed.send(payload("event", '{"echo":"passed"}'));
  relayed.send(payload("event", '{"echo":"relayed"}'));
  await eventually(() =>
    expect(heard.flatMap(({ echo }) => echo ?? []).sort()).toEqual(["passed", "relayed"]),
  );
  await witness.leave();

  const [worker] = (server as GameServer).workers!.processes;
  process.kill(worker.pid!, "SIGKILL");
  // Only the main process can say why.
  expect([await passed.refusal(), await relayed.refusal()]).toEqual([undefined, "unavailable"]);
  await eventually(() =>
    expect(log).toEqual([expect.stringMatching(/^A worker ended: it was killed \(SIGKILL\)/)]),
  );
  // Neither still counts against the address.
  await eventually(() => Promise.all([joinRaw(url), joinRaw(url)]));
});

it("refuses a hello that is nested too deeply to copy to a worker", async () => {
  const { url, log } = await startServer({ workers: 1 });
  const witness = watchForHarm(await join(url));
  for (const field of ["options", "parting", "unknown"]) {
    const raw = await openSocket(url);
    const json = JSON.stringify({ ...hello().hello, [field]: "@" });
    const deep = json.replace('"@"', "[".repeat(20_000) + "]".repeat(20_000));
    raw.socket.send(new ByteWriter().byte(0).uint(2).string(deep).take());
    expect(await raw.refusal()).toBe("malformed");
  }
  await witness();
  expect(log).toEqual([]);
});

it.runIf(process.platform === "linux")(
  "takes players again after a worker had no descriptor for one",
  async () => {
    const { server, url, log } = await startServer({ workers: 1 });
    const ann = await join(url);
    // Until its watchdog has a thread, a worker needs descriptors for each tick.
    await eventually(() => expect(ann.tick).toBeGreaterThan(150));
    const [{ pid }] = (server as GameServer).workers!.processes;
    const allowFiles = (count: number) => execFileSync("prlimit", [`--pid=${pid}`, `--nofile=${count}:`]);
    allowFiles(3);
    const unlucky = await openSocket(url);
    unlucky.send(hello());
    await unlucky.refusal();
    allowFiles(1024);
    const heard = eventsOf(ann);
    const bob = await joinRaw(url);
    bob.send(payload("event", '{"echo":"bob"}'));
    await eventually(() => expect(heard.map(({ echo }) => echo)).toContain("bob"));
    expect(bob.packets.filter(({ control }) => control?.refusal)).toEqual([]);
    expect(log).toEqual([]);
  },
);

it("gives each of a crowd its own updates, from memory that it uses again", async () => {
  const { url } = await startServer({
    games: { herd: await loadGame(new URL("../fixtures/herd.ts", import.meta.url)) },
    workers: 1,
  });
  const clients = await Promise.all(Array.from({ length: 12 }, () => join<typeof herd>(url)));
  const until = Math.max(...clients.map(({ state }) => state.tick)) + 20;
  await eventually(() => expect(clients.every(({ state }) => state.tick > until)).toBe(true));
  for (const { state, status } of clients) {
    expect([status, state.things.length > 32]).toEqual(["connected", true]);
    expect(state.things.map(({ x }) => x)).toEqual(state.things.map(({ id }) => xAt(id, state.tick)));
  }
});
