import { setTimeout as sleep } from "node:timers/promises";
import type { ServerOptions } from "tickwork/server";
import { describe, expect, it, vi } from "vitest";
import { bank, lootSource, type Purses } from "../../adapters/node/fixtures/bank.ts";
import { cutOff } from "../../adapters/node/fixtures/crash.ts";
import {
  eventually,
  hello,
  join,
  joinRaw,
  openSocket,
  payload,
  refusalOf,
  startServer,
} from "../../adapters/node/fixtures/loopback.ts";
import { redisPath, startRedis } from "../../adapters/node/fixtures/redis.ts";
import { site } from "../../adapters/node/fixtures/site.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { gameFrom, range } from "../../host/fixtures/matches.ts";
import { hosted } from "../fixtures/hosted.ts";

async function serve(options: Partial<ServerOptions> = {}, members?: string) {
  const saves = bank();
  const games = { loot: await gameFrom(lootSource(members)) };
  const start = () => startServer({ games, hooks: saves.hooks, graceMs: 60_000, ...options });
  const started = await start();
  return { ...saves, ...started, start, runtime: (started.server as GameServer).runtime };
}

const enter = (url: string, token: string, room: string) => join<Purses>(url, { token, room });

async function loot(url: string, token: string, room: string, amount = 100) {
  const client = await enter(url, token, room);
  const before = client.confirmed.state.gold[token];
  client.sendEvent({ loot: amount });
  await eventually(() => expect(client.confirmed.state.gold[token]).toBe(before + amount));
  return client;
}

/** A tab that loots 100 and is closed, which says no goodbye. */
async function lootAndClose(url: string, token: string, room: string) {
  const raw = await joinRaw(url, { token, room });
  raw.send(payload("event", '{"loot":100}'));
  await eventually(() => expect(raw.packets.some(({ receipt }) => receipt?.durable === 1)).toBe(true));
  raw.socket.terminate();
}

const goldOn = async (url: string, token: string, room: string) =>
  (await enter(url, token, room)).confirmed.state.gold[token];

describe.each(["state", "rollback"])("a join carries what its account's leave saved (%s)", (sync) => {
  it.each(["town", "cave"])("from the cave straight to the %s", async (next) => {
    const { url } = await serve({}, `sync: "${sync}", maxPeers: 20`);
    const carried = await Promise.all(
      range(8).map(async (n) => {
        void (await loot(url, `p${n}`, "cave")).leave();
        return goldOn(url, `p${n}`, next);
      }),
    );
    expect(carried).toEqual(Array(8).fill(100));
  });
});

describe("a join", () => {
  it.each(['sync: "rollback"', "tickRate: 2"])(
    "goes ahead, with one load, beside a seat in use (%s)",
    async (members) => {
      const { url, loads } = await serve({}, members);
      const [first] = [await enter(url, "ann", "cave"), await enter(url, "ann", "town")];
      expect([first.status, loads]).toEqual(["connected", ["ann", "ann"]]);
    },
  );

  it("waits for a stopped room, which the log names, until that is ended", async () => {
    const { url, runtime, server, log } = await serve({ limits: { handshakeMs: 1000 } });
    await loot(url, "ann", "cave");
    hosted(runtime).host.abort(new Error("bug"), runtime.services.clock.now());
    expect(await refusalOf(url, { token: "ann", room: "town" })).toBe("unavailable");
    expect(log.at(-1)).toMatch(/waiting for loot room "cave".*end it/);
    await server.room("loot", "cave").end();
    expect((await enter(url, "ann", "town")).status).toBe("connected");
  });

  it("waits for a goodbye that is still on its way, behind other messages", async () => {
    const { url, runtime } = await serve();
    const accept = runtime.acceptor.accept.bind(runtime.acceptor);
    let delayMs = 0;
    vi.spyOn(runtime.acceptor, "accept").mockImplementationOnce((link, arrival) => {
      const handshake = accept(link, arrival);
      const late = (run: (nowMs: number) => void) =>
        setTimeout(() => run(runtime.services.clock.now()), delayMs);
      return {
        receive: (packet) => late((nowMs) => handshake.receive(packet, nowMs)),
        closed: () => late((nowMs) => handshake.closed(nowMs)),
      };
    });
    const ann = await loot(url, "ann", "cave");
    delayMs = 400;
    ann.sendEvent({ loot: 5 });
    await sleep(100);
    void ann.leave();
    expect(await goldOn(url, "ann", "town")).toBe(105);
  });

  it("loads again if the save came and went while authenticate ran", async () => {
    const saves = bank();
    let slowMs = 0;
    const authenticate: typeof saves.hooks.authenticate = async (request) => {
      const user = await saves.hooks.authenticate(request);
      await sleep(slowMs);
      return user;
    };
    const { url } = await serve({ hooks: { ...saves.hooks, authenticate } });
    const ann = await loot(url, "ann", "cave");
    slowMs = 400;
    void ann.leave();
    expect(await goldOn(url, "ann", "town")).toBe(100);
  });

  it("does not wait out the grace time of a tab that was closed", async () => {
    const { url } = await serve();
    await lootAndClose(url, "ann", "cave");
    expect(await goldOn(url, "ann", "town")).toBe(100);
  });

  it("waits for the last reports of a room that has ended", async () => {
    const { url } = await serve();
    const ann = await loot(url, "ann", "cave");
    ann.sendEvent({ end: true });
    await new Promise((resolve) => ann.on("status", resolve));
    expect(await goldOn(url, "ann", "town")).toBe(100);
  });

  it("waits for a leave from another game, and so does a place in the queue", async () => {
    const entry = await gameFrom(lootSource());
    const ratings: unknown[] = [];
    const queue = { size: 1, rating: ({ data }: any) => ratings.push(data.gold) };
    const { url } = await serve({ games: { loot: entry, arena: { entry, queue } } });
    void (await loot(url, "ann", "cave")).leave();
    const ann = await join<Purses>(url, { game: "arena", token: "ann", find: { kind: "queue" } });
    expect([ratings, ann.state.gold.ann]).toEqual([[100], 100]);
  });

  it("is told to try again while its own save fails, and holds up nobody else", async () => {
    const { url, failing } = await serve({ limits: { handshakeMs: 1500 } });
    const [ann, bob] = [await loot(url, "ann", "cave"), await loot(url, "bob", "cave")];
    failing.add("ann");
    void ann.leave();
    const raw = await openSocket(url);
    raw.send(hello({ token: "ann", room: "town" }));
    expect(await raw.refusal()).toBe("unavailable");
    expect(raw.packets[0].control?.refusal).toMatchObject({
      message: expect.stringContaining("saved"),
      retryAfterMs: expect.any(Number),
    });
    void bob.leave();
    expect(await goldOn(url, "bob", "town")).toBe(100);
    failing.clear();
    expect(await goldOn(url, "ann", "town")).toBe(100);
  });

  it("leaves an account in the room that it is still playing in, also through a restart", async () => {
    const { hooks, gold } = bank();
    const { start, play } = await site({ hooks });
    const first = await start(lootSource());
    const clients = [await play({ token: "ann", room: "cave" }), await play({ token: "ann", room: "town" })];
    const statuses: string[] = [];
    for (const client of clients) client.on("status", (status) => statuses.push(status));
    await first.server.close();
    await start(lootSource());
    await play({ token: "ann", room: "inn" });
    await eventually(() =>
      expect(statuses).toEqual(["reconnecting", "reconnecting", "connected", "connected"]),
    );
    expect([...gold]).toEqual([]);
  });

  it("loads once, and leaves nothing in the store for long, when there is nothing to wait for", async () => {
    const { url, loads, runtime, gold } = await serve({ limits: { handshakeMs: 500 } }, "maxPeers: 1");
    const ann = await loot(url, "ann", "cave");
    await expect(enter(url, "bob", "cave")).rejects.toMatchObject({ code: "room-full" });
    void ann.leave();
    const { store } = runtime.services.node;
    await eventually(() => expect(gold.get("ann")).toBe(100));
    for (const id of ["ann", "bob"])
      await eventually(async () => expect(await store.readEntries(`seats/${id}`)).toEqual([]));
    expect(loads).toEqual(["ann", "bob"]);
  });

  it.each(["authenticate", "onReport"])("costs nothing on a server with only %s", async (name) => {
    const hooks = { [name]: bank().hooks[name as "onReport"] };
    const { url, runtime, server } = await serve({
      hooks,
      games: { any: await gameFrom("export default { tick: () => ({}) }") },
    });
    const { node } = runtime.services;
    const calls: string[] = [];
    const get =
      (store: any, method: string) =>
      (...given: unknown[]) => {
        calls.push(JSON.stringify([method, given]));
        return store[method](...given);
      };
    Object.assign(node, { store: new Proxy(node.store, { get }) });
    void (await enter(url, "ann", "cave")).leave();
    await enter(url, "ann", "town");
    await server.close();
    expect(calls.join()).toContain("commit");
    expect(calls.filter((call) => /seat|countReports/.test(call))).toEqual([]);
  });

  it("waits for a leave that a crash kept from running, and for a save that it cut short", async () => {
    const { hooks, failing } = bank();
    const { start } = await site({ hooks, graceMs: 60_000 });
    const { url, server, log } = await start(lootSource());
    await lootAndClose(url, "ann", "cave");
    failing.add("bob");
    void (await loot(url, "bob", "mine")).leave();
    await eventually(() => expect(log.join()).toContain("onReport failed"));
    await cutOff(server);
    await (server as GameServer).runtime.services.outbox.stop();
    failing.clear();
    await start(lootSource());
    expect(await Promise.all(["ann", "bob"].map((id) => goldOn(url, id, "town")))).toEqual([100, 100]);
  });

  it.runIf(redisPath)("waits for a leave on another node, and not for a player who stays there", async () => {
    const { url, start, server, gold } = await serve({ redis: (await startRedis()).url });
    const other = await start();
    await server.room("loot", "cave").create();
    await other.server.room("loot", "town").create();
    const [ann, bob] = [await loot(url, "ann", "cave"), await loot(url, "bob", "cave")];
    await lootAndClose(url, "cat", "cave");
    void ann.leave();
    const carried = await Promise.all(["ann", "bob", "cat"].map((id) => goldOn(other.url, id, "town")));
    expect([carried, bob.status, gold.has("bob")]).toEqual([[100, 0, 100], "connected", false]);
    expect([server, other.server].map((node) => node.rooms().map(({ key }) => key))).toEqual([
      ["cave"],
      ["town"],
    ]);
  });
});

describe("the grace time of a player who never returns runs out, though nobody asks for its room,", () => {
  it.each(["a restart", "a crash", "an upgrade from format 1"])("after %s", async (event) => {
    const { hooks, gold } = bank();
    const { start, database } = await site({ hooks });
    const first = await start(lootSource());
    // After a crash a room that a client made is taken up too, to be deleted if it is unused.
    await first.server.room("tally", "mine").create();
    await lootAndClose(first.url, "ann", "cave");
    void (await loot(first.url, "bob", "mine")).leave();
    await eventually(() => expect(gold.has("bob")).toBe(true));
    await (event === "a crash" ? cutOff(first.server) : first.server.close());
    if (event.includes("format 1")) database().exec("UPDATE rooms SET wake_at = NULL; DELETE FROM slips");
    const { server } = await start(lootSource(), { graceMs: 200 });
    await eventually(() => expect(gold.get("ann")).toBe(100));
    expect(server.rooms().map(({ key }) => key)).toEqual(["cave"]);
  });

  it.runIf(redisPath)("on another node, when its own stops", async () => {
    const redis = (await startRedis()).url;
    const first = await serve({ redis });
    await lootAndClose(first.url, "ann", "cave");
    const { gold } = await serve({ redis, graceMs: 200 });
    await first.server.close();
    await eventually(() => expect(gold.get("ann")).toBe(100));
  });
});
