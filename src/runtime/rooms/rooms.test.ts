import type { HookContext, MatchEnd, ServerOptions } from "tickwork/server";
import { describe, expect, it, vi } from "vitest";
import { eventually, join, refusalOf, startServer } from "../../adapters/node/fixtures/loopback.ts";
import { temporaryFolder } from "../../adapters/node/fixtures/redis.ts";
import type { GameServer } from "../../adapters/node/game-server.ts";
import { TickworkError } from "../../core/errors.ts";
import { gameFrom, storyOf } from "../../host/fixtures/matches.ts";
import { hosted, runnerOf } from "../fixtures/hosted.ts";

async function start(options: Partial<ServerOptions> = {}) {
  const ends: MatchEnd[] = [];
  const hooks = { onMatchEnd: (end: MatchEnd) => void ends.push(end), ...options.hooks };
  const started = await startServer({ ...options, hooks });
  return { ...started, ends, runtime: (started.server as GameServer).runtime };
}

/** The recorder's room "main", stopped by its one player, who has then gone. */
async function startStopped(options: Partial<ServerOptions> = {}) {
  const started = await start(options);
  const ann = await join(started.url);
  ann.sendEvent({ breakIt: true });
  await eventually(() => expect(ann.status).toBe("stopped"));
  ann.leave();
  return started;
}

describe("the author's code", () => {
  it("may check options asynchronously, and refuse them", async () => {
    const game = await gameFrom(`export default { init: ({ options }) => ({ options }), tick: (s) => s }`);
    const options = async (asked: unknown) => asked ?? Promise.reject(new Error("name a map"));
    const { url } = await start({ games: { game }, options });
    await expect(join(url)).rejects.toThrow("name a map");
    await expect(join(url, { find: { kind: "private" } })).rejects.toThrow("name a map");
    expect((await join<any>(url, { options: { map: 2 } })).state).toEqual({ options: { map: 2 } });
  });

  it("is told that onInput cannot be async, and lets nothing through unchecked", async () => {
    const onInput: any = async () => Promise.reject(new Error("no"));
    const { url, log } = await start({ hooks: { onInput } });
    const ann = await join(url);
    ann.sendEvent({ n: 0 });
    await eventually(() => expect(log.join("\n")).toMatch(/onInput must answer at once/));
    expect(ann.state.log.map(({ kind }) => kind)).toEqual(["join"]);
  });

  it("reaches a room through a kept context after it has left memory, but not the next room of that key", async () => {
    const kept: HookContext[] = [];
    const { url, server, runtime, log } = await start({
      hooks: { onPlayerJoin: (ctx) => void kept.push(ctx) },
    });
    (await join(url)).leave();
    const [room] = runtime.rooms();
    room.release();
    await room.gone;
    kept[0].emitServerEvent("Gift", { gold: 1 });
    const bob = await join(url);
    await eventually(() =>
      expect(bob.state.log).toContainEqual(expect.objectContaining({ from: "@server" })),
    );
    await server.room("recorder", "main").end();
    const cat = await join(url);
    kept[0].emitServerEvent("Gift", { gold: 2 });
    for (const n of [0, 1]) await server.room("recorder", "main").send({ n });
    await eventually(() => expect(storyOf(cat.state, "@server")).toEqual([{ n: 0 }, { n: 1 }]));
    expect(log).toEqual([]);
  });
});

describe("the journal", () => {
  it("takes a report that is nested as deep as a tick may make it", async () => {
    const game = await gameFrom(`export default { tick(s = 0, inputs, ctx) {
      let data = 0;
      if (ctx.tick === 0) try { for (;;) { ctx.report(data); data = [data]; } } catch {}
      return s;
    } }`);
    const ids = new Set<string>();
    const { url, log } = await start({ games: { game }, hooks: { onReport: ({ id }) => void ids.add(id) } });
    await join(url);
    await eventually(() => expect(ids.size + log.length).toBeGreaterThan(0));
    expect(log).toEqual([]);
    await eventually(() => expect(ids.size).toBeGreaterThan(64));
  });

  it("takes a room that cannot be saved back to its last commit, and holds up no other", async () => {
    const { url, runtime, log } = await start();
    const ann = await join(url);
    await runtime.services.node.sync();
    const [room] = runtime.rooms();
    vi.spyOn(hosted(runtime).host, "flush").mockImplementation(() => {
      throw new Error("no ink");
    });
    ann.sendEvent({ n: 0 });
    await room.gone;
    ann.sendEvent({ n: 1 });
    await eventually(() => expect(storyOf(ann.state, ann.id)).toEqual(["join", { n: 0 }, { n: 1 }]));
    expect(log).toEqual([expect.stringMatching(/"main" could not be saved.*no ink/)]);
  });

  it("is not filled with a hello's text", async () => {
    const { url } = await start();
    expect(await refusalOf(url, { instance: "x".repeat(60_000) })).toBe("malformed");
  });
});

describe("create", () => {
  it("says yes to only one of two callers", async () => {
    const room = (await start()).server.room("recorder", "final");
    expect((await Promise.all([room.create(), room.create()])).sort()).toEqual([false, true]);
  });

  it("refuses options that cannot be stored, and harms nothing", async () => {
    const { server, log } = await start();
    const room = server.room("recorder", "final");
    await expect(room.create({ options: { stake: 1n } })).rejects.toThrow(/options\.stake/);
    expect([await room.create(), log]).toEqual([true, []]);
  });
});

it("frees a key whose claim was made, though the answer was lost", async () => {
  const { url, runtime } = await start();
  const { store, id } = runtime.services.node;
  await store.claim({ game: "recorder", key: "main" }, id, "lost");
  expect((await join(url)).status).toBe("connected");
});

it("does not turn a player away for good because the machine stalled as the room was made", async () => {
  const { url, runtime } = await start();
  vi.spyOn(runnerOf(runtime).services, "guard").mockImplementationOnce(() => {
    throw new TickworkError("interrupted", "stalled");
  });
  expect((await join(url)).status).toBe("connected");
});

it("logs no error for a player who returns once a stopping server has closed its store", async () => {
  const { url, runtime, log } = await start({ data: temporaryFolder() });
  // The sockets stay open after this, for as long as the workers take to exit.
  await runtime.stop();
  expect([await refusalOf(url, { roomId: "earlier" }), log]).toEqual(["unavailable", []]);
});

it("does not run a room that cannot be resumed again at each sweep", async () => {
  const { server, runtime } = await start();
  const [rooms, { clock, node }] = [runtime.game("recorder"), runtime.services];
  const { records } = runnerOf(runtime).services;
  await server.room("recorder", "main").create();
  const [live] = runtime.rooms();
  live.release();
  await live.gone;
  const decode = vi.spyOn(records, "decode").mockImplementation(() => {
    throw new TickworkError("damaged", "torn");
  });
  rooms.wake("main");
  await rooms.settle();
  await node.sync();
  const now = vi.spyOn(clock, "now").mockReturnValue(clock.now() + 5000);
  rooms.wake("main");
  now.mockRestore();
  await rooms.settle();
  expect(decode).toHaveBeenCalledTimes(1);
});

describe("a stopped room", () => {
  it("leaves memory once nobody asks for it, and not before", async () => {
    const { server, url, runtime } = await startStopped({ emptyTimeoutMs: 1e6 });
    const { clock } = runtime.services;
    const room = hosted(runtime);
    const phaseAfter = (waitMs: number) => {
      const write = room.takeWrite(clock.now() + waitMs, false);
      return [room.host.phase, write?.wakeAtMs];
    };
    expect(await refusalOf(url)).toBe("room-stopped");
    expect(phaseAfter(20_000)[0]).toBe("stopped");
    // Nor is it woken only to fail again.
    const [phase, wakeAtMs] = phaseAfter(31_000);
    expect([phase, Number(wakeAtMs) > clock.now() + 60_000]).toEqual(["closed", true]);
    await eventually(() => expect(server.rooms()).toEqual([]));
  });

  it("gives its result, null, when it is ended", async () => {
    const { server, ends, runtime } = await startStopped();
    const { id: roomId } = runtime.rooms()[0];
    await server.room("recorder", "main").end();
    await eventually(() => expect(ends).toMatchObject([{ key: "main", result: null, roomId }]));
  });
});

describe("end", () => {
  it("sends the state of the closing tick, whatever the send rate", async () => {
    const game = await gameFrom(
      `export default { sendRate: 1, tick: (s = "open", inputs) => (inputs[0]?.kind === "closing" ? "closed" : s) }`,
    );
    const { server, url } = await start({ games: { game } });
    const ann = await join<any>(url);
    await server.room("game", "main").end();
    await eventually(() => expect(ann.error?.code).toBe("ended"));
    expect(ann.state).toBe("closed");
  });

  it("ends a room that stops instead of closing", async () => {
    const game = await gameFrom(`export default { tickRate: 240, tick() { throw new Error("broken"); } }`);
    const { server, ends } = await start({ games: { game } });
    const room = server.room("game", "main");
    await room.create();
    await room.end();
    await eventually(() => expect(ends).toMatchObject([{ result: null }]));
  });

  it("gives the result of a room that cannot be resumed", async () => {
    const { server, runtime, ends } = await start();
    const room = server.room("recorder", "main");
    await room.create();
    const [live] = runtime.rooms();
    live.release();
    await live.gone;
    vi.spyOn(runnerOf(runtime).services.records, "decode").mockImplementation(() => {
      throw new TickworkError("damaged", "torn");
    });
    await room.end();
    await eventually(() => expect(ends).toMatchObject([{ result: null, roomId: live.id }]));
  });

  it("does not take a store's failure for a room that cannot run", async () => {
    const { server, runtime } = await start();
    const room = server.room("recorder", "main");
    await room.create();
    vi.spyOn(runtime.game("recorder"), "open").mockRejectedValueOnce(
      new TickworkError("store-failed", "away"),
    );
    await expect(room.end()).rejects.toThrow("away");
    expect(await room.create()).toBe(false);
  });
});
