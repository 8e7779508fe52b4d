import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Command } from "commander";
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from "jose";
import type { ConnectOptions } from "tickwork/client";
import { type AuthRequest, jwtAuth, type ServerOptions, type User } from "tickwork/server";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  eventually,
  hello,
  join,
  joinRaw,
  openSocket,
  refusalOf,
  startServer,
} from "../../adapters/node/fixtures/loopback.ts";
import { site } from "../../adapters/node/fixtures/site.ts";
import type { State } from "../../adapters/node/fixtures/tally.ts";
import { tallySource } from "../../adapters/node/fixtures/tally-source.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { trustProxyOption } from "../../cli/options.ts";
import { eventsOf, gameFrom, range } from "../../host/fixtures/matches.ts";

async function serve(options: Partial<ServerOptions>, source = tallySource(1)) {
  const started = await startServer({ games: { tally: await gameFrom(source) }, ...options });
  return { ...started, play: (connectOptions?: ConnectOptions) => join<State>(started.url, connectOptions) };
}

describe("authenticate", () => {
  const byToken = {
    authenticate: async ({ token }: { token?: string }) =>
      token ? { id: token, data: { name: `${token}!` } } : undefined,
  };

  it("gives the id and the join's data, and an account's newer connection replaces its older", async () => {
    const { play } = await serve({ hooks: byToken });
    const older = await play({ token: "ann" });
    const newer = await play({ token: () => "ann" });
    await eventually(() => expect(older.error?.code).toBe("replaced"));
    expect([newer.id, newer.state.story]).toEqual([
      "ann",
      [{ kind: "join", id: "ann", data: { name: "ann!" } }],
    ]);
  });

  it("refuses when it returns nothing, throws, or names the server, and tells the client no more", async () => {
    const { play, log, server } = await serve({
      hooks: {
        authenticate: (request) =>
          request.token === "throw"
            ? Promise.reject(new Error("db password"))
            : byToken.authenticate(request),
      },
    });
    for (const token of [undefined, "throw", "@server"]) {
      await expect(play({ token })).rejects.toMatchObject({
        code: "unauthenticated",
        message: expect.not.stringContaining("password"),
      });
    }
    expect([server.rooms(), log.join()]).toEqual([
      [],
      expect.stringMatching(/db password[\s\S]*does not start with @/),
    ]);
  });

  it("lets a player who was playing try again when it throws", async () => {
    const { url, play, log } = await serve({
      hooks: { authenticate: () => Promise.reject(new Error("blip")) },
    });
    await expect(play()).rejects.toMatchObject({ code: "unauthenticated" });
    expect(await refusalOf(url, { roomId: "earlier" })).toBe("unavailable");
    expect(log.join()).toMatch(/authenticate failed.*reconnecting players try again.*blip/);
  });

  it("still guards a game that has hooks of its own", async () => {
    const entry = await gameFrom(tallySource(1));
    const { url } = await startServer({
      hooks: byToken,
      games: { tally: { entry, hooks: { onPlayerJoin() {} } } },
    });
    await expect(join(url)).rejects.toMatchObject({ code: "unauthenticated" });
  });

  it("holds no seat for a socket that closes while it runs", async () => {
    const answers: (() => void)[] = [];
    const authenticate = ({ guestId: id, token }: AuthRequest) =>
      token ? new Promise<User>((resolve) => answers.push(() => resolve({ id }))) : { id };
    const { url, play, server } = await serve({ hooks: { authenticate } }, tallySource(1, "maxPeers: 1"));
    const { acceptor, services } = (server as GameServer).runtime;
    const accept = vi.spyOn(acceptor, "accept");
    const raw = await openSocket(url);
    raw.send(hello({ token: "slow" }));
    await eventually(() => expect(answers).toHaveLength(1));
    raw.socket.close();
    await eventually(() => expect(accept.mock.results[0].value.signal.aborted).toBe(true));
    answers[0]();
    // The store answers in order, so by now it has answered whatever the admission went on to ask.
    for (const _ of range(3)) await services.node.sync(true);
    expect(server.rooms()).toEqual([]);
    expect((await play()).state.story).toHaveLength(1);
  });
});

describe("jwtAuth", () => {
  const secret = "a secret of at least thirty-two characters";
  const sign = (claims: object, key = secret) =>
    new SignJWT({ sub: "ann", ...claims })
      .setProtectedHeader({ alg: "HS256" })
      .sign(new TextEncoder().encode(key));
  const request = (token?: string) => ({ token, guestId: "guest", game: "g", address: "", headers: {} });

  it("takes a sound token, and no other", async () => {
    const authenticate = jwtAuth({ secret, issuer: "us", data: ({ name }) => ({ name }) });
    expect(await authenticate(request(await sign({ iss: "us", name: "Ann", email: "x" })))).toEqual({
      id: "ann",
      data: { name: "Ann" },
    });
    const unsound = [
      await sign({ iss: "us" }, `${secret}!`),
      await sign({ iss: "them" }),
      await sign({ iss: "us", exp: 1 }),
      await sign({ iss: "us", sub: undefined }),
      new UnsecuredJWT({ sub: "ann", iss: "us" }).encode(),
      "garbage",
      undefined,
    ];
    for (const token of unsound) expect(await authenticate(request(token))).toBeUndefined();
    expect(await jwtAuth({ secret, guests: true })(request())).toEqual({ id: "guest" });
  });

  it("allows for an issuer whose clock is ahead, and takes no token that has expired", async () => {
    const authenticate = jwtAuth({ secret });
    const now = Math.floor(Date.now() / 1000);
    expect(await authenticate(request(await sign({ nbf: now + 2 })))).toEqual({ id: "ann" });
    for (const claims of [{ nbf: now + 600 }, { exp: now - 2 }])
      expect(await authenticate(request(await sign(claims)))).toBeUndefined();
  });

  it("logs each reason for a refusal once, and never the token", async () => {
    const { url, log } = await serve({ hooks: { authenticate: jwtAuth({ secret, issuer: "us" }) } });
    const tokens = [await sign({ iss: "them" }), await sign({ iss: "us", nbf: 9e9 })];
    for (const token of [...tokens, ...tokens])
      expect(await refusalOf(url, { token })).toBe("unauthenticated");
    expect(log).toEqual([expect.stringContaining('"iss"'), expect.stringContaining('"nbf"')]);
    for (const token of tokens) expect(log.join()).not.toContain(token.split(".")[2]);
  });

  /** An identity provider. `rotate` gives it a new key, and returns what signs with that. */
  async function startProvider() {
    const provider = { fetches: 0, status: 200, keys: [] as object[] };
    const http = createHttpServer((_, response) => {
      provider.fetches++;
      response.writeHead(provider.status).end(JSON.stringify({ keys: provider.keys }));
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void http.close().closeAllConnections());
    await once(http, "listening");
    const rotate = async (kid?: string) => {
      const { publicKey, privateKey } = await generateKeyPair("ES256");
      provider.keys = [{ ...(await exportJWK(publicKey)), kid }];
      return (claims: object = { aud: "game" }) =>
        new SignJWT({ sub: "ann", ...claims }).setProtectedHeader({ alg: "ES256", kid }).sign(privateKey);
    };
    const jwksUrl = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
    return { provider, rotate, authenticate: jwtAuth({ jwksUrl, audience: "game" }) };
  }

  it("checks a provider's tokens against its key set, and their audience or else their client", async () => {
    const { rotate, authenticate } = await startProvider();
    const token = await rotate();
    for (const claims of [
      { aud: "game" },
      { aud: ["shop", "game"] },
      { client_id: "game", token_use: "access" },
    ])
      expect(await authenticate(request(await token(claims)))).toMatchObject({ id: "ann" });
    for (const claims of [
      { aud: "shop" },
      { aud: "games" },
      { client_id: "shop" },
      { aud: "shop", client_id: "game" },
      {},
    ])
      expect(await authenticate(request(await token(claims)))).toBeUndefined();
    expect(await authenticate(request(await sign({ aud: "game" })))).toBeUndefined();
  });

  it("takes a key that has just been rotated in, under a new id or the same", async () => {
    const { rotate, authenticate } = await startProvider();
    for (const kid of ["one", "two", "two"])
      expect(await authenticate(request(await (await rotate(kid))()))).toMatchObject({ id: "ann" });
  });

  it("fetches the key set only a few times for made-up keys, and has those it cannot judge try again", async () => {
    const { provider, rotate, authenticate } = await startProvider();
    const forged = await (await rotate("made-up"))();
    await rotate("real");
    const outcomes = [];
    for (const _ of range(20)) outcomes.push(await authenticate(request(forged)).catch(({ code }) => code));
    expect([provider.fetches, outcomes[0], outcomes.at(-1)]).toEqual([4, undefined, "unavailable"]);
  });

  it("has a client try again while the key set cannot be had", async () => {
    const { provider, rotate, authenticate } = await startProvider();
    const { play, log } = await serve({ hooks: { authenticate } });
    provider.status = 503;
    const joining = play({ token: await (await rotate())() });
    await eventually(() => expect(log.join()).toContain("key set"));
    provider.status = 200;
    expect((await joining).id).toBe("ann");
  });

  it("refuses a weak set-up", () => {
    for (const options of [{}, { secret: "short" }, { jwksUrl: "http://127.0.0.1" }])
      expect(() => jwtAuth(options)).toThrow("jwtAuth needs");
  });
});

it("asks admit who may make and who may enter, and makes nothing for the refused", async () => {
  const asked: unknown[] = [];
  const { play, server } = await serve({
    hooks: {
      authenticate: ({ token }) => ({ id: token ?? "nobody" }),
      admit: ({ user, key, creating, address }) =>
        Boolean(asked.push([key, creating, address])) && (!creating || user.id === "host"),
    },
  });
  await expect(play()).rejects.toMatchObject({ code: "not-admitted" });
  expect(server.rooms()).toEqual([]);
  await play({ token: "host" });
  await play();
  expect(asked).toEqual([true, true, false].map((creating) => ["main", creating, "127.0.0.1"]));
});

it("lets seated players try again when admit throws during a restart, and no others", async () => {
  let isDown = false;
  const { start, play } = await site({
    hooks: { admit: () => !isDown || Promise.reject(new Error("blip")) },
  });
  const first = await start(tallySource(1));
  const secret = "the secret of a page that is reloaded";
  const ann = await play({ secret });
  await first.server.close();
  isDown = true;
  const { url, log } = await start(tallySource(1));
  await eventually(() => expect(log.join()).toMatch(/admit threw.*with a place try again.*blip/));
  expect([await refusalOf(url, { secret }), await refusalOf(url)]).toEqual(["unavailable", "not-admitted"]);
  isDown = false;
  await eventually(() => expect(ann.status).toBe("connected"));
  expect(ann.state.story).toHaveLength(1);
});

describe("a client's address", () => {
  const headers = { "x-forwarded-for": "192.0.2.9, 192.0.2.1,192.0.2.2", "fly-client-ip": "192.0.2.3" };
  async function arrive(trustProxy: ServerOptions["trustProxy"]) {
    const addresses = new Set<string>();
    const admit = ({ address }: { address: string }) => Boolean(addresses.add(address));
    const { url, log } = await serve({ trustProxy, hooks: { admit } });
    for (const _ of range(2)) await joinRaw(url, {}, headers);
    return [...addresses, ...log];
  }

  it.each([
    [false, "127.0.0.1"],
    [true, "192.0.2.2"],
    [2, "192.0.2.1"],
    ["Fly-Client-IP", "192.0.2.3"],
  ])("under trustProxy %s is %s", async (trustProxy, address) => {
    expect(await arrive(trustProxy)).toEqual([address]);
  });

  it.each([
    [undefined, /one proxy.*--trust-proxy/],
    [4, /4 entries.*--trust-proxy/],
    ["X-Real-IP", /X-Real-IP.*--trust-proxy/],
  ])("under trustProxy %s is the proxy's, and the log says so once", async (trustProxy, advice) => {
    expect(await arrive(trustProxy)).toEqual(["127.0.0.1", expect.stringMatching(advice)]);
  });

  it("is set by a flag that is bare, a count or a header's name", () => {
    const parse = (...words: string[]) =>
      new Command()
        .exitOverride()
        .configureOutput({ writeErr() {} })
        .addOption(trustProxyOption())
        .parse(["--trust-proxy", ...words], { from: "user" })
        .opts().trustProxy;
    expect([parse(), parse("2"), parse("Fly-Client-IP")]).toEqual([true, 2, "Fly-Client-IP"]);
    for (const word of ["dist", "0", "./my-build"]) expect(() => parse(word)).toThrow("before --trust-proxy");
  });
});

it("gives init the options that the server's check returns, and refuses any without a check", async () => {
  const options = (asked: any) => {
    if (asked?.waves > 9) throw new Error("at most 9 waves");
    return { waves: asked?.waves ?? 5 };
  };
  const { play } = await serve({ options });
  await expect(play({ options: { waves: 99 } })).rejects.toMatchObject({
    code: "bad-options",
    message: expect.stringContaining("at most 9"),
  });
  expect((await play({ options: { waves: 3, cheat: true } })).state.opening).toEqual({
    key: "main",
    options: { waves: 3 },
    roster: [],
  });
  expect((await play({ options: { waves: 7 } })).state.opening.options).toEqual({ waves: 3 });
  await expect((await serve({})).play({ options: {} })).rejects.toMatchObject({ code: "bad-options" });
});

it("keeps the places of a roster", async () => {
  const admit = vi.fn((_: unknown) => true);
  const { play, server } = await serve(
    { hooks: { authenticate: ({ token }) => ({ id: token! }), admit } },
    tallySource(1, "maxPeers: 3"),
  );
  const roster = [{ id: "ann", team: 1 }, { id: "bob" }];
  await server.room("tally", "main").create({ roster });
  await play({ token: "stranger" });
  expect(admit).toHaveBeenLastCalledWith(expect.objectContaining({ roster }));
  await expect(play({ token: "another" })).rejects.toMatchObject({ code: "room-full" });
  await Promise.all([play({ token: "ann" }), play({ token: "bob" })]);
});

describe.each(["state", "rollback"])("a spectator (%s)", (sync) => {
  it("takes no place, sends nothing, has its own cap, and can watch a paused room", async () => {
    const { play, server } = await serve(
      { limits: { spectatorsPerRoom: 2 } },
      tallySource(1, `maxPeers: 1, sync: "${sync}"`),
    );
    await expect(play({ spectate: true })).rejects.toMatchObject({ code: "no-such-room" });
    const ann = await play();
    const watcher = await play({ spectate: true });
    const heard = eventsOf(watcher);
    watcher.sendEvent({ n: 0 });
    ann.sendEvent({ say: "hello" });
    ann.leave();
    await eventually(() => expect([heard, server.rooms()[0].status]).toEqual([["hello"], "paused"]));
    const late = await play({ spectate: true });
    await expect(play({ spectate: true })).rejects.toMatchObject({ code: "room-full" });
    expect([late.confirmed.tick, late.confirmed.hash]).toEqual([
      server.rooms()[0].tick,
      watcher.confirmed.hash,
    ]);
    const bob = await play();
    await eventually(() => expect(watcher.confirmed.state.story).toHaveLength(3));
    expect([watcher.confirmed.state.story.at(-1), watcher.confirmed.state.counts]).toEqual([
      { kind: "join", id: bob.id },
      {},
    ]);
  });
});

it("shows a spectator no player's view, even under that player's own account", async () => {
  const source = `export default { tick: () => ({ ann: "secret" }), view: (state, id) => ({ mine: state[id] ?? null }) }`;
  const { play } = await serve({ hooks: { authenticate: () => ({ id: "ann" }) } }, source);
  const [player, watcher] = [await play(), await play({ spectate: true })];
  expect([player.state, watcher.state, player.status]).toEqual([
    { mine: "secret" },
    { mine: null },
    "connected",
  ]);
});
