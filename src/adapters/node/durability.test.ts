import { setTimeout as sleep } from "node:timers/promises";
import type { MatchEnd } from "tickwork/server";
import { describe, expect, it, vi } from "vitest";
import { eventsOf, gameFrom, range, skirmishGame } from "../../host/fixtures/matches.ts";
import { hosted } from "../../runtime/fixtures/hosted.ts";
import type { RoomWrite } from "../../runtime/store.ts";
import { eventually, startServer } from "./fixtures/loopback.ts";
import { temporaryFolder } from "./fixtures/redis.ts";
import { kinds, site } from "./fixtures/site.ts";
import type { State } from "./fixtures/tally.ts";
import { tallySource } from "./fixtures/tally-source.ts";
import type { GameServer } from "./game-server.ts";

describe("a restart", () => {
  it("loses nothing: players return by themselves, with their ids and every event, to the very next tick", async () => {
    const { start, play } = await site();
    const first = await start(tallySource(1));
    const [ann, bob] = [await play(), await play()];
    const [ticks, heard] = [[] as number[], eventsOf(bob)];
    ann.on("state", (_, tick) => ticks.push(tick));
    for (const n of range(300)) ann.sendEvent({ n, say: n });
    await eventually(() => expect(ann.state.counts[ann.id]).toBeGreaterThan(0));
    await first.server.close();
    await eventually(() => expect(ann.status).toBe("reconnecting"));
    const lastTick = ann.tick;
    await start(tallySource(1));
    await eventually(() => expect([ann.state.counts[ann.id], heard]).toEqual([300, range(300)]));
    expect([ann.state.mistakes, kinds(ann.state)]).toEqual([0, ["join", "join"]]);
    expect(ticks.every((tick, index) => index === 0 || tick > ticks[index - 1])).toBe(true);
    expect(ann.tick).toBeGreaterThan(lastTick);
  });

  it("keeps the last words and the goodbye of a player who left just before", async () => {
    const { start, play } = await site();
    const source = tallySource(1, "tickRate: 2");
    const first = await start(source);
    const ann = await play();
    ann.sendEvent({ n: 0 });
    ann.leave();
    await eventually(() => expect(first.server.rooms()[0].peers).toBe(0));
    await first.server.close();
    await start(source);
    const bob = await play();
    await eventually(() =>
      expect(bob.state.story).toContainEqual({ kind: "leave", id: ann.id, reason: "left" }),
    );
    expect(bob.state.counts).toEqual({ [ann.id]: 1 });
  });

  it.each(["while the server is away", "as the room is handed over", "just before a crash"])(
    "gets the last words of a player who leaves %s",
    async (moment) => {
      const { start, play } = await site();
      const { server, runtime } = await start(tallySource(1));
      const [ann, bob] = [await play(), await play()];
      const { node } = runtime.services;
      await node.sync();
      const room = hosted(runtime);
      // Nothing more is committed until the test says so.
      const takeWrite = vi.spyOn(room, "takeWrite").mockReturnValue(undefined);
      if (moment !== "just before a crash") room.lifecycle.release();
      const stop = () => {
        if (moment === "just before a crash") room.drop();
        else takeWrite.mockRestore();
        return server.close();
      };
      if (moment === "while the server is away") {
        await stop();
        await eventually(() => expect(ann.status).toBe("reconnecting"));
      }
      for (const n of range(3)) ann.sendEvent({ n });
      ann.leave();
      if (moment !== "while the server is away") {
        await eventually(() => expect(room.host.peerCount).toBe(1));
        await stop();
      }
      await start(tallySource(1));
      const goodbye = { kind: "leave", id: ann.id, reason: "left" };
      await eventually(() => expect(bob.state.story.slice(2)).toEqual([goodbye]));
      expect([bob.state.counts, bob.state.mistakes]).toEqual([{ [ann.id]: 3 }, 0]);
    },
  );

  it("does not repeat a leaver's events after a crash between their commit and their receipt", async () => {
    const { start, play } = await site();
    const { server, runtime } = await start(tallySource(1));
    const [ann, bob] = [await play(), await play()];
    const { node } = runtime.services;
    await node.sync();
    const room = hosted(runtime);
    const takeWrite = vi.spyOn(room, "takeWrite").mockReturnValue(undefined);
    // The tick that takes the event runs, and the next, with the goodbye, does not.
    const hasHeard = () => (room.host.simulation.state as State).counts[ann.id] === 1;
    room.host.brake = () => room.host.peerCount === 2 || hasHeard();
    ann.sendEvent({ n: 0 });
    ann.leave();
    await eventually(() => expect(hasHeard()).toBe(true));
    takeWrite.mockRestore();
    const write = room.takeWrite(0, true) as RoomWrite;
    vi.spyOn(room, "takeWrite").mockReturnValue(undefined);
    await node.store.commit(node.id, [write]);
    room.drop();
    await server.close();
    await start(tallySource(1));
    const goodbye = { kind: "leave", id: ann.id, reason: "left" };
    await eventually(() => expect(bob.state.story.slice(2)).toEqual([goodbye]));
    expect([bob.state.counts, bob.state.mistakes]).toEqual([{ [ann.id]: 1 }, 0]);
  });

  it.each(["a restart", "a crash"])(
    "keeps a leave that throws through %s, for the next code",
    async (how) => {
      const { start, play } = await site();
      const source = (onLeave: string) => `export default { maxPeers: 2, tick(s = [], inputs) {
      for (const input of inputs) {
        if (input.kind === "leave") { ${onLeave} }
        s.push(input.reason ?? input.kind);
      }
      return s;
    } }`;
      const clingy = source('throw new Error("stay");');
      const stop = async ({ server, runtime, log }) => {
        await eventually(() => expect(log.join()).toContain("kept until new code arrives"));
        await runtime.services.node.sync();
        if (how === "a crash") runtime.rooms()[0].leave(0);
        await server.close();
      };
      const first = await start(clingy);
      const [ann, bob] = [await play(), await play()];
      ann.leave();
      await stop(first);
      const second = await start(clingy);
      await eventually(() => expect(second.log.join()).toContain("kept until new code arrives"));
      await expect(play()).rejects.toMatchObject({ code: "room-full" });
      await stop(second);
      await start(source(""));
      await eventually(() => expect(bob.state).toEqual(["join", "join", "left"]));
    },
  );

  it("resumes and migrates a state that takes longer to load than a tick may run", async () => {
    const { start } = await site();
    const hoard = (version: number) => `export default {
      init: () => ({ hoard: Array.from({ length: 200_000 }, (_, n) => n / 7) }),
      migrate: (state) => ({ ...state, version: ${version} }),
      tick: (state) => state,
    };`;
    const first = await start(hoard(1), { limits: { tickMs: 5000 } });
    await first.server.room("tally", "main").create();
    await first.server.close();
    const { runtime } = await start(hoard(2), { limits: { tickMs: 5 } });
    // A machine that withholds the CPU is answered with `unavailable`, and a client then asks again. An overrun is final.
    const open = () => runtime.game("tally").open("main");
    const failure = await eventually(() =>
      open().then(
        () => undefined,
        (thrown) => (thrown.code === "unavailable" ? Promise.reject(thrown) : thrown),
      ),
    );
    expect(failure).toBeUndefined();
    expect(hosted(runtime).host.simulation.state).toHaveProperty("version", 2);
  });

  it("resumes a world, and carries it over to another config", async () => {
    const { start, play } = await site({ onDeploy: "migrate" });
    const first = await start({ skirmish: skirmishGame });
    const secret = "a secret of sixteen characters";
    const ann: any = await play({ secret });
    for (const _ of range(3)) ann.addRPC("Fire", { angle: 1 });
    await eventually(() => expect(ann.confirmed.state.Player.shots[0]).toBe(3));
    await first.server.close();
    const world = JSON.stringify(skirmishGame.bundle.entry);
    const roomier = await gameFrom(
      `import world from ${world}; export default { ...world, config: { maxPlayers: 6 } };`,
    );
    await start({ skirmish: roomier });
    await eventually(() => expect([ann.status, ann.error?.code]).toEqual(["outdated", "outdated"]));
    const reloaded: any = await play({ secret });
    expect([reloaded.id, reloaded.slot, ...reloaded.state.Player.shots]).toEqual([
      ann.id,
      0,
      3,
      0,
      0,
      0,
      0,
      0,
    ]);
  });
});

describe("a deploy", () => {
  it("migrates the state that the old code reached, and clients that run no code play on", async () => {
    const { start, play } = await site();
    const first = await start(tallySource(1));
    const ann = await play();
    ann.sendEvent({ n: 0 });
    await first.server.close();
    await start(tallySource(2));
    await eventually(() =>
      expect(ann.state).toMatchObject({ version: 2, counts: { [ann.id]: 1 }, mistakes: 0 }),
    );
    expect([ann.status, kinds(ann.state)]).toEqual(["connected", ["join"]]);
  });

  it("leaves a room that it cannot migrate on its old code, and says why; the next deploy mends it", async () => {
    const { start, play, database } = await site();
    const first = await start(tallySource(1));
    const ann = await play();
    await first.server.close();
    const dump = () => database().prepare("SELECT at, hex(bytes) FROM log").all();
    const before = dump();
    const broken = await start(tallySource(2, `migrate() { throw new Error("no towers here"); }`));
    ann.sendEvent({ n: 0 });
    await eventually(() => expect(ann.state).toMatchObject({ version: 1, counts: { [ann.id]: 1 } }));
    expect(broken.log.join("\n")).toMatch(/plays on with its old code.*no towers here\n.*room\.ts:\d+/);
    await play({ room: "another" }).then((other) => other.leave());
    await broken.server.close();
    expect(dump().slice(0, before.length)).toEqual(before);
    await start(tallySource(3));
    await eventually(() => expect([ann.status, ann.state.version]).toEqual(["connected", 3]));
  });

  it("ends a room with the code that saved it, when a process that has been overtaken is asked to", async () => {
    const results: unknown[] = [];
    const shared = {
      data: temporaryFolder(),
      hooks: { onMatchEnd: ({ result }: MatchEnd) => results.push(result) },
    };
    const closesAs = (version: number) =>
      gameFrom(`export default { tick(state = {}, inputs, ctx) {
        if (inputs.some(({ kind }) => kind === "closing")) ctx.end(${version});
        return state;
      } };`);
    const old = await startServer({ ...shared, games: { game: await closesAs(1) } });
    const next = await startServer({ ...shared, games: { game: await closesAs(2) } });
    await next.server.room("game", "saved").create();
    const [room] = (next.server as GameServer).runtime.rooms();
    room.release();
    await room.gone;
    await old.server.room("game", "saved").end();
    await eventually(() => expect(results).toEqual([2]));
  });

  it("lets a rollback room finish on its own code, up to a deadline, while new rooms get the new", async () => {
    const { start, play } = await site({ finishMs: 600_000 });
    const first = await start(tallySource(1, `sync: "rollback"`));
    const ann = await play();
    await first.server.close();
    const { runtime } = await start(tallySource(2, `sync: "rollback"`));
    const late = await play();
    expect([late.state.version, (await play({ room: "new" })).state.version]).toEqual([1, 2]);
    await eventually(() => expect(ann.status).toBe("connected"));
    const { metadata } = hosted(runtime);
    const leftMs = metadata.finishByMs! - runtime.services.clock.now();
    expect([leftMs > 540_000, leftMs <= 600_000]).toEqual([true, true]);
    Object.assign(metadata, { finishByMs: metadata.finishByMs! - 600_000 });
    await eventually(() => expect([ann.status, late.status]).toEqual(["outdated", "outdated"]));
    expect([(await play()).state.version, ann.stats.desyncs, late.stats.desyncs]).toEqual([2, 0, 0]);
  });
});

describe("the journal", () => {
  it("gives a join that arrives during a slow final save the saved state", async () => {
    const { start, play, database } = await site();
    const { runtime } = await start(tallySource(1));
    const ann = await play();
    ann.sendEvent({ n: 0 });
    ann.leave();
    await eventually(() => expect(hosted(runtime).host.isActive).toBe(false));
    const [room] = runtime.rooms();
    const lock = database();
    lock.exec("BEGIN IMMEDIATE");
    room.release();
    const joining = play();
    await sleep(400);
    lock.exec("COMMIT");
    expect((await joining).state.counts).toEqual({ [ann.id]: 1 });
    expect(runtime.rooms()[0]).not.toBe(room);
  });

  it("lets an idle room leave memory to make way, and brings it back whole", async () => {
    const { start, play } = await site({ limits: { rooms: 1 } });
    const { server } = await start(tallySource(1));
    const ann = await play({ room: "a" });
    await expect(play({ room: "b" })).rejects.toMatchObject({ code: "too-many-rooms", retryAfterMs: 500 });
    ann.sendEvent({ n: 0 });
    ann.leave();
    (await eventually(() => play({ room: "b" }))).leave();
    expect(server.rooms().map(({ key }) => key)).toEqual(["b"]);
    expect((await eventually(() => play({ room: "a" }))).state.counts).toEqual({ [ann.id]: 1 });
  });

  it("stays within logBytes, across restarts, and still resumes", async () => {
    const { start, play, database } = await site({ limits: { logBytes: 4000 } });
    const sizes: number[] = [];
    for (const n of range(12)) {
      const { server } = await start(tallySource(1));
      const ann = await play({ secret: "a secret of sixteen characters" });
      expect(ann.state.counts[ann.id] ?? 0).toBe(n);
      ann.sendEvent({ n });
      await eventually(() => expect(ann.state.counts[ann.id]).toBe(n + 1));
      await server.close();
      ann.leave();
      sizes.push((database().prepare("SELECT sum(length(bytes)) AS bytes FROM log").get() as any).bytes);
    }
    // Each half may overrun by one stretch between checkpoints.
    expect(Math.max(...sizes)).toBeLessThan(4000 + 2 * sizes[0]);
    expect(sizes[0] * 12).toBeGreaterThan(4000 + 2 * sizes[0]);
  });

  it("names a damaged record, harms no other room, and lets the operator end that one", async () => {
    const { start, play, database } = await site();
    const first = await start(tallySource(1));
    for (const room of ["damaged", "sound"]) (await play({ room })).leave();
    await first.server.close();
    database().exec(
      `UPDATE log SET bytes = CAST(bytes || 'x' AS BLOB) WHERE at = (SELECT max(at) FROM log WHERE at >> 36 = 1)`,
    );
    const { server, log } = await start(tallySource(1));
    await expect(play({ room: "damaged" })).rejects.toMatchObject({ code: "room-stopped" });
    expect(log.join("\n")).toMatch(/"damaged" could not be resumed.*checksum/);
    expect(kinds((await play({ room: "sound" })).state).filter((kind) => kind === "join")).toHaveLength(2);
    await server.room("tally", "damaged").end();
    expect(kinds((await play({ room: "damaged" })).state)).toEqual(["join"]);
  });
});
