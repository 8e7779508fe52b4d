import { setTimeout as sleep } from "node:timers/promises";
import { type ConnectOptions, createClient, listRooms } from "tickwork/client";
import { describe, expect, it, onTestFinished } from "vitest";
import { cutOff } from "../../adapters/node/fixtures/crash.ts";
import { eventually, hello, join, openSocket, refusalOf } from "../../adapters/node/fixtures/loopback.ts";
import { redisPath } from "../../adapters/node/fixtures/redis.ts";
import type { State } from "../../adapters/node/fixtures/tally.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { networkOf } from "../../adapters/node/network-of.ts";
import { resolveLimits } from "../../core/protocol/limits.ts";
import { range } from "../../host/fixtures/matches.ts";
import { AddressLimiter } from "../admission/address-limiter.ts";
import {
  authenticate,
  connected,
  LISTED,
  PRIVATE,
  QUEUE,
  QUICK,
  rosterOf,
  serve,
} from "./fixtures/served.ts";

describe.each(redisPath ? (["sqlite", "redis"] as const) : (["sqlite"] as const))(
  "two nodes on %s",
  (kind) => {
    it("fill rooms with a crowd that comes at once, and list what is listed", async () => {
      const { play, rooms, nodes } = await serve(kind);
      const crowd = await Promise.all(range(20).map((n) => play(QUICK, n)));
      expect(rooms().map(({ peers }) => peers)).toEqual([4, 4, 4, 4, 4]);
      expect(new Set(crowd.map(({ room }) => room)).size).toBe(5);

      // One node has more rooms than the other, so some of these are made after a redirect.
      const hosts = await Promise.all(
        [PRIVATE, PRIVATE, LISTED, LISTED].map((find, n) => play({ ...find, options: { n } })),
      );
      expect(hosts.map(({ state }) => state.opening.options)).toEqual(range(4).map((n) => ({ n })));
      expect((await play({ room: hosts[0].room, create: false }, 1)).room).toBe(hosts[0].room);
      await eventually(async () => expect(await listRooms(nodes[1].url)).toHaveLength(7));
      expect(await listRooms(nodes[1].url, { open: true, where: { n: { max: 2 } } })).toEqual([
        { key: hosts[2].room, peers: 1, maxPeers: 4, options: { n: 2 } },
      ]);
      if (kind === "redis") expect(nodes[1].server.rooms().length).toBeGreaterThan(0);
    });

    it("give each player in the queue one match, with the roster", async () => {
      const { play, rooms } = await serve(kind, { queue: { size: 2, widenPerSecond: 0 } });
      const players = await Promise.all(
        range(12).map((n) => play({ ...QUEUE, token: `p${n} ${(n >> 1) * 500 + n}` }, n)),
      );
      expect(players.map(rosterOf)).toEqual(range(12).map((n) => [`p${n & ~1}`, `p${n | 1}`].sort()));
      expect(rooms().map(({ peers }) => peers)).toEqual([2, 2, 2, 2, 2, 2]);
      expect(players[3].state.opening.roster).toContainEqual({ id: "p3", data: { rating: 503 } });
    });

    it("let others at a guesser's address make private rooms and reload into their seats, and log it", async () => {
      const { play, nodes } = await serve(kind, { limits: { wrongCodesPerAddressPerMinute: 1 } });
      const { room } = await play({ ...PRIVATE, token: "ann" });
      await play({ room, create: false, token: "bob" });
      for (const { url, server, log } of nodes) {
        await (server as GameServer).runtime.services.node.sync();
        for (const _ of range(3)) await refusalOf(url, { room: "BBBB-BBBB", create: false });
        expect(await refusalOf(url, { room, create: false, token: "eve" })).toBe("too-many-guesses");
        expect(log).toEqual([
          expect.stringMatching(/127\.0\.0\.1.*wrongCodesPerAddressPerMinute.*--trust-proxy/),
        ]);
      }
      for (const n of range(2)) {
        expect((await play({ ...PRIVATE, room, token: "ann" }, n)).room).toBe(room);
        expect((await play({ room: room.toLowerCase(), create: false, token: "bob" }, n)).room).toBe(room);
        expect((await play(PRIVATE, n)).room).not.toBe(room);
      }
    });

    it("let only its roster play in a queue's room, wherever it moves, and tell admit who that is", async () => {
      const rosters = new Set<string>();
      const { play, nodes, rooms } = await serve(kind, {
        queue: { size: 2 },
        hooks: {
          authenticate,
          admit: ({ roster }) => Boolean(rosters.add(`${roster.map(({ id }) => id).sort()}`)),
        },
      });
      const players = await Promise.all(["ann", "bob"].map((token, n) => play({ ...QUEUE, token }, n)));
      const { room } = players[0];
      await expect(play({ room, token: "eve" })).rejects.toMatchObject({ code: "not-admitted" });
      for (const player of players) player.leave();
      await eventually(() => expect(rooms()[0].status).toBe("paused"));
      for (const { server } of nodes) (server as GameServer).runtime.rooms().at(0)?.release();
      await eventually(() => expect(rooms()).toEqual([]));
      await expect(play({ room, token: "eve" }, 1)).rejects.toMatchObject({ code: "not-admitted" });
      await play({ room, token: "ann" });
      await play({ room, token: "eve", spectate: true });
      expect([...rosters]).toEqual(["ann,bob"]);
    });

    it("keep a match whose node dies between making it and telling anyone", async () => {
      const { nodes, wait, rooms } = await serve(kind, { queue: { size: 2 } });
      const { runtime } = nodes[0].server as GameServer;
      const namespace = () =>
        (nodes[1].server as GameServer).runtime.services.node.store.readEntries("queue/tally");
      const links: unknown[] = [];
      const accept = runtime.acceptor.accept.bind(runtime.acceptor);
      runtime.acceptor.accept = (link, arrival) =>
        accept({ bufferedBytes: 0, send() {}, close: () => void links.push(link) }, arrival);
      for (const token of ["bob", "cat"])
        (await openSocket(nodes[0].url)).send(hello({ ...QUEUE, room: "", token }));
      await eventually(() => expect(links).toHaveLength(2));
      const { key } = JSON.parse((await namespace()).find(({ id }) => id === "bob")!.json);
      await cutOff(nodes[0].server);

      const stranger = await wait({ token: "dan" }, 1);
      const [bob, cat] = await Promise.all(
        ["bob", "cat"].map((token) => join<State>(nodes[1].url, { ...QUEUE, token })),
      );
      expect([bob.room, cat.room, rosterOf(bob), stranger.status, rooms().length]).toEqual([
        key,
        key,
        ["bob", "cat"],
        "connecting",
        1,
      ]);
    });
  },
);

it.runIf(redisPath).each(["stops", "dies"])(
  "moves the waiting to another node when theirs %s, with their time",
  async (end) => {
    const { nodes, wait, play } = await serve("redis", { queue: { size: 2 } });
    await (nodes[0].server as GameServer).runtime.services.node.sync(true);
    const ann = await wait({ token: "ann" });
    await sleep(400);
    await (end === "stops" ? nodes[0].server.close() : cutOff(nodes[0].server));
    const heard = ann.news.length;
    await eventually(() => expect(ann.news.length).toBeGreaterThan(heard));
    expect(ann.news[heard].waitedMs).toBeGreaterThan(ann.news[0].waitedMs + 400);
    if (end === "dies") return;
    const bob = await play({ ...QUEUE, token: "bob" }, 1);
    await connected(ann);
    expect([ann.room, rosterOf(ann)]).toEqual([bob.room, ["ann", "bob"]]);
  },
);

describe("a private code", () => {
  it("is taken as people type it, and never listed or given to quick match", async () => {
    const { play, url } = await serve("alone");
    const { room } = await play(PRIVATE);
    expect(room).toMatch(/^[2-9B-Z]{4}-[2-9B-Z]{4}$/);
    for (const typed of [` ${room.toLowerCase()}\n`, room.replace("-", ""), room.replace("-", " – ")])
      expect((await play({ room: typed, create: false })).room).toBe(room);
    const other = await play(QUICK);
    await eventually(async () => expect((await listRooms(url)).map(({ key }) => key)).toEqual([other.room]));
  });

  it("cannot be tried past the limit, except by a player who is coming back", async () => {
    const { play, url, nodes } = await serve("alone", { limits: { wrongCodesPerAddressPerMinute: 3 } });
    const host = await play(PRIVATE);
    const wrong = await Promise.all(
      range(6).map((n) => refusalOf(url, { room: `bbbb bbb${n + 2}`, create: false })),
    );
    expect(wrong.sort()).toEqual([...Array(3).fill("no-such-room"), ...Array(3).fill("too-many-guesses")]);
    for (const way of [{ create: false }, {}, { spectate: true }])
      expect(await refusalOf(url, { room: host.room, ...way })).toBe("too-many-guesses");
    // A search that names a code goes on as it would after a wrong one.
    expect((await play({ ...PRIVATE, room: host.room })).room).not.toBe(host.room);
    await play(QUICK);
    const statuses: string[] = [];
    host.on("status", (status) => statuses.push(status));
    (nodes[0].server as GameServer).runtime.game("tally").rooms.get(host.room)!.release();
    await eventually(() => expect(statuses).toEqual(["reconnecting", "connected"]));
  });

  it("counts one IPv6 network as one address", () => {
    const book = new AddressLimiter(resolveLimits({ wrongCodesPerAddressPerMinute: 1 }), () => {}, networkOf);
    const addresses = [
      "2001:db8::1",
      "2001:0DB8:0:0:ffff::2",
      "2001:db8:0:1::1",
      "::ffff:192.0.2.1",
      "::ffff:192.0.2.2",
    ];
    expect(addresses.map((address) => book.tryCode(address, false, 0))).toEqual([
      true,
      false,
      true,
      true,
      true,
    ]);
  });
});

describe("quick match", () => {
  it("takes the fullest room that fits, and a place that has come free", async () => {
    const { play, url, nodes } = await serve("alone");
    const dunes = await play({ ...QUICK, options: { map: "dunes", stake: 5 } });
    const docks = await play({ ...QUICK, options: { map: "docks", stake: 5 } });
    const same = await play({ ...QUICK, options: { stake: 5, map: "docks" } });
    const any = await play({ find: { kind: "quick", where: { stake: { min: 1 } } } });
    const picky = await play({ find: { kind: "quick", where: { map: ["dunes", "moon"] } } });
    const odd = await play({ find: { kind: "quick", where: JSON.parse('{ "__proto__": 1 }') } });
    expect([same.room, any.room, picky.room, odd.state.story.length]).toEqual([
      docks.room,
      docks.room,
      dunes.room,
      1,
    ]);
    await play({ room: docks.room });
    same.leave();
    await eventually(async () =>
      expect(await listRooms(url, { where: { map: "docks" } })).toMatchObject([{ peers: 3 }]),
    );
    const { store } = (nodes[0].server as GameServer).runtime.services.node;
    await eventually(async () => expect(await store.readEntries("holds/tally", same.id)).toEqual([]));
    expect((await play({ ...QUICK, options: { map: "docks", stake: 5 } })).room).toBe(docks.room);
  });

  it.runIf(redisPath)("passes over rooms that turn the player away, on whichever node, unseen", async () => {
    const shut = new Set<string>();
    const { play, url } = await serve("redis", {
      hooks: { authenticate, admit: ({ key }) => !shut.has(key) },
    });
    const hosts = await Promise.all(range(4).map((n) => play(LISTED, n)));
    await eventually(async () => expect(await listRooms(url)).toHaveLength(4));
    const keys = hosts.map(({ room }) => room).sort();
    for (const key of keys.slice(0, 3)) shut.add(key);
    const statuses: string[] = [];
    const client = createClient(url, QUICK);
    onTestFinished(client.leave);
    client.on("status", (status) => statuses.push(status));
    await connected(client);
    expect([client.room, statuses]).toEqual([keys[3], ["connected"]]);
  });

  it("gives a player who asks again the room that is held for it, though that is not listed yet", async () => {
    const asked: string[] = [];
    const admit = ({ key }: { key: string }) => asked.push(key) > 1 || new Promise<boolean>(() => {});
    const { play, url } = await serve("alone", { hooks: { authenticate, admit } });
    (await openSocket(url)).send(hello({ ...QUICK, room: "", token: "ann" }));
    await eventually(() => expect(asked).toHaveLength(1));
    expect((await play({ ...QUICK, token: "ann" })).room).toBe(asked[0]);
  });

  it("goes on to another room when the one that it was sent to has filled", async () => {
    const { play } = await serve("alone");
    const [{ room }] = await Promise.all(range(4).map(() => play(QUICK)));
    expect((await play({ ...QUICK, room })).room).not.toBe(room);
  });

  it("keeps to the limit on new rooms, and to admit", async () => {
    const asked: unknown[] = [];
    const { play, url } = await serve("alone", {
      limits: { newRoomsPerAddressPerMinute: 2 },
      hooks: { admit: ({ creating, find }) => Boolean(asked.push(find)) && (!creating || find === "quick") },
    });
    await expect(play(PRIVATE)).rejects.toMatchObject({ code: "not-admitted" });
    await expect(play({})).rejects.toMatchObject({ code: "not-admitted" });
    await play(QUICK);
    await play(QUICK);
    expect(await refusalOf(url, { ...QUICK, room: "", options: 1 })).toBe("too-many-rooms");
    expect(asked).toEqual(["private", undefined, "quick", undefined]);
  });
});

it("names what is wrong with a search, a query or a queue", async () => {
  const { play, url, nodes } = await serve("alone", { queue: { size: 2 } });
  const mistakes: [unknown, string][] = [
    [{ find: "quick" }, "find: Expected { kind"],
    [{ find: { kind: "queue", rating: 3000 } }, "rating"],
    [{ find: { kind: "quick", where: { a: { b: 1 } } } }, "find.where"],
    [{ find: { kind: "queue", party: { key: "our secret", size: 3 } } }, "at most 2"],
    [{ ...QUICK, room: "main" }, "cannot go with `room`"],
  ];
  for (const [options, text] of mistakes)
    await expect(play(options as ConnectOptions)).rejects.toMatchObject({
      code: "bad-search",
      message: expect.stringContaining(text),
    });
  await expect(listRooms(url, { limit: 0 })).rejects.toMatchObject({ code: "bad-search" });
  await expect(listRooms(url, { game: "chess" })).rejects.toMatchObject({ code: "unknown-game" });
  expect((await fetch(`${url}/tickwork/rooms?where={`)).status).toBe(400);
  await nodes[0].server.close();
  await expect(listRooms(url)).rejects.toMatchObject({ code: "unreachable" });
  await expect(serve("alone", { queue: { size: 5 } })).rejects.toThrow("maxPeers is 4");
  await expect(serve("alone", { queue: { teams: 3 } })).rejects.toThrow("3 equal teams");
  await expect((await serve("alone")).play(QUEUE)).rejects.toThrow("has no queue");
  const unrated = await serve("alone", { queue: { rating: () => Number.NaN } });
  await expect(unrated.play(QUEUE)).rejects.toMatchObject({ code: "not-admitted" });
  expect(unrated.nodes[0].log.join()).toContain("finite number");
});

it("lists rooms only to those whom authenticate accepts, from any origin", async () => {
  const { url } = await serve("alone", {
    hooks: { authenticate: ({ token }) => (token === "Zoë 100%" ? { id: "zoe" } : null) },
  });
  await expect(listRooms(url)).rejects.toMatchObject({ code: "unauthenticated" });
  expect(await listRooms(url, { token: () => "Zoë 100%" })).toEqual([]);
  const { headers } = await fetch(`${url}/tickwork/rooms`, { method: "OPTIONS" });
  expect([headers.get("access-control-allow-origin"), headers.get("access-control-allow-headers")]).toEqual([
    "*",
    "Authorization",
  ]);
});
